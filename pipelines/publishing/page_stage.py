"""pages: ranks the groups of variants whose stored ranking no longer serves, before the warehouse is locked."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.progress import log
from pipelines.engine.engine import Engine
from pipelines.engine.shares import even_shares
from pipelines.engine.work import Item
from pipelines.publishing.page_work import Outcome, PageTask, PageWork
from pipelines.publishing.pasted.search import PASTED
from pipelines.publishing.rank import PageInputs
from pipelines.shards.folder import ShardFolder
from pipelines.stages.score import Scores, cost_with

# Work is counted in reviews. Building and checking a product's page takes about as long as ranking this many.
REVIEWS_FOR_A_PAGE = 200
REVIEWS_IN_AN_ITEM = 100_000
REVIEWS_PER_SECOND = 15_000


class Done(NamedTuple):
    """A finished work item."""

    products: pa.Table
    folder: ShardFolder  # It holds the tables of `PageWork`.
    outcome: Outcome


def rank_groups(
    engine: Engine,
    job_folder: ShardFolder,
    scores: Scores,
    inputs: PageInputs,
    products: pa.Table,
    relevant: int,
    explained_reviews: int,
    has_quotes: bool,
) -> list[Done]:
    """`products` are rows of `products_with_keys`."""
    if not len(products):
        log.info("pages: no product has changed")
        return []
    cost = cost_with(scores.model, _weights(products).sum() / REVIEWS_PER_SECOND)
    tasks = [
        PageTask(str(number), own, inputs.pasted.filter(pc.is_in(inputs.pasted["product_id"], own["product_id"])))
        for number, own in enumerate(shared_out(products, engine.workers_for(cost)))
    ]
    topics = inputs.topics and replace(inputs.topics, sent=inputs.topics.sent.staged(engine, with_reader=False))
    sent = inputs._replace(pasted=PASTED.empty_table(), topics=topics)
    work = PageWork(scores.for_workers(engine), sent, relevant, explained_reviews, has_quotes, job_folder)
    items = [Item(task, len(task.products)) for task in tasks]
    outcomes = engine.results("pages", work, items, "products", cost, Outcome)
    return [Done(task.products, job_folder / task.name, one) for task, one in zip(tasks, outcomes, strict=True)]


def shared_out(products: pa.Table, workers: int) -> list[pa.Table]:
    """Cuts the products into work items of about equal work, as many for each worker. No group is cut."""
    groups = products["ranking_key"].combine_chunks().dictionary_encode().indices.to_numpy()
    shares = even_shares(np.bincount(groups, _weights(products)), REVIEWS_IN_AN_ITEM, workers)
    return [products.take(np.arange(*np.searchsorted(groups, [share.start, share.stop]))) for share in shares]


def _weights(products: pa.Table) -> np.ndarray:
    return products["reviews"].to_numpy() + REVIEWS_FOR_A_PAGE
