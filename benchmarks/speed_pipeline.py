"""The tokenize, embed and score stages as a run does them, against the same work items in a bare process pool."""

import multiprocessing
import os
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from datetime import date
from typing import Any
from unittest.mock import patch

from model.text.model_tokens import TextSettings
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine, cores
from pipelines.engine.settings import EngineSettings
from pipelines.engine.work import Cost, Item, Perform
from pipelines.registry.models import Model
from pipelines.registry.vector_table import VectorTable
from pipelines.shards.folder import Part
from pipelines.stages.embed_words import embed_words
from pipelines.stages.features import Features
from pipelines.stages.score import score
from pipelines.stages.tokenize_words import tokenize_words
from pipelines.workspace.workspace import Workspace


class PoolEngine(Engine):
    """One pool serves all the stages, and an idle worker takes the largest item left."""

    def __init__(self, workspace: Workspace, pool: Executor) -> None:
        super().__init__(workspace, EngineSettings())
        self.executor = pool

    def map(self, stage: str, perform: Perform, items: list[Item], unit: str, cost: Cost) -> list[Part]:
        by_size = sorted(range(len(items)), key=lambda number: -items[number].rows)
        futures = {number: self.executor.submit(perform, items[number].what) for number in by_size}
        return [part for number in range(len(items)) for part in futures[number].result()]


def pipeline_figures(
    workspace: Workspace, catalogue: Catalogue, vectors: VectorTable, model: Model, turns: int
) -> dict[str, Any]:
    """Returns the median turn. Both sides compute everything anew, and pay for starting their processes."""
    found = sorted(
        (_turn(workspace, catalogue, vectors, model) for _ in range(turns)),
        key=lambda turn: turn["pipeline_efficiency"],
    )
    return found[turns // 2] | {"pipeline_efficiencies": [turn["pipeline_efficiency"] for turn in found]}


def _turn(workspace: Workspace, catalogue: Catalogue, vectors: VectorTable, model: Model) -> dict[str, Any]:

    def stages(engine: Engine) -> tuple[int, dict[str, float]]:
        times = [time.perf_counter()]
        tokens = tokenize_words(engine, catalogue, TextSettings(), force=True)[0]
        times.append(time.perf_counter())
        words = embed_words(engine, tokens, vectors, force=True)[0]
        times.append(time.perf_counter())
        reviews = score(engine, Features(catalogue, tokens, words), model, date.today(), force=True).scored
        times.append(time.perf_counter())
        return reviews, {stage: times[n + 1] - times[n] for n, stage in enumerate(("tokenize", "embed", "score"))}

    reviews, beam = stages(Engine(workspace, EngineSettings()))
    with (
        patch.dict(os.environ, OMP_NUM_THREADS="1"),
        ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool,
    ):
        pool_reviews, bare = stages(PoolEngine(workspace, pool))
    beam_rate, pool_rate = reviews / sum(beam.values()), pool_reviews / sum(bare.values())
    return {
        "pipeline_efficiency": beam_rate / pool_rate,
        "pipeline_reviews": reviews,
        "beam_reviews_per_second": beam_rate,
        "pool_reviews_per_second": pool_rate,
        "beam_seconds": beam,
        "pool_seconds": bare,
    }
