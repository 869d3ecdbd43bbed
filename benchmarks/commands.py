"""Times every command and every deployment on a copy of a ranked workspace, each beside `premise export`.

python -m benchmarks.commands WORKSPACE [--only NAME...]

Each is run once, and then again with nothing new to do. `first_seconds` is the first run, which for a delivery, a
training or a study does the work. `seconds` is the median of the later ones.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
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
LONG_SECONDS = 20  # A run that takes so long is not repeated for a median.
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
    "backfill": "backfill --from {date} --to {date}",
    "deliver, to SQLite": "deliver --set export.to=sqlite:///{folder}/shop.db",
    "deliver": f"deliver {TO_FOLDER}",
    "pin": "pin {product} {review}",
    "allow": "allow {product} {review}",
    "hide": "hide {product} {review}",
    "hide, and deliver": f"hide {{product}} {{review}} {TO_FOLDER}",
    "compare": "compare --ranker length",
    "study": "study --without bert --without han --most-reviews 2000 --largest-categories 0",
    "train": "train",
    "clean": "clean",
    "demo": "demo --workspace {folder}/demo",
}
NOT_TIMED = {"up": "It runs until it is stopped.", "worker": "It runs until it is stopped."}
RUN_FLOW = "import json, pkgutil, sys; pkgutil.resolve_name(sys.argv[1])(**json.loads(sys.argv[2]))"
MOST_REVIEWED = """
SELECT product_id, as_of::VARCHAR, list(review_id ORDER BY display_rank DESC)[:20]
FROM top_reviews GROUP BY ALL ORDER BY count(*) DESC, product_id LIMIT 1
"""
# Through these tables of the settings, the copy would reach the shop's pages, its people or its other machines.
OUTWARD = ("export", "notify", "pools")


def command_figures(
    program: Program, workspace: Path, folder: Path | None = None, only: Collection[str] = ()
) -> dict[str, dict[str, float] | None]:
    """The copy lies in `folder`. `only` has names of COMMANDS, or such as "deployment train".

    A command that fails has None for its figures.
    """
    with tempfile.TemporaryDirectory(dir=folder) as scratch, _without_users_prefect():
        shop = _Copy(program, Workspace(workspace), Path(scratch).resolve())
        shop.command(COMMANDS["rank"])  # It does what the workspace or its move has left to do.
        times, exports = {}, []
        with closing(shop.runs(only)) as runs:
            for name, run in runs:
                exports.append(shop.command(COMMANDS["export"]))
                times[name] = _times_of(run)
    times["export"] = [exports[0], *exports]
    return {name: _figures(found, statistics.median(exports)) for name, found in times.items()}


def _times_of(run: Callable[[], float]) -> list[float]:
    try:
        times = [run(), run()]
        while len(times) <= TURNS and times[-1] < LONG_SECONDS:
            times.append(run())
    except subprocess.CalledProcessError:  # It has said why. A shop without votes has nothing to compare, for one.
        return []
    return times


def _figures(times: list[float], export: float) -> dict[str, float] | None:
    if not times:
        return None
    later = statistics.median(times[1:])
    return {"first_seconds": round(times[0], 2), "seconds": round(later, 2), "times_export": round(later / export, 1)}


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
            ((self._product, self._date, self._reviews),) = warehouse.execute(MOST_REVIEWED).fetchall()
        self._program, self._folder, self._workspace = program, folder, Workspace(folder / "workspace")
        shutil.copytree(original.root, self._workspace.root, ignore=shutil.ignore_patterns("prefect", "scratch"))
        settings_file.save(self._workspace, dict.fromkeys(OUTWARD))

    def runs(self, only: Collection[str]) -> Generator[tuple[str, Callable[[], float]], None, None]:
        flows = {f"deployment {name}": (name, flow) for name, flow in deployments().items()}
        if unknown := set(only) - COMMANDS.keys() - flows.keys():
            raise SystemExit(f"There is no {min(unknown)!r} to time. The names are: {'; '.join([*COMMANDS, *flows])}")
        yield from ((name, partial(self.command, line)) for name, line in COMMANDS.items() if name in (only or [name]))
        if chosen := [name for name in flows if name in (only or [name])]:
            self.command(COMMANDS["rank"])  # The commands have changed the overrides, and perhaps the model.
            with prefect_api(Workspace(self._folder / "server")):
                yield from ((name, partial(self._deployment, *flows[name])) for name in chosen)

    def command(self, line: str) -> float:
        values = {"folder": self._folder, "product": self._product, "date": self._date, "review": self._reviews[0]}
        if "{review}" in line:
            self._reviews.append(self._reviews.pop(0))
        name, *words = (word.format(**values) for word in shlex.split(line))
        return _seconds([*self._program.premise, name, "--workspace", str(self._workspace.root), *words])

    def _deployment(self, name: str, flow: str) -> float:
        """A new process runs the flow against a server, as a worker's does. The worker's polling is left out."""
        dated = {"as_of": self._date}
        needed: dict[str, dict[str, Any]] = {
            **dict.fromkeys(("nightly-rank", "score", "publish"), dated),
            "backfill": {"from_date": self._date, "to_date": self._date},
            "deliver": {"settings": {"export.to": str(self._folder / "site")}},
            "study": {"plan": STUDY},
        }
        parameters = json.dumps({"workspace": str(self._workspace.root), **needed.get(name, {})})
        return _seconds([*self._program.python, "-c", RUN_FLOW, flow, parameters])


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
    parser.add_argument("--only", nargs="+", default=(), metavar="NAME", help='such as draft or "deployment train"')
    options = parser.parse_args()
    print(json.dumps(command_figures(Program(), options.workspace, only=options.only), indent=2))


if __name__ == "__main__":
    main()
