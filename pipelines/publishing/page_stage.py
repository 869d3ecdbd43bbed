"""pages: ranks the groups of variants whose stored ranking no longer serves, before the warehouse is locked."""

import math
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.progress import Progress, log
from pipelines.engine.local_pool import LocalPool
from pipelines.engine.runner import Engine, cores
from pipelines.engine.work import Item
from pipelines.matching.vectors import StoredVectors
from pipelines.publishing.page_work import OUTCOME, Outcome, PageTask, PageWork
from pipelines.publishing.pasted import PASTED
from pipelines.publishing.rank import PageInputs
from pipelines.shards.folder import ShardFolder
from pipelines.stages.score import Scores

# Work is counted in reviews. Building and checking a product's page takes about as long as ranking this many.
REVIEWS_FOR_A_PAGE = 200
REVIEWS_IN_AN_ITEM = 100_000
REVIEWS_PER_SECOND = 15_000
# The sentence encoder's work for a product that it has not seen, on one core.
SECONDS_FOR_A_NEW_PRODUCT = 0.2
# Each worker has to load the encoder first.
SECONDS_TO_LOAD = 10


class Done(NamedTuple):
    """A finished work item."""

    products: pa.Table
    folder: ShardFolder  # It holds the tables of `PageWork`.
    outcome: Outcome


def rank_groups(
    engine: Engine,
    exchange: ShardFolder,
    scores: Scores,
    inputs: PageInputs,
    products: pa.Table,
    relevant: int,
    explained_reviews: int,
) -> list[Done]:
    """`products` are rows of `products_with_bases`, with `is_new` for those that have never been ranked."""
    if not len(products):
        log.info("pages: no product has changed")
        return []
    checker = inputs.checker
    vectors = cast(StoredVectors | None, checker and checker.vectors)
    seconds = _weights(products).sum() / REVIEWS_PER_SECOND
    device = "auto" if vectors or scores.model.has_network else "cpu"
    pool = engine.pool if engine.is_for_pool(seconds, device) else None
    if vectors:
        seconds += SECONDS_FOR_A_NEW_PRODUCT * pc.sum(products["is_new"]).as_py() - SECONDS_TO_LOAD
    needs_beam = engine.has_named_workers or engine.is_worth_starting(seconds)
    workers = (engine.settings.workers or cores()) if needs_beam else pool.size if pool else 1
    tasks = [
        PageTask(str(number), own, inputs.pasted.filter(pc.is_in(inputs.pasted["product_id"], own["product_id"])))
        for number, own in enumerate(shared_out(products, workers))
    ]
    sent = inputs._replace(checker=checker and replace(checker, vectors=None), pasted=PASTED.empty_table())
    work = PageWork(scores.for_workers(engine), sent, None, relevant, explained_reviews, exchange)

    done = {}
    while waiting := [task for task in tasks if task.name not in done]:
        with vectors.adding_sentences() if vectors else nullcontext() as sources:
            work = replace(work, vectors=sources)
            if needs_beam:
                items = [Item(task, len(task.products)) for task in waiting]
                engine.run("pages", work, items, "products", len(products) / max(seconds, 1), device)
            else:
                _perform_without_beam(pool, work, waiting)
        wanted_photos: set[bytes] = set()
        for task in waiting:
            outcome = Outcome.model_validate_json((exchange / task.name).read_bytes(OUTCOME))
            wanted_photos.update(map(bytes.fromhex, outcome.wanted_photos))
            if vectors:
                vectors.counts["passages_encoded"] += outcome.passages_encoded
                vectors.failures |= outcome.encoder_failures
            if not outcome.wanted_photos:
                done[task.name] = Done(task.products, exchange / task.name, outcome)
        if vectors:
            vectors.prepare({}, wanted_photos)
            work.tried_photos.update(wanted_photos)
    return [done[task.name] for task in tasks]


def shared_out(products: pa.Table, workers: int) -> list[pa.Table]:
    """Cuts the products into work items of about equal work, as many for each worker. No group is cut."""
    work_before = np.cumsum(_weights(products)) - _weights(products)
    total = _weights(products).sum()
    count = workers * math.ceil(total / REVIEWS_IN_AN_ITEM / workers)
    groups = products["basis"].combine_chunks().dictionary_encode().indices.to_numpy()
    items = work_before[np.searchsorted(groups, groups)] * count // total
    return [products.take(rows) for rows in np.split(np.arange(len(products)), np.flatnonzero(np.diff(items)) + 1)]


def _weights(products: pa.Table) -> np.ndarray:
    return products["reviews"].to_numpy() + REVIEWS_FOR_A_PAGE


def _perform_without_beam(pool: LocalPool | None, work: PageWork, tasks: list[PageTask]) -> None:
    total = sum(len(task.products) for task in tasks)
    log.info("pages: %s products", f"{total:,}")
    progress = Progress("pages", "products", total)
    done = 0
    for part in pool.map("pages", work, tasks) if pool else map(work, tasks):
        done += part.rows
        progress.reach(done)
