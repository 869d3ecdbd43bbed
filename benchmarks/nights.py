"""What a first ranking and later nights cost, with the default ranker and pages, against a running Prefect server."""

import os
import shutil
import statistics
import time
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.corpus import FEW_PRODUCTS, NIGHTS, SPREAD, Corpus
from benchmarks.figures import Figures
from benchmarks.programs import Program
from pipelines.workspace.database import connect

FIRST_DAY = date(2026, 1, 1)
TIMED_NIGHTS = 3
READ_AND_HASH = "SELECT sum(md5_number_lower(review::VARCHAR)) FROM read_parquet(?) AS review"


@dataclass(frozen=True)
class Shop:
    """One program's workspace for a corpus of one size."""

    program: Program
    figures: Figures
    data: Path
    size: int

    @property
    def folder(self) -> Path:
        return self.figures.folder / self.program.name / str(self.size)

    @property
    def corpus(self) -> Corpus:
        folder = self.figures.folder / f"corpus-{self.size}"
        self.figures.of(folder.name, lambda: Corpus.of(self.data, folder, self.size, NIGHTS).folder.name)
        return Corpus(folder)

    def noted(self, name: str, measure: Any) -> Any:
        return self.figures.of(f"{self.program.name}, {self.size:,} reviews, {name}", measure)

    def first_ranking(self) -> dict[str, Any]:
        """The model is trained beforehand, on the real reviews."""
        trained, _ = real_shop(self.program, self.figures, self.data)

        def measure() -> dict[str, Any]:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.corpus.write_export(self.folder / "files" / "export.parquet")
            sources = self.folder / "files", "--products", self.corpus.products, "--model", trained
            cost = self.program.run(self.folder / "workspace", "rank", *sources, "--as-of", FIRST_DAY, with_memory=True)
            for name in ("files", "workspace"):
                _copy(self.folder / name, self.folder / f"first-{name}")
            return cost

        return self.noted("first ranking", measure)

    def night_with_file(self, night: int) -> dict[str, Any]:
        """Call it for one night after another."""

        def measure() -> dict[str, Any]:
            if night == 0:
                self._restore()
            day = FIRST_DAY + timedelta(days=night + 1)
            self.corpus.write_file(self.folder / "files" / f"night-{night:02}.parquet", night, day)
            return self._night(day)

        return self.noted(f"file {night + 1}", measure)

    def night_with_export(self, arrival: str, turn: int = 0) -> dict[str, Any]:
        day = FIRST_DAY + timedelta(days=1)
        export = self.folder / "files" / "export.parquet"

        def measure() -> dict[str, Any]:
            self._restore()
            export.unlink()
            self.corpus.write_export(export, arrival, day)
            return self._night(day)

        return self.noted(f"new export, {arrival}, turn {turn + 1}", measure)

    def _night(self, day: date) -> dict[str, Any]:
        os.sync()  # Or the night would wait for the disk to finish the files that were just written.
        cost = self.program.run(self.folder / "workspace", "rank", "--as-of", day)
        return cost | {"warehouse_bytes": (self.folder / "workspace" / "warehouse.duckdb").stat().st_size}

    def _restore(self) -> None:
        for name in ("files", "workspace"):
            _copy(self.folder / f"first-{name}", self.folder / name)


def real_shop(program: Program, figures: Figures, data: Path) -> tuple[Path, dict[str, Any]]:
    """Returns a workspace that has trained on the real reviews and ranked them, and what that cost."""
    workspace = figures.folder / program.name / "model"
    sources = data / "reviews.parquet", "--products", data / "products.parquet"
    run = partial(program.run, workspace, "rank", *sources, with_memory=True)
    return workspace, figures.of(f"{program.name}, training", run)


def earlier_figures(shop: Shop, earlier: Shop) -> dict[str, Any]:
    """Each of the earlier commit's runs follows the same run of this one, so that both meet a like machine."""
    first = shop.first_ranking(), earlier.first_ranking()
    spread = shop.night_with_export(SPREAD), earlier.night_with_export(SPREAD)
    found = {
        name: {"now": now, "earlier": then, "speedup": then["seconds"] / now["seconds"]}
        for name, (now, then) in (("first_ranking", first), ("spread_export", spread))
    }
    found["first_ranking"]["memory_ratio"] = first[0]["gib"] / first[1]["gib"]
    return {"beside_earlier": {"commit": earlier.program.name, **found}}


def scale_figures(small: Shop, large: Shop) -> dict[str, Any]:
    few, many = small.first_ranking(), large.first_ranking()
    return {
        "first_ranking": {str(small.size): few, str(large.size): many},
        "share_outside_beam": 1 - many["seconds_in_beam"] / many["seconds"],
        "time_ratio": many["seconds"] / few["seconds"],
        "own_memory_ratio": many["own_gib"] / few["own_gib"],
        "memory_ratio": many["gib"] / few["gib"],
    }


def file_figures(small: Shop, large: Shop) -> dict[str, Any]:
    """The two sizes take turns."""
    turns = [[shop.night_with_file(night)["seconds"] for shop in (small, large)] for night in range(TIMED_NIGHTS)]
    few, many = map(statistics.median, zip(*turns, strict=True))
    return {"file_night_seconds": {str(small.size): few, str(large.size): many}, "file_night_ratio": many / few}


def growth_figures(shop: Shop, nights: int) -> dict[str, Any]:
    sizes = [shop.night_with_file(night)["warehouse_bytes"] for night in range(nights)]
    return {"warehouse_growth": sizes[-1] / sizes[0]}


def export_figures(shop: Shop) -> dict[str, Any]:
    first = shop.first_ranking()
    few = [shop.night_with_export(FEW_PRODUCTS, turn)["seconds"] for turn in range(TIMED_NIGHTS)]
    found = {FEW_PRODUCTS: statistics.median(few), SPREAD: shop.night_with_export(SPREAD)["seconds"]}
    reading = shop.noted("read and hash", partial(_read_and_hash, shop.folder / "first-files" / "export.parquet"))
    return {
        "first_ranking_before_exports": first,
        "new_export_seconds": found,
        "read_and_hash_seconds": reading,
        "new_export_ratio": found[FEW_PRODUCTS] / reading,
    }


def _read_and_hash(export: Path) -> float:
    with connect() as database:
        started = time.perf_counter()
        database.execute(READ_AND_HASH, [str(export)]).fetchall()
        return round(time.perf_counter() - started, 2)


def _copy(source: Path, target: Path) -> None:
    """A workspace's files are replaced and never changed, so hard links will do."""
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, copy_function=os.link)
