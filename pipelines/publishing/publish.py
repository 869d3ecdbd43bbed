"""publish: a date's ranking and its report go into the warehouse, all at once or not at all."""

from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
from pyarrow import feather

from model.display.control import CONTROL, RANKED, ControlSettings
from model.display.settings import DisplaySettings
from model.errors import StageError, first_line
from model.keys import fingerprint
from model.metrics.evaluation import comparisons, means
from model.progress import log
from pipelines.catalogue.catalogue import REJECTS_FILE, Catalogue, Catalogues
from pipelines.matching.checker import Checker
from pipelines.photos.statuses import read_statuses
from pipelines.publishing.current_tables import follow_sources
from pipelines.publishing.guards import GuardSettings, changed_at, guard, ndcg_drop
from pipelines.publishing.overrides import resolved
from pipelines.publishing.rank import PageInputs, Ranking, rank
from pipelines.publishing.reasons import reasons
from pipelines.publishing.variants import group_keys
from pipelines.sources.overrides import Override
from pipelines.stages.score import Scores
from pipelines.stages.sketches import sketch
from pipelines.stages.topics import Topics
from pipelines.warehouse.history import PastRun, glance, history, last_night
from pipelines.warehouse.replacing import replacing
from pipelines.warehouse.settings import WarehouseSettings
from pipelines.workspace import faults
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace


class Rules(NamedTuple):
    relevant: int = 2
    warehouse: WarehouseSettings = WarehouseSettings()
    display: DisplaySettings = DisplaySettings()
    guards: GuardSettings = GuardSettings()
    overrides: tuple[Override, ...] = ()
    control: ControlSettings = ControlSettings()

    def id_for(self, scores: Scores, checker: Checker | None, topics: Topics | None) -> str:
        """Returns a hash of all that a date's tables depend on, apart from the catalogue and the model."""
        overrides = [override[:4] for override in self.overrides]
        found_by = checker and checker.id, topics and topics.stored.card.id
        facts = self.relevant, asdict(self.display), scores.features.fingerprint, *found_by, overrides
        return fingerprint(*facts, self.control.share, self.control.sort) if self.control.share else fingerprint(*facts)


class RunFacts(NamedTuple):
    run_id: str
    started_at: datetime  # UTC, without a zone
    ranker_reason: str
    is_synthetic: bool
    backfills: bool = False  # then an old date does not change the tables reviews, products and photos
    spares_nights: bool = False  # then a date that a night has ranked is not replaced
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Report:
    counts: dict[str, int]
    metrics: pa.Table
    comparisons: pa.Table
    greatest_date: date
    critical: tuple[float, float] | None  # the share of critical reviews among all, and among the top five
    hidden: list[tuple[int | None, int, int]]  # stars, the hidden reviews with them, and all reviews with them
    flags: list[str]
    warnings: list[str]


def _reasons_or_flags(scores: Scores, ranking: Ranking, top: int, warehouse: Path) -> tuple[list[Path], list[str]]:
    """A bug in explaining must not hold back the ranking. Errors of a known kind are raised as usual."""
    try:
        return reasons(scores, ranking, top, warehouse) if top else [], []
    except Exception as error:
        if faults.explained(error):
            raise
        log.exception("publish: the reasons failed")
        return [], [f"the table reasons is empty, since working them out failed: {first_line(error)}"]


