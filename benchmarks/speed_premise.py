"""PREMISE's network against its plain baseline and the fusion models, and its stages against a bare pool.

python -m benchmarks.speed_premise DATA [--steps N]

By itself it measures only scoring, training and the two precisions. `make bench` measures all.
"""

import argparse
import json
import os
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch

from benchmarks.speed_baselines import step_figures
from benchmarks.speed_network import precision_figures, scoring_figures, training_figures
from benchmarks.speed_pipeline import pipeline_figures
from model.encoders.settings import fastest_precision
from model.networks.settings import NetworkSettings, TrainingSettings
from model.progress import log
from model.rankers.specs import RANKERS
from model.vectors.settings import EmbeddingSettings
from pipelines.catalogue.ingest import ingest
from pipelines.catalogue.settings import ShardSettings
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.registry.models import Models
from pipelines.registry.recipe import Recipe
from pipelines.registry.vectors import prepare_vectors
from pipelines.sources.settings import SourceSettings
from pipelines.stages.embed_words import embed_words
from pipelines.stages.features import WITH_TEXT, Features
from pipelines.stages.tokenize_words import tokenize_words
from pipelines.training.data_split import DataSplit
from pipelines.training.train import Prepared, train
from pipelines.training.windows import training_data
from pipelines.workspace.workspace import Workspace

FILES = ("reviews.parquet", "products.parquet")
# How well the vectors and weights are trained hardly changes the work, so both are trained briefly.
EMBEDDING = EmbeddingSettings(max_texts=20_000)
BRIEF = TrainingSettings(max_steps=40, dev_reviews=500)
WARM_UP_REVIEWS = 1024


def measure(
    workspace_folder: Path, data: Path, sample: bool, is_whole: bool = True, training: TrainingSettings = BRIEF
) -> dict[str, Any]:
    warnings.filterwarnings("ignore", "The PyTorch API of nested tensors")
    workspace, sizes = Workspace(workspace_folder), NetworkSettings(precision=fastest_precision())
    recipe = Recipe(embedding=EMBEDDING, network=sizes, training=training, synthetic=False)
    reviews, products = (str((data / name).resolve()) for name in FILES)
    sources = SourceSettings(
        reviews=[reviews], products=products, where="hash(product_id) % 25 = 0" if sample else None
    )
    engine, catalogue = Engine(workspace, EngineSettings()), ingest(workspace, sources, ShardSettings())
    tokens = tokenize_words(engine, catalogue, recipe.text)[0]
    vectors = prepare_vectors(workspace, catalogue, tokens, recipe.embedding)
    features = Features(catalogue, tokens, embed_words(engine, tokens, vectors)[0])
    model = train(Models(workspace), "premise", Prepared(features, vectors), recipe)
    network = cast(Any, model.load()).network
    shards, steps = (3, 2) if sample else (4, 8)

    log.info("bench: scoring, on one thread")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    parts = [(bucket, catalogue.review_parts(bucket)) for bucket in catalogue.buckets]
    tables = [(bucket, catalogue.read(found[0], WITH_TEXT)) for bucket, found in parts if found][:shards]
    tables.insert(0, (tables[0][0], tables[0][1][:WARM_UP_REVIEWS]))
    figures: dict[str, Any] = scoring_figures(network, [features.examples({bucket: rows}) for bucket, rows in tables])

    log.info("bench: training, on one thread")
    settings = TrainingSettings()
    lists = training_data(features, DataSplit(catalogue), RANKERS["premise"], settings, recipe.labels.relevant)
    figures |= training_figures(network, lists, settings, steps)
    figures["dev_by_precision"] = precision_figures(network, lists)
    if not is_whole:
        return figures

    log.info("bench: a step of each fusion model, on one thread")
    figures["steps"] = step_figures(lists, 1 if sample else 3)

    log.info("bench: training, on %d threads", threads)
    torch.set_num_threads(threads)
    figures["training_on_all_threads"] = {"threads": threads, **training_figures(network, lists, settings, steps)}

    log.info("bench: the stages, under Beam and in a bare pool, in turns")
    figures |= pipeline_figures(workspace, catalogue, vectors, model, 1 if sample else 3)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {' and '.join(FILES)}")
    parser.add_argument("--sample", action="store_true", help="a few products: shows that it runs, not how fast")
    parser.add_argument("--steps", type=int, default=BRIEF.max_steps, help="of the training before it is measured")
    options = parser.parse_args()
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    # It is checked once, so that the last weights are kept.
    training = replace(BRIEF, max_steps=options.steps, dev_every=options.steps)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder), options.data, options.sample, False, training), indent=2))


if __name__ == "__main__":
    main()
