"""publish: a date's ranking and its report go into the warehouse, all at once or not at all."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.control import CONTROL, RANKED, ControlSettings
from model.errors import StageError
from model.metrics.baselines import BASELINES
from model.metrics.evaluation import comparisons, means
from pipelines.catalogue.catalogue import REJECTS_FILE, Catalogue
from pipelines.catalogue.snapshots import Catalogues
from pipelines.engine.engine import Engine
from pipelines.matching.checker import Checker
from pipelines.photos.statuses import read_statuses
from pipelines.publishing.claims import check_claims
from pipelines.publishing.current_tables import follow_sources
from pipelines.publishing.guards import census, changed_at, guard, ndcg_drop
from pipelines.publishing.overrides_file import read_overrides
from pipelines.publishing.page_stage import Done, rank_groups
from pipelines.publishing.pasted.search import PASTED, pasted_reviews
from pipelines.publishing.placing import Placed, as_published, in_catalogue, placed
from pipelines.publishing.rank import PageInputs
from pipelines.publishing.ranking_keys import products_with_keys, settings_id
from pipelines.publishing.rules import Rules
from pipelines.publishing.variants import group_keys
from pipelines.publishing.versions import note_arrivals, store_versions, to_be_ranked
from pipelines.shards.folder import ShardFolder
from pipelines.stages.score import Scores
from pipelines.stages.sketches import sketch
from pipelines.stages.topics import Topics
from pipelines.warehouse.history import PastRun, history, history_if_readable, last_night, surviving
from pipelines.warehouse.memory import bound_memory
from pipelines.warehouse.query import run_with
from pipelines.warehouse.replacing import replacing
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

# The parts are compressed.
TEXT_FOR_A_STORED_BYTE = 2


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


class _Ranking(NamedTuple):
    products: pa.Table  # all that are ranked on the date, with their ranking keys
    done: list[Done]  # the work on those that had no version yet
    has_quotes: bool
    placed: Placed


def publish(
    engine: Engine,
    scores: Scores,
    run: RunFacts,
    rules: Rules,
    checker: Checker | None = None,
    topics: Topics | None = None,
    force: bool = False,
) -> Report:
    """Ranks the reviews as of the scores' date, and replaces that date in the warehouse.

    Only the products that changed are ranked, unless `force` is set.
    """
    with engine.job_folder() as job_folder:
        ranking = _ranking(engine, job_folder, scores, run, rules, checker, topics, force)
        if why := next(filter(None, (item.outcome.reasons_failure for item in ranking.done)), None):
            run = run._replace(
                flags=(*run.flags, f"the table reasons lacks rows, since working them out failed: {why}")
            )
        if why := next(filter(None, (item.outcome.encoder_failure for item in ranking.done)), None):
            run = run._replace(flags=(*run.flags, f"highlights were not checked by the encoder. {why}"))
        made_by = settings_id(scores, checker, topics, rules)
        with replacing(engine.workspace, rules.warehouse.wait_seconds) as warehouse:
            return _stored(warehouse, engine.workspace, scores, ranking, run, rules, made_by, force)


def _ranking(
    engine: Engine,
    job_folder: ShardFolder,
    scores: Scores,
    run: RunFacts,
    rules: Rules,
    checker: Checker | None,
    topics: Topics | None,
    force: bool,
) -> _Ranking:
    catalogue = scores.features.catalogue
    path = engine.workspace.warehouse
    placing = placed(rules.overrides, catalogue, path)
    overrides = placing.overrides
    sketches = sketch(engine, catalogue)
    pasted = pasted_reviews(engine, catalogue, sketches, scores.as_of, force) if checker else PASTED.empty_table()
    inputs = PageInputs(checker, topics, sketches, pasted, overrides, rules.display, rules.control, rules.edits)
    explained = rules.warehouse.explained_reviews
    products = products_with_keys(scores, inputs, rules)
    # The tables that quote reviews hold only the latest date.
    runs = surviving(history_if_readable(path), scores.as_of, run.is_synthetic, run.backfills)
    has_quotes = all(past.as_of <= scores.as_of for past in runs)
    stale = to_be_ranked(path, products, scores.as_of, has_quotes, force)
    done = rank_groups(engine, job_folder, scores, inputs, stale, rules.relevant, explained, has_quotes)
    if topics and has_quotes:
        done = check_claims(engine, topics.sent, done, path)
    return _Ranking(products, done, has_quotes, placing)


def _stored(
    warehouse: duckdb.DuckDBPyConnection,
    workspace: Workspace,
    scores: Scores,
    ranking: _Ranking,
    run: RunFacts,
    rules: Rules,
    made_by: str,
    force: bool,
) -> Report:
    catalogue = scores.features.catalogue
    ranker = scores.model.card.ranker
    as_of = scores.as_of
    every_run = history(warehouse)
    runs = surviving(every_run, as_of, run.is_synthetic, run.backfills)
    last = last_night(every_run, run.is_synthetic)
    flags = list(run.flags)
    if run.spares_nights and any(past.as_of == as_of and not past.is_backfill for past in runs):
        raise StageError(f"{as_of} has been ranked on its night, and stays. Run again for the other dates.")
    greatest_date = max([as_of, *(past.as_of for past in runs)])
    is_latest = as_of == greatest_date
    if is_latest and not ranking.has_quotes:
        raise StageError("A later date has left the warehouse meanwhile. Run again.")
    # Tonight's run is no backfill, even if the next day's has overtaken it.
    is_backfill = run.backfills or (not is_latest and as_of != run.started_at.date())

    stored_bytes = sum(catalogue.contents.bytes.get(part.name, 0) for part in catalogue.contents.reviews)
    bound_memory(warehouse, catalogue.size, TEXT_FOR_A_STORED_BYTE * stored_bytes // catalogue.size)
    note_arrivals(warehouse, ranking.done)
    if force:
        run_with(warehouse, "publish/forget_digests")
    rows = read_overrides(workspace.overrides)  # The shop may have hidden a review while the pages were built.
    if not run.backfills or is_latest:
        _require_not_overtaken(workspace, catalogue, run, runs)
        flags += guard(catalogue, last, census(warehouse, catalogue, last), rules.guards, run.started_at)
        if ranking.placed.holds_for(rows, workspace.warehouse) and not force:
            overrides = ranking.placed.overrides
        else:
            overrides = in_catalogue(as_published(rows, warehouse), catalogue, warehouse)
        flags += overrides.flags
        follow_sources(warehouse, catalogue, read_statuses(workspace.shard_folder))
    else:
        overrides = as_published(rows, warehouse)
    this_run = _row_of_run(scores, run, made_by, rules.control, last, is_backfill)
    kept = pa.table({"run_id": pa.array([past.run_id for past in runs], pa.string())})
    run_with(warehouse, "publish/make_room", this_run=pa.Table.from_pylist([this_run]), surviving_runs=kept)
    run_with(warehouse, "publish/follow_runs")
    store_versions(warehouse, ranking.products, ranking.done, as_of, is_latest)
    overrides.store(warehouse)
    if not is_backfill:  # A backfill has today's votes, and not those of its date.
        run_with(warehouse, "publish/add_votes", catalogue_index=catalogue.index)
    if rules.control.share:
        run_with(warehouse, "publish/add_arms", incoming=_arms(catalogue, rules.control))

    of_products = warehouse.sql(sql("publish/product_metrics")).to_arrow_table()
    if ranker not in BASELINES:
        of_products = of_products.rename_columns({"value": ranker})
    with ThreadPoolExecutor(1) as thread:  # The intervals' resampling takes a while.
        comparing = thread.submit(comparisons, of_products, ranker)
        metrics, leads = means(of_products, ranker), comparing.result()
    if not is_backfill:
        flags += ndcg_drop(metrics, ranker, last, rules.guards)
    rejects = catalogue.folder.read(REJECTS_FILE)
    ranked = pc.sum(ranking.products["reviews"]).as_py()
    counts = {
        "rows_read": catalogue.contents.rows_read,
        "rows_rejected": len(rejects),
        "rows_after_as_of": catalogue.size - ranked,
        "reviews_ranked": ranked,
        "reviews_scored": scores.scored,
    }
    finished_at = datetime.now(UTC).replace(tzinfo=None)
    outcome = {"finished_at": finished_at, "flags": "\n".join(flags) or None}
    new_outcome = pa.Table.from_pylist([counts | outcome])
    report = {"new_metrics": metrics, "new_comparisons": leads, "new_rejects": rejects, "new_outcome": new_outcome}
    run_with(warehouse, "publish/add_report", **report)

    critical = run_with(warehouse, "publish/critical_shares").fetchone()
    hidden = run_with(warehouse, "publish/hidden_by_stars").fetchall()
    ((counts["reviews_flagged"],),) = run_with(warehouse, "publish/count_flagged").fetchall()
    counts["reviews_hidden"] = sum(count for _, count, _ in hidden)
    counts["products_reranked"] = sum(len(item.products) for item in ranking.done)
    run_with(warehouse, "publish/expire", retention=pa.table({"keep_dates": [rules.warehouse.keep_dates]}))
    run_with(warehouse, "publish/quote_this_run" if is_latest else "publish/expire_quotes")
    run_with(warehouse, "publish/drop_unused_versions")
    if is_latest:
        run_with(warehouse, "publish/note_findings", tonight=pa.table({"found_at": [finished_at]}))
    return Report(counts, metrics, leads, greatest_date, critical, hidden, flags, overrides.warnings)


def _row_of_run(
    scores: Scores, run: RunFacts, made_by: str, control: ControlSettings, last: PastRun | None, is_backfill: bool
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
        "review_files_id": catalogue.contents.review_files_id,
        "settings_id": made_by,
        "sources_changed_at": changed_at(catalogue, last, run.started_at),
        **({"control_share": control.share, "control_sort": control.sort} if control.share else {}),
    }


def _arms(catalogue: Catalogue, control: ControlSettings) -> pa.Table:
    products = catalogue.index
    arms = np.where(control.holds(group_keys(products).to_pylist()), CONTROL, RANKED)
    return pa.table({"product_id": products["product_id"], "arm": arms})


def _require_not_overtaken(workspace: Workspace, catalogue: Catalogue, run: RunFacts, runs: list[PastRun]) -> None:
    newest = Catalogues(workspace.shard_folder).current_id
    if newest != catalogue.id and any(
        past.catalogue_id == newest and past.finished_at > run.started_at for past in runs
    ):
        raise StageError("Another run has published newer sources meanwhile, so this one's are out of date. Run again.")