def publish(
    workspace: Workspace,
    scores: Scores,
    run: RunFacts,
    rules: Rules,
    checker: Checker | None = None,
    topics: Topics | None = None,
) -> Report:
    """Ranks the reviews as of the scores' date, and replaces that date in the warehouse."""
    catalogue = scores.features.catalogue
    ranker = scores.model.card.ranker
    as_of = scores.as_of
    with workspace.scratch() as scratch:
        overrides = resolved(rules.overrides, catalogue)
        inputs = PageInputs(checker, topics, sketch(workspace, catalogue), overrides, rules.display, rules.control)
        ranking = rank(scores, inputs, rules.relevant, scratch)
        metrics = means(ranking.metrics, ranker)
        leads = comparisons(ranking.metrics, ranker)
        rejects = catalogue.folder.read(REJECTS_FILE)
        # The tables that quote reviews hold only the latest date.
        is_old = any(past.as_of > as_of for past in _surviving(glance(workspace.warehouse), run))
        top = 0 if is_old else rules.warehouse.explained_reviews
        reason_files, failures = _reasons_or_flags(scores, ranking, top, workspace.warehouse)
        counts = {
            "rows_read": catalogue.contents.rows_read,
            "rows_rejected": len(rejects),
            "rows_after_as_of": sum(part.rows for part in catalogue.contents.reviews) - ranking.reviews,
            "reviews_ranked": ranking.reviews,
            "reviews_scored": scores.scored,
        }
        for failure in checker.failures if checker else []:
            failures.append(
                f"an encoder could not run, so new reviews had only the cheap checks. {failure.rstrip('.')}"
            )

        with replacing(workspace, rules.warehouse.wait_seconds) as warehouse:
            runs = _surviving(history(warehouse), run)
            last = last_night(runs, run.is_synthetic)
            flags = [*run.flags, *failures]
            if run.spares_nights and any(past.as_of == as_of and not past.is_backfill for past in runs):
                raise StageError(f"{as_of} has been ranked on its night, and stays. Run again for the other dates.")
            greatest_date = max([as_of, *(past.as_of for past in runs)])
            # Tonight's run is no backfill, even after somebody has mistyped a date in the future.
            is_backfill = run.backfills or (as_of < greatest_date and as_of != run.started_at.date())
            if not run.backfills or as_of == greatest_date:
                _require_not_overtaken(workspace, catalogue, run, runs)
                flags += guard(catalogue, last, rules.guards, run.started_at)
                follow_sources(warehouse, catalogue, read_statuses(workspace.shard_folder))
            if not is_backfill:
                flags += ndcg_drop(metrics, ranker, last, rules.guards)

            this_run = _row_of_run(scores, run, rules.id_for(scores, checker, topics), rules.control, last, is_backfill)
            _run(warehouse, "make_room", this_run=pa.Table.from_pylist([this_run]))
            _run(warehouse, "follow_runs")
            _run(warehouse, "replace_overrides", incoming=overrides.table)
            if not is_backfill:  # A backfill has today's votes, and not those of its date.
                _run(warehouse, "add_votes")
            if rules.control.share:
                _run(warehouse, "add_arms", incoming=_arms(catalogue, rules.control))
            for statements, files in (
                ("add_ranks", list(ranking.files.values())),
                ("add_places", ranking.place_files),
                ("add_topics", ranking.quote_files if as_of == greatest_date else []),
                ("add_reasons", reason_files),
            ):
                for file in files:
                    _run(warehouse, statements, incoming=feather.read_table(file))
            outcome = {"finished_at": datetime.now(UTC).replace(tzinfo=None), "flags": "\n".join(flags) or None}
            of_products = ranking.metrics.select(["product_id", "split", "metric"])
            _run(
                warehouse,
                "add_report",
                new_metrics=metrics,
                new_comparisons=leads,
                new_product_metrics=of_products.append_column("value", ranking.metrics[ranker]),
                new_rejects=rejects,
                new_outcome=pa.Table.from_pylist([counts | outcome]),
            )
            _run(warehouse, "expire", retention=pa.table({"keep_dates": [rules.warehouse.keep_dates]}))
            _run(warehouse, "expire_quotes")
            critical = _run(warehouse, "critical_shares").fetchone()
            hidden = _run(warehouse, "hidden_by_stars").fetchall()
    counts["reviews_flagged"] = ranking.flagged
    counts["reviews_hidden"] = sum(count for _, count, _ in hidden)
    return Report(counts, metrics, leads, greatest_date, critical, hidden, flags, overrides.warnings)


def _row_of_run(
    scores: Scores, run: RunFacts, settings_id: str, control: ControlSettings, last: PastRun | None, is_backfill: bool
) -> dict[str, object]:
    """Returns the columns of the table runs that are known before anything is written."""
    catalogue = scores.features.catalogue
    return {
        "run_id": run.run_id,
        "started_at": run.started_at,
        "ranker_reason": run.ranker_reason,
        "is_synthetic": run.is_synthetic,
        "as_of": scores.as_of,
        "ranker": scores.model.card.ranker,
        "model_id": scores.model.id,
        "is_backfill": is_backfill,
        "catalogue_id": catalogue.id,
        "review_files_id": catalogue.review_files_id,
        "settings_id": settings_id,
        "sources_changed_at": changed_at(catalogue, last, run.started_at),
        **({"control_share": control.share, "control_sort": control.sort} if control.share else {}),
    }


def _arms(catalogue: Catalogue, control: ControlSettings) -> pa.Table:
    columns = ["product_id", "group_id"]
    products = pa.concat_tables(catalogue.read(part, columns) for part in catalogue.contents.products)
    arms = np.where(control.holds(group_keys(products).to_pylist()), CONTROL, RANKED)
    return pa.table({"product_id": products["product_id"], "arm": arms})


def _surviving(runs: list[PastRun], run: RunFacts) -> list[PastRun]:
    """Returns the past runs that this one leaves in place. A run on real data removes those of a demo."""
    return [past for past in runs if run.is_synthetic or not past.is_synthetic]


def _run(warehouse: duckdb.DuckDBPyConnection, statements: str, **tables: pa.Table) -> duckdb.DuckDBPyConnection:
    for name, table in tables.items():
        warehouse.register(name, table)
    return warehouse.execute(sql(f"publish/{statements}"))


def _require_not_overtaken(workspace: Workspace, catalogue: Catalogue, run: RunFacts, runs: list[PastRun]) -> None:
    newest = Catalogues(workspace.shard_folder).current_id
    if newest != catalogue.id and any(
        past.catalogue_id == newest and past.finished_at > run.started_at for past in runs
    ):
        raise StageError("Another run has published newer sources meanwhile, so this one's are out of date. Run again.")
