"""A part that changed in a few rows is stored as its earlier file, the base, and a small file of the changes.

That file, the patch, has a row for each row that the base lacks, with its `place` in the part. It also has a row for
each row of the base that is gone, with only its number, `dropped`. A later change replaces the patch, so none is ever
laid over another. A dropped row stays in the base until cleaning writes the part whole.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipelines.shards.folder import Part, ShardFolder

# A patched part is named BASE+PATCH. No file has that name, so a release without patches takes the part for lost.
JOINT = "+"
IN_THE_PATCH = -1


class Patch(NamedTuple):
    rows: pa.Table  # those that the base lacks, in the part's order
    origins: np.ndarray  # for each row of the part, its row in the base, or IN_THE_PATCH
    base_size: int

    @property
    def dropped(self) -> np.ndarray:
        """The rows of the base that are gone."""
        return np.delete(np.arange(self.base_size), self.origins[self.origins != IN_THE_PATCH])


def files_of(part: Part) -> list[str]:
    """Returns the part's base, and its patch if it has one."""
    return part.name.split(JOINT)


def patch_of(folder: ShardFolder, part: Part) -> Patch:
    """A part without a patch gets an empty one."""
    return _stored_patch(folder, part) if JOINT in part.name else Patch(pa.table({}), np.arange(part.rows), part.rows)


def read_part(folder: ShardFolder, part: Part, columns: list[str], rows: np.ndarray | None = None) -> pa.Table:
    """As ShardFolder.read, for a part that may have a patch."""
    if JOINT not in part.name:
        return folder.read(part.name, columns, rows)
    patch = _stored_patch(folder, part)
    rows = np.arange(part.rows) if rows is None else rows
    origins = patch.origins[rows]
    is_patched = origins == IN_THE_PATCH
    places = np.flatnonzero(patch.origins == IN_THE_PATCH)
    own = patch.rows.select(columns).take(np.searchsorted(places, rows[is_patched]))
    if is_patched.all():
        return own
    return interleaved(folder.read(files_of(part)[0], columns, origins[~is_patched]), own, is_patched)


def interleaved(first: pa.Table, second: pa.Table, is_second: np.ndarray) -> pa.Table:
    """Merges two tables. `is_second` tells which of them each row of the result is from."""
    if not len(first) or not len(second):
        return first if len(first) else second
    order = np.where(is_second, len(first) + np.cumsum(is_second), np.cumsum(~is_second)) - 1
    return pa.concat_tables([first, second]).take(order)


def table_of(patch: Patch) -> pa.Table:
    """Returns the rows of the patch's file."""
    placed = patch.rows.append_column("place", [np.flatnonzero(patch.origins == IN_THE_PATCH)])
    return pa.concat_tables([placed, pa.table({"dropped": patch.dropped})], promote_options="default")


# Every stage of a night reads the same patches.
@lru_cache(maxsize=256)
def _stored_patch(folder: ShardFolder, part: Part) -> Patch:
    table = folder.read(files_of(part)[1])
    places, dropped = (table[name].drop_null().to_numpy() for name in ("place", "dropped"))
    base_size = part.rows - len(places) + len(dropped)
    origins = np.full(part.rows, IN_THE_PATCH)
    origins[np.delete(np.arange(part.rows), places)] = np.delete(np.arange(base_size), dropped)
    return Patch(table[: len(places)], origins, base_size)
