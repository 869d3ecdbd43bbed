"""Files whose rows are sorted by bucket, so that a work item reads only those of its own buckets."""

import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from model.ragged import positions_of, starts_of
from pipelines.engine.shares import even_shares
from pipelines.shards.folder import QUICK, ShardFolder

# None stands for all.
Buckets = Collection[int] | None


class Bucketed(BaseModel):
    name: str
    buckets: list[int]  # in rising order
    sizes: list[int]

    @classmethod
    def write(cls, folder: ShardFolder, kind: str, rows: pa.Table, by: str = "ledger_bucket") -> Self:
        """The rows of a bucket keep their order."""
        own = rows[by].to_numpy()
        if (own[1:] < own[:-1]).any():
            rows = rows.take(np.argsort(own, kind="stable"))
        name = f"{kind}/{uuid.uuid4().hex}.parquet"
        folder.write(name, rows, QUICK)
        buckets, sizes = np.unique(own, return_counts=True)
        return cls(name=name, buckets=buckets.tolist(), sizes=sizes.tolist())

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    def holds(self, buckets: Buckets) -> bool:
        """Tells whether it has a row of one of them."""
        return any(buckets is None or bucket in buckets for bucket in self.buckets)

    def read(self, folder: ShardFolder, buckets: Buckets, columns: list[str] | None = None) -> pa.Table:
        return folder.read(self.name, columns, self._places(buckets))

    def read_where(
        self,
        folder: ShardFolder,
        buckets: Buckets,
        tested: list[str],
        test: Callable[[pa.Table], np.ndarray],
        columns: list[str] | None,
    ) -> pa.Table:
        """Reads the `tested` columns, and then little else but the rows that pass."""
        places = self._places(buckets)
        passed = np.flatnonzero(test(folder.read(self.name, tested, places)))
        return folder.read(self.name, columns, passed if places is None else places[passed])

    def _places(self, buckets: Buckets) -> np.ndarray | None:
        is_wanted = np.array([buckets is None or bucket in buckets for bucket in self.buckets], bool)
        if is_wanted.all():
            return None
        sizes = np.array(self.sizes)
        return np.repeat(starts_of(sizes)[is_wanted], sizes[is_wanted]) + positions_of(sizes[is_wanted])


def read_all(folder: ShardFolder, files: Sequence[Bucketed], buckets: Buckets) -> pa.Table:
    """There must be a file, if only to tell the columns."""
    holding = [file for file in files if file.holds(buckets)] or files[:1]
    return pa.concat_tables(file.read(folder, buckets) for file in holding)


def sizes_of(files: Iterable[Bucketed]) -> Counter[int]:
    """Returns how many rows they have of each bucket."""
    sizes: Counter[int] = Counter()
    for file in files:
        sizes.update(dict(zip(file.buckets, file.sizes, strict=True)))
    return sizes


def runs_of(seconds: Mapping[int, float], longest: float) -> list[list[int]]:
    """Cuts the buckets into runs of about equal work. There is at least one run."""
    buckets = sorted(seconds)
    return [buckets[run] for run in even_shares([seconds[bucket] for bucket in buckets], longest)]
