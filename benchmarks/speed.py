"""`make bench`: the figures of docs/performance.md, side by side on the CPU.

python -m benchmarks.speed FOLDER [--sample] [--parts PART...] [--earlier COMMIT]

An interrupted benchmark resumes. Its working folder is removed when it has ended.
"""

import argparse
import json
import logging
import os
import platform
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.figures import Figures
from benchmarks.programs import Program
from model.progress import log

FILES = ("reviews.parquet", "products.parquet")
PARTS = ("premise", "encoders", "photos", "start", "commands", "cluster", "nights", "million")
SIZES = 300_000, 1_000_000, 3_000_000
SAMPLE_SIZES = 2_000, 3_000, 4_000
SAMPLE_PHOTOS = 200


def measured(options: argparse.Namespace, figures: Figures) -> Iterator[dict[str, Any]]:
    # Imported here, because each of the bare pool's workers imports this file, and must not be slowed by it.
    import torch

    from benchmarks import cluster, nights, photo_night, speed_premise
    from benchmarks.commands import command_figures
    from flows.runtime.server import prefect_api
    from pipelines.engine.engine import cores
    from pipelines.workspace.workspace import Workspace

    data, sample, folder = options.data.resolve(), options.sample, figures.folder
    hardware = {"cpu": processor(), "cores": cores(), "vector_unit": torch.backends.cpu.get_cpu_capability()}
    software = {"system": platform.platform(), "python": platform.python_version(), "torch": torch.__version__}
    yield {"sample": sample, "hardware": hardware | software}
    earlier = [Program.at(options.earlier, folder)] if options.earlier else []

    if "premise" in options.parts:
        yield figures.of("premise", lambda: speed_premise.measure(folder / "premise", data, sample))
    if "encoders" in options.parts:
        yield figures.of("encoders", lambda: _encoder_figures(options, folder / "encoders"))
    if "photos" in options.parts and options.photos:
        photos = options.photos.resolve(), folder / "photos", SAMPLE_PHOTOS if sample else photo_night.COUNT
        yield {"photo_night": figures.of("photos", lambda: photo_night.photo_night_figures(data, *photos))}

    now = Program()
    small, million, large = (nights.Shop(now, figures, data, size) for size in (SAMPLE_SIZES if sample else SIZES))

    def commands(name: str, workspace: Path) -> dict[str, Any]:
        return {f"commands_{name}": figures.of(f"commands, {name}", lambda: command_figures(now, workspace, folder))}

    if "start" in options.parts and options.export:
        figures.of("small shop", lambda: now.run(folder / "small", "rank", options.export.resolve()))
        yield commands("small_shop", folder / "small")
    if "commands" in options.parts:
        workspace, cost = nights.real_shop(now, figures, data)
        yield {"first_ranking_with_training": cost} | commands("steam", workspace)
    if "cluster" in options.parts:
        run = nights.real_shop(now, figures, data)[0], folder / "cluster", small.size if sample else cluster.REVIEWS
        yield {"cluster": figures.of("cluster", lambda: cluster.cluster_figures(data, *run))}
    if "nights" in options.parts:
        with patch.dict(os.environ), prefect_api(Workspace(folder / "server")):
            yield nights.scale_figures(small, large)
            yield nights.file_figures(small, large)
            yield nights.growth_figures(small, nights.TIMED_NIGHTS if sample else nights.NIGHTS)
    if "million" in options.parts:
        with patch.dict(os.environ), prefect_api(Workspace(folder / "server")):
            for program in earlier:
                yield nights.earlier_figures(million, nights.Shop(program, figures, data, million.size))
            yield nights.export_figures(million)
        yield commands("million", million.folder / "workspace")


def _encoder_figures(options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    from benchmarks.speed_encoders import photo_figures, sentence_figures
    from pipelines.demo.synthetic import write_catalogue
    from pipelines.workspace.workspace import Workspace

    write_catalogue(folder / "synthetic")
    photos = sorted((options.photos or folder / "synthetic").resolve().rglob("*.jpg"))
    sentences = sentence_figures(Workspace(folder), options.data / FILES[0], 200 if options.sample else 1000)
    return {
        "sentence_encoder": sentences,
        "photo_stage": photo_figures(Workspace(folder), photos[: 8 if options.sample else 64]),
    }


def processor() -> str:
    described = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    return found[1] if found else platform.processor()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {' and '.join(FILES)}")
    parser.add_argument("--sample", action="store_true", help="a few products: shows that it runs, not how fast")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--earlier", metavar="COMMIT", help="time this commit too, in the part `million`")
    parser.add_argument("--export", type=Path, help="a small export, for the part `start`")
    parser.add_argument("--photos", type=Path, help="a folder of JPEG files. Default: synthetic ones")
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

    folder = options.output.resolve().with_name(f"{options.output.stem}-{'sample' if options.sample else 'work'}")
    folder.mkdir(parents=True, exist_ok=True)
    report: dict[str, Any] = {}
    for found in measured(options, Figures(folder)):
        report |= found
        options.output.write_text(json.dumps(report, indent=2) + "\n")
    shutil.rmtree(folder)
    print(options.output.read_text())


if __name__ == "__main__":
    main()
