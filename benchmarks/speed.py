"""`make bench`: the figures of docs/performance.md, side by side in one run on CPU.

python -m benchmarks.speed FOLDER [--sample] [--output build/bench.json]
"""

import argparse
import json
import logging
import os
import platform
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any, cast

from model.networks.settings import TrainingSettings
from model.progress import log
from model.vectors.settings import EmbeddingSettings

FILES = ("reviews.parquet", "products.parquet")
# How well the vectors and weights are trained hardly changes the work, so both are trained briefly.
EMBEDDING = EmbeddingSettings(max_texts=20_000)
BRIEF = TrainingSettings(max_steps=40, dev_reviews=500)
WARM_UP_REVIEWS = 1024


def measure(workspace_folder: str, data: Path, sample: bool) -> dict[str, Any]:
    # Imported here, because each of the bare pool's workers imports this file, and must not be slowed by it.
    import torch

    from benchmarks.speed_network import scoring_figures, training_figures
    from benchmarks.speed_pipeline import pipeline_figures
    from model.rankers.specs import RANKERS
    from pipelines.catalogue.catalogue import ShardSettings
    from pipelines.catalogue.ingest import ingest
    from pipelines.engine.runner import Engine, cores
    from pipelines.engine.settings import EngineSettings
    from pipelines.registry.models import Models, Recipe
    from pipelines.registry.vectors import prepare_vectors
    from pipelines.sources.settings import SourceSettings
    from pipelines.stages.embed import embed
    from pipelines.stages.features import WITH_TEXT, Features
    from pipelines.stages.tokens import tokenize
    from pipelines.training.data_split import DataSplit
    from pipelines.training.train import Prepared, train
    from pipelines.training.windows import training_data
    from pipelines.workspace.workspace import Workspace

    workspace, recipe = Workspace(workspace_folder), Recipe(embedding=EMBEDDING, training=BRIEF, synthetic=False)
    reviews, products = (str((data / name).resolve()) for name in FILES)
    sources = SourceSettings(
        reviews=[reviews], products=products, where="hash(product_id) % 25 = 0" if sample else None
    )
    engine, catalogue = Engine(workspace, EngineSettings()), ingest(workspace, sources, ShardSettings())
    tokens = tokenize(engine, catalogue, recipe.text)[0]
    vectors = prepare_vectors(workspace, catalogue, tokens, recipe.embedding)
    features = Features(catalogue, tokens, embed(engine, tokens, vectors)[0])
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

    log.info("bench: training, on one thread and then on %d", threads)
    settings = TrainingSettings()
    lists = training_data(features, DataSplit(catalogue), RANKERS["premise"], settings, recipe.labels.relevant)
    figures |= training_figures(network, lists, settings, steps)
    torch.set_num_threads(threads)
    figures["training_on_all_threads"] = {"threads": threads, **training_figures(network, lists, settings, steps)}

    log.info("bench: the stages, under Beam and then in a bare pool")
    figures |= pipeline_figures(workspace, catalogue, vectors, model)
    hardware = {"cpu": processor(), "cores": cores(), "vector_unit": torch.backends.cpu.get_cpu_capability()}
    software = {"system": platform.platform(), "python": platform.python_version(), "torch": torch.__version__}
    return figures | {"sample": sample, "hardware": hardware | software}


def processor() -> str:
    described = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    return found[1] if found else platform.processor()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {' and '.join(FILES)}")
    parser.add_argument("--sample", action="store_true", help="a few products: shows that it runs, not how fast")
    parser.add_argument("--output", type=Path, default=Path("build/bench.json"))
    options = parser.parse_args()
    if missing := [name for name in FILES if not (options.data / name).is_file()]:
        raise SystemExit(
            f"{options.data} has no {' or '.join(missing)}. Put the Steam reviews and their products there, "
            "or name the folder that holds them: make bench DATA=FOLDER"
        )
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")  # As `premise` runs.
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    warnings.filterwarnings("ignore", "The PyTorch API of nested tensors")
    with tempfile.TemporaryDirectory() as folder:
        report = json.dumps(measure(folder, options.data, options.sample), indent=2)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(report + "\n")
    print(report)


if __name__ == "__main__":
    main()
