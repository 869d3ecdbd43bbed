"""Tells which rows of a changed source some ledger has already, so that they need no cleaning."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.hash_index import HashIndex
from model.keys import KEY, halves_of
from model.ragged import starts_of
from pipelines.catalogue.contents import Ledger
from pipelines.catalogue.last_ingest import Forgotten
from pipelines.catalogue.ledgers import only
from pipelines.shards.folder import ShardFolder

HELD = only("key", "ledger_bucket", "problem", "time_cell", "rating_cell")


class KnownRows:
    """A row's place is counted through the `files` of the ledgers."""

    def __init__(self, shared: ShardFolder, ledgers: Sequence[Ledger], forgotten: Sequence[Forgotten]) -> None:
        self.files = [file for ledger in ledgers for file in ledger.files]
        self._conventions = [ledger.conventions for ledger in ledgers for _ in ledger.files]
        self._starts = starts_of(np.array([file.rows for file in self.files], int))
        tables = (file.read(shared, None, HELD.names) for file in self.files)
        self._rows = pa.concat_tables([HELD.empty_table(), *tables]).combine_chunks()
        self._keys = halves_of(self._rows["key"].combine_chunks())
        self._index = HashIndex(self._keys[:, 0])
        self._forgotten = pa.array([bytes.fromhex(row.key) for row in forgotten], KEY)

    def places_of(self, keys: pa.Array) -> np.ndarray:
        """Returns -1 for a new row. Very rarely it misses a known one, which is then cleaned again."""
        if not len(self._keys):
            return np.full(len(keys), -1)
        wanted = halves_of(keys)
        places = self._index.places_of(wanted[:, 0])
        is_known = self._keys[places, 1] == wanted[:, 1]
        if len(self._forgotten):
            is_known &= ~pc.is_in(keys, self._forgotten).to_numpy(zero_copy_only=False)
        return np.where(is_known, places, -1)

    def rows_at(self, places: np.ndarray, row_numbers: np.ndarray) -> pa.Table:
        """Returns the columns HELD, the `row_number`, and where each row lies: its `ledger_file`, and its `place`."""
        files = np.searchsorted(self._starts, places, "right") - 1
        rows = self._rows.drop_columns("key").take(places).append_column("row_number", [row_numbers])
        return rows.append_column("ledger_file", [files]).append_column("place", [places - self._starts[files]])

    def conventions_of(self, rows: pa.Table) -> set[tuple[bool, int] | None]:
        """Returns those by which these results of `rows_at` were read."""
        return {self._conventions[file] for file in pc.unique(rows["ledger_file"]).to_pylist()}
