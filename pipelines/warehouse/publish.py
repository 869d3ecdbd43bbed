"""publish: a date's ranking and its report go into the warehouse, all at once or not at all."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from model.display import DisplaySettings, display_ranks
from model.errors import UserError
from model.metrics.evaluation import comparisons, means, product_figures
from model.progress import Progress
from model.ragged import positions_of
from pipelines.catalogue import REJECTS_FILE, Catalogue, posted_by, product_numbers
from pipelines.features import WITH_TEXT
from pipelines.photos.statuses import read_statuses
from pipelines.queries import sql
from pipelines.section import Section
from pipelines.shards import ShardFolder
from pipelines.stages.score import Scores
from pipelines.warehouse.replacing import replacing
from pipelines.workspace import Workspace

# Equal scores are ordered by content, so neither votes nor row order can decide.
RANKING = [("product_id", "ascending"), ("score", "descending"), ("text_key", "ascending"), ("review_id", "ascending")]


class WarehouseSettings(Section):
    keep_dates: int = Field(default=30, ge=1)
    wait_seconds: float = Field(default=60, ge=0)


class RunFacts(NamedTuple):
    run_id: str
    started_at: datetime  # UTC, without a zone
    ranker_reason: str
    is_synthetic: bool


@dataclass(frozen=True)
class Report:
    counts: dict[str, int]
    metrics: pa.Table
    comparisons: pa.Table
    greatest_date: date
    critical: tuple[float, float] | None  # the share of critical reviews among all, and among the top five


def publish(
    workspace: Workspace,
    scores: Scores,
    run: RunFacts,
    relevant: int,
    settings: WarehouseSettings,
    display: DisplaySettings,
) -> Report:
    catalogue, ranker = scores.features.catalogue, scores.model.card.ranker
    this_run = {**run._asdict(), "as_of": scores.as_of, "ranker": ranker, "model_id": scores.model.id}
    with replacing(workspace, settings.wait_seconds) as warehouse:
        warehouse.register("this_run", pa.Table.from_pylist([this_run]))
        warehouse.execute(sql("publish/make_room"))
        _add_catalogue(warehouse, catalogue, read_statuses(ShardFolder.at(workspace.shards)))
        ranked, figures = _add_ranks(warehouse, scores, relevant, display)

        rejects = catalogue.folder.read(REJECTS_FILE)
        counts = {
            "rows_read": catalogue.contents.rows_read,
            "rows_rejected": len(rejects),
            "rows_after_as_of": sum(part.rows for part in catalogue.contents.reviews) - ranked,
            "reviews_ranked": ranked,
            "reviews_scored": scores.scored,
        }
        tables = {
            "new_metrics": means(figures, ranker),
            "new_comparisons": comparisons(figures, ranker),
            "new_product_metrics": figures.select(["product_id", "split", "metric"]).append_column(
                "value", figures[ranker]
            ),
            "new_rejects": rejects,
            "new_counts": pa.Table.from_pylist([{**counts, "finished_at": datetime.now(UTC).replace(tzinfo=None)}]),
            "retention": pa.table({"keep_dates": [settings.keep_dates]}),
        }
        for name, table in tables.items():
            warehouse.register(name, table)
        warehouse.execute(sql("publish/add_report"))
        warehouse.execute(sql("publish/expire"))
        greatest_date = warehouse.execute(sql("publish/greatest_date")).fetchall()[0][0]
        critical = warehouse.execute(sql("publish/critical_shares")).fetchone()
    return Report(counts, tables["new_metrics"], tables["new_comparisons"], greatest_date, critical)


def _add_catalogue(warehouse: duckdb.DuckDBPyConnection, catalogue: Catalogue, photo_statuses: pa.Table) -> None:
    contents, pictured = catalogue.contents, []
    progress = Progress("publish", "parts", len(contents.reviews) + len(contents.products))
    for kind, parts in (("reviews", contents.reviews), ("products", contents.products)):
        for part in parts:
            rows = catalogue.read(part)
            warehouse.register("incoming", rows).execute(sql(f"publish/add_{kind}"))
            rows = rows.select([name for name in ("product_id", "review_id", "photos") if name in rows.column_names])
            pictured.append(rows.filter(pc.list_value_length(pc.field("photos")) > 0))
            progress.reach(len(pictured))
    warehouse.register("pictured", pa.concat_tables(pictured, promote_options="default"))
    warehouse.register("photo_statuses", photo_statuses).execute(sql("publish/add_photos"))


def _add_ranks(
    warehouse: duckdb.DuckDBPyConnection, scores: Scores, relevant: int, display: DisplaySettings
) -> tuple[int, pa.Table]:
    """How many reviews were ranked, and each product's figures."""
    catalogue = scores.features.catalogue
    columns = [*WITH_TEXT, "review_id", "rating", "posted_at", "votes", "down_votes", "label", "split"]
    ranked, figures = 0, []
    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, columns)
        reviews = reviews.filter(posted_by(reviews, scores.as_of))
        if len(reviews):
            reviews = reviews.append_column("score", scores.of(bucket, reviews))
            reviews = reviews.sort_by(RANKING)
            products = product_numbers(reviews)
            reviews = reviews.append_column("rank", pa.array(positions_of(np.bincount(products)) + 1))
            shown = display_ranks(reviews, products, catalogue.ages(reviews), display)
            reviews = reviews.append_column("display_rank", pa.array(shown)).drop_columns(["title", "text"])
            warehouse.register("incoming", reviews).execute(sql("publish/add_ranks"))
            figures.append(product_figures(reviews, scores.model.card.ranker, relevant))
            ranked += len(reviews)
    if not ranked:
        raise UserError(f"Every review was posted after {scores.as_of}. Choose a later date, or check posted_at.")
    return ranked, pa.concat_tables(figures)
