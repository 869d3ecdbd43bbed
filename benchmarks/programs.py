"""Runs `premise`, as it is now or as an earlier commit had it."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from benchmarks.whole_run import measure


@dataclass(frozen=True)
class Program:
    name: str = "now"
    source: Path | None = None  # None for the installed one

    @classmethod
    def at(cls, commit: str, folder: Path) -> Self:
        source = folder / commit / "source"
        if not (source / "premise_sql").exists():
            source.mkdir(parents=True, exist_ok=True)
            archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
            subprocess.run(["tar", "x"], input=archive, cwd=source, check=True)
            (source / "premise_sql").symlink_to("sql")
        return cls(commit, source)

    @property
    def python(self) -> list[str]:
        # Through the environment, so that Beam's workers get the same source.
        return [*(["env", f"PYTHONPATH={self.source}"] if self.source else []), sys.executable, "-P"]

    @property
    def premise(self) -> list[str]:
        return [*self.python, "-c", "from flows.cli import main; main()"]

    def run(self, workspace: Path, *arguments: object, with_memory: bool = False) -> dict[str, Any]:
        cost = measure([*self.premise, *map(str, arguments), "--workspace", str(workspace)], sys.stderr, with_memory)
        if cost.status:
            sys.exit(cost.status)
        watched = {
            "seconds_in_beam": round(cost.beam_seconds, 1),
            "own_gib": round(cost.own_peak_bytes / 2**30, 2),
            "gib": round(cost.peak_bytes / 2**30, 2),
        }
        return {"seconds": round(cost.seconds, 1), **(watched if with_memory else {})}
