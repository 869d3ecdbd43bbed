"""Rewrites a store without its dead rows, and joins its small parts."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from pipelines.shards.folder import Part
from pipelines.shards.store import Store, unstored

# From a bucket, the keys that are still wanted. None keeps every row.
Live = Callable[[int], pa.Array | None]


def compacted(store: Store, live: Live, part_rows: int) -> Store:
    """Returns the compacted store. A large part with no dead row stays as it is. Being killed midway loses nothing."""
    parts = []
    for bucket in sorted({part.bucket for part in store.parts}):
        parts += _compact_bucket(store, bucket, live(bucket), part_rows)
    return Store(store.folder).commit(parts, store.covers)


def _compact_bucket(store: Store, bucket: int, live: pa.Array | None, part_rows: int) -> list[Part]:
    parts = store.parts_of(bucket)
    keys = store.keys(bucket, pa.null())
    wanted = np.zeros(len(keys), bool)
    first_of_each_key, _ = unstored(keys, keys[:0])
    wanted[first_of_each_key] = True
    if live is not None:
        _, dead = unstored(keys, live)
        wanted[dead] = False
    masks = dict(zip(parts, np.split(wanted, np.cumsum([part.rows for part in parts])), strict=False))
    loose = [part for part in parts if not masks[part].all() or 2 * part.rows < part_rows]
    if len(loose) == 1 and masks[loose[0]].all():
        return list(parts)

    kept = [part for part in parts if part not in loose]
    waiting = []
    for part in loose:
        waiting.append(store.folder.read(part.name).filter(masks[part]))
        rows = pa.concat_tables(waiting)
        if len(rows) >= part_rows or (part == loose[-1] and len(rows)):
            kept.append(store.write(bucket, rows))
            waiting = []
    return kept
