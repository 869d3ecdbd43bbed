"""Times every command and every deployment on a copy of a ranked workspace, each beside `premise export`.

python -m benchmarks.commands WORKSPACE [--only NAME...] [--without NAME...] [--turns N]

Each is run once, and then again with nothing new to do. `first_seconds` is the first run, which for a delivery, a
training or a study does the work. `seconds` is the median of the later ones, if there are any.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.programs import Program
from benchmarks.whole_run import measure
from flows.runtime.server import prefect_api
from flows.settings import settings_file
from pipelines.warehouse.query import reading
from pipelines.workspace.workspace import Workspace

TURNS = 3
LONG_SECONDS = 10  # A later run that takes so long is not repeated for a median.
DRAFT = "The story is short but good. It crashed twice on my laptop, and the controls feel clunky."
# It may report a hazard, so the sentence encoder is loaded to read it.
DOUBTFUL_DRAFT = "It caught fire and burnt my hand, and I had to go to hospital."
TO_FOLDER = "--set export.to={folder}/site"
STUDY = {"without": ["bert", "han"], "most_reviews": 2000, "largest": 0}

# In this order, since the later ones change the copy. `review` is another one in each run.
COMMANDS = {
    "export": "export --out {folder}/top.parquet",
    "sql": "sql 'FROM top_reviews LIMIT 10'",
    "status": "status --set schedule.overdue_hours=1000000",
    "models": "models",
    "page": "page {product}",
    "versus, one product": "versus votes {product}",
    "versus": "versus votes",
    "explain": "explain {product}",
    "draft": f"draft {{product}} '{DRAFT}'",
    "draft, with the encoder": f"draft {{product}} '{DOUBTFUL_DRAFT}'",
    "report": "report",
    "inspect": "inspect",
    "doctor": "doctor",
    "rank": "rank --as-of {date}",
    "ingest": "ingest",
    "tokenize": "tokenize",
    "embed": "embed",
    "regions": "regions",
    "score": "score --as-of {date}",
    "publish": "publish --as-of {date}",
    "deliver, to SQLite": "deliver --set export.to=sqlite:///{folder}/shop.db",
    "deliver": f"deliver {TO_FOLDER}",
    "pin": "pin {product} {review}",
    "allow": "allow {product} {review}",
    "hide": "hide {product} {review}",
    "hide, and deliver": f"hide {{product}} {{review}} {TO_FOLDER}",
    "backfill": "backfill --from {eve} --to {eve}",
    "compare": "compare --ranker length",
    "study": "study --without bert --without han --most-reviews 2000 --largest-categories 0",
    "train": "train",
    "clean": "clean",
    "demo": "demo --workspace {folder}/demo",
}
# A second run of these would do the same work again, or time the same as `rank`.
ONCE = ("inspect", "doctor", "clean", "demo")
NOT_TIMED = {"up": "It runs until it is stopped.", "worker": "It runs until it is stopped."}
RUN_FLOW = "import json, pkgutil, sys; pkgutil.resolve_name(sys.argv[1])(**json.loads(sys.argv[2]))"
MOST_REVIEWED = """
SELECT product_id, as_of::VARCHAR, (as_of - 1)::VARCHAR, list(review_id ORDER BY display_rank DESC)[:20]
FROM top_reviews GROUP BY ALL ORDER BY count(*) DESC, product_id LIMIT 1
"""
# Through these tables of the settings, the copy would reach the shop's pages, its people or its other machines.
OUTWARD = ("export", "notify", "pools")


def command_figures(
    program: Program,
    workspace: Path,
    folder: Path | None = None,
    names: Collection[str] | None = None,
    turns: int = TURNS,
) -> dict[str, dict[str, float] | None]:
    """The copy lies in `folder`. `names` are some of `all_names()`. A command that fails has None for its figures."""
    names = all_names() if names is None else names
    with tempfile.TemporaryDirectory(dir=folder) as scratch, _without_users_prefect():
        shop = _Copy(program, Workspace(workspace), Path(scratch).resolve())
        shop.command("rank")  # It does what the workspace or its move has left to do.
        times = {"export": _times_of("export", shop.command, TURNS)}
        for name in COMMANDS:
            if name in names and name not in times:
                times[name] = _times_of(name, shop.command, 0 if name in ONCE else turns)
        if deployed := [name for name in all_names() if name in names and name not in COMMANDS]:
            shop.command("rank")  # The commands have changed the overrides, and perhaps the model.
            with prefect_api(Workspace(Path(scratch, "server"))):
                times |= {name: _times_of(name, shop.deployment, turns) for name in deployed}
    export = statistics.median(times["export"][1:])
    return {name: _figures(found, export) if found else None for name, found in times.items()}


def _times_of(name: str, run: Callable[[str], float], turns: int) -> list[float]:
    try:
        times = [run(name)]
        while len(times) <= turns and max(times[1:], default=0) < LONG_SECONDS:
            times.append(run(name))
    except subprocess.CalledProcessError:  # It has said why. A shop without votes has nothing to compare, for one.
        times = []
    print(f"Timed {name}:", ", ".join(f"{seconds:.2f} s" for seconds in times) or "it failed", file=sys.stderr)
    return times


def _figures(times: list[float], export: float) -> dict[str, float]:
    figures = {"first_seconds": round(times[0], 2)}
    if times[1:]:
        later = statistics.median(times[1:])
        figures |= {"seconds": round(later, 2), "times_export": round(later / export, 1)}
    return figures


def all_names() -> list[str]:
    return [*COMMANDS, *(f"deployment {name}" for name in deployments())]


def deployments() -> dict[str, str]:
    """Returns the flow of each."""
    return dict(
        re.findall(r"name: (\S+)\s+entrypoint: (\S+)", (Path(__file__).parents[1] / "prefect.yaml").read_text())
    )


class _Copy:
    def __init__(self, program: Program, original: Workspace, folder: Path) -> None:
        if settings_file.load_as_it_is(original).shards.url:
            raise SystemExit(f"The shards of {original.root} lie in S3, where a copy would change them. Name another.")
        with reading(original.warehouse) as warehouse:
            ((self._product, self._date, self._eve, self._reviews),) = warehouse.execute(MOST_REVIEWED).fetchall()
        self._program, self._folder, self._workspace = program, folder, Workspace(folder / "workspace")
        shutil.copytree(original.root, self._workspace.root, ignore=shutil.ignore_patterns("prefect", "scratch"))
        settings_file.save(self._workspace, dict.fromkeys(OUTWARD))

    def command(self, entry: str) -> float:
        line = COMMANDS[entry]
        values = {"folder": self._folder, "product": self._product, "date": self._date, "eve": self._eve}
        if "{review}" in line:
            values["review"] = self._reviews.pop(0)
            self._reviews.append(values["review"])
        name, *words = (word.format(**values) for word in shlex.split(line))
        return _seconds([*self._program.premise, name, "--workspace", str(self._workspace.root), *words])

    def deployment(self, entry: str) -> float:
        """A new process runs the flow against a server, as a worker's does. The worker's polling is left out."""
        name, dated = entry.removeprefix("deployment "), {"as_of": self._date}
        needed: dict[str, dict[str, Any]] = {
            **dict.fromkeys(("nightly-rank", "score", "publish"), dated),
            "backfill": {"from_date": self._eve, "to_date": self._eve},
            "deliver": {"settings": {"export.to": str(self._folder / "site")}},
            "study": {"plan": STUDY},
        }
        parameters = json.dumps({"workspace": str(self._workspace.root), **needed.get(name, {})})
        return _seconds([*self._program.python, "-c", RUN_FLOW, deployments()[name], parameters])


def _seconds(command: list[str]) -> float:
    with Path(os.devnull).open("w") as nowhere:
        cost = measure(command, nowhere, with_memory=False)
    if cost.status:
        raise subprocess.CalledProcessError(cost.status, command)
    return cost.seconds


@contextmanager
def _without_users_prefect() -> Iterator[None]:
    with patch.dict(os.environ):
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            del os.environ[name]
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path, help="a ranked one, whose sources are still there")
    named: dict[str, Any] = {"nargs": "+", "choices": all_names(), "metavar": "NAME"}
    parser.add_argument("--only", **named, default=all_names(), help='such as draft or "deployment train"')
    parser.add_argument("--without", **named, default=[])
    parser.add_argument("--turns", type=int, default=TURNS, metavar="N", help="how many later runs of each")
    options = parser.parse_args()
    names = set(options.only) - set(options.without)
    print(json.dumps(command_figures(Program(), options.workspace, names=names, turns=options.turns), indent=2))


if __name__ == "__main__":
    main()
