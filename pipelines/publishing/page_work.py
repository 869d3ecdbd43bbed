"""One work item of the stage `pages`: it ranks some groups of variants, and writes their rows for the warehouse."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from model.display.page import NEW_DAYS
from model.errors import first_line
from model.excerpts.shown import TEXTS
from model.metrics.evaluation import product_metrics
from model.progress import log
from pipelines.publishing.quotes import quotes_of
from pipelines.publishing.rank import KEPT, PageInputs, Ranked, rank
from pipelines.publishing.reasons import REASONS, reasons
from pipelines.publishing.topic_rows import topic_rows
from pipelines.shards.folder import QUICK, ShardFolder
from pipelines.stages.score import Scores
from pipelines.workspace import faults

# The columns that go into the warehouse as they are. The first three give the rows' order.
LARGE_TABLES = {
    "ranks": ["product_id", "rank", "review_id", "score", "display_rank", "group_id", "group_rank", "is_held_back"],
    "quotes": ["product_id", "review_id", "topic_id", "quote", "polarity"],
    "excerpts": ["product_id", "review_id", "page_id", "language", "excerpt"],
}


class PageTask(NamedTuple):
    name: str  # of its own folder in the job's
    products: pa.Table  # of whole groups, as `products_with_keys` returns them
    pasted: pa.Table  # their reviews that were pasted


class Outcome(BaseModel):
    reasons_failure: str | None = None
    has_claims: bool = False  # The stage `claims` has checked its quotes.
    encoder_failure: str | None = None  # in that stage

    @property
    def is_complete(self) -> bool:
        """False if the work is to be done again on the next night."""
        return self.reasons_failure is None and self.encoder_failure is None


@dataclass(frozen=True)
class PageWork:
    """It is pickled and sent to the workers."""

    scores: Scores
    inputs: PageInputs
    relevant: int
    explained_reviews: int
    has_quotes: bool  # Only the greatest date quotes its reviews.
    job_folder: ShardFolder

    def __call__(self, task: PageTask) -> Outcome:
        """The tables are left in the task's folder."""
        folder = self.job_folder / task.name
        inputs = self.inputs._replace(pasted=task.pasted)
        buckets = task.products["bucket"]
        by_bucket = {one: task.products.filter(pc.equal(buckets, one)) for one in pc.unique(buckets).to_pylist()}

        outcome = Outcome()
        for name, table in self._tables(rank(self.scores, inputs, by_bucket), outcome).items():
            order = [(column, "ascending") for column in LARGE_TABLES.get(name, [])[:3]]
            folder.write(name, table.sort_by(order) if order else table, QUICK)
        return outcome

    def _tables(self, ranked: Ranked, outcome: Outcome) -> dict[str, pa.Table]:
        reviews = pa.concat_tables(ranked.reviews.values())
        ranker = self.scores.model.card.ranker
        metrics = product_metrics(reviews.drop_columns(["flags", *TEXTS]), ranker, self.relevant)
        quotes = quotes_of(reviews, ranked.discussion if self.has_quotes else None)
        return {
            "ranks": reviews.select(KEPT),
            "places": ranked.places,
            "excerpts": ranked.excerpts,
            "last_new_days": _last_new_days(reviews, ranked.places),
            "metrics": metrics.append_column("value", metrics[ranker]),
            **quotes,
            **topic_rows(quotes["quotes"]),
            "reasons": self._reasons(ranked, outcome),
        }

    def _reasons(self, ranked: Ranked, outcome: Outcome) -> pa.Table:
        """A bug in explaining must not hold back the ranking. Errors of a known kind are raised as usual."""
        try:
            return reasons(self.scores, ranked, self.explained_reviews if self.has_quotes else 0)
        except Exception as error:
            if faults.explained(error):
                raise
            log.exception("publish: the reasons failed")
            outcome.reasons_failure = first_line(error)
            return REASONS.empty_table()


def _last_new_days(reviews: pa.Table, places: pa.Table) -> pa.Table:
    """Returns the last day on which each leading review may be called new. Nothing else on a page reads the date."""
    ids = ["product_id", "review_id"]
    leading = places.select(["review_product_id", "review_id"]).rename_columns(ids)
    dated = reviews.select([*ids, "posted_at"]).join(leading, ids, join_type="left semi").drop_null()
    days = pc.add(dated["posted_at"].cast(pa.date32()).cast(pa.int32()), pa.scalar(NEW_DAYS, pa.int32()))
    return pa.table({"product_id": dated["product_id"], "day": days.cast(pa.date32())})
