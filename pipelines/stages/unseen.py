"""Finds the reviews for which a stage's store may lack a row, so that the stage need not look at all of them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.snapshots import contents_of
from pipelines.shards.folder import DamagedShardError, Part
from pipelines.shards.store import Store

# From a catalogue and a bucket to the names under which the store lists that bucket's review parts as its inputs.
Naming = Callable[[Catalogue, int], dict[Part, str]]


class Unseen(NamedTuple):
    bucket: int
    names: dict[Part, str]  # of all the bucket's review parts
    rows: np.ndarray  # places in the bucket, in rising order


def unseen_reviews(catalogue: Catalogue, store: Store, naming: Naming) -> Iterator[Unseen]:
    """Yields every bucket. Its rows are those of the parts that the store has not finished.

    If the store had finished the whole bucket in an earlier snapshot, only the products that have changed are left.
    """
    done = set(store.inputs)
    changes = _changes_since(catalogue, store.covers)
    for bucket in catalogue.buckets:
        names = naming(catalogue, bucket)
        is_unseen = np.repeat([name not in done for name in names.values()], [part.rows for part in names])
        rows = np.flatnonzero(is_unseen)
        if changes and len(rows) and done.issuperset(naming(changes.earlier, bucket).values()):
            rows = catalogue.rows_of(bucket, changes.product_ids)
            rows = rows[is_unseen[rows]]
        yield Unseen(bucket, names, rows)


class _Changes(NamedTuple):
    earlier: Catalogue
    product_ids: pa.ChunkedArray


def _changes_since(catalogue: Catalogue, snapshot: str | None) -> _Changes | None:
    """Returns None unless that snapshot is still there, and was read with the same settings."""
    if snapshot is None or snapshot == catalogue.id:
        return None
    contents = contents_of(catalogue.snapshots / snapshot)
    if contents and contents.reading == catalogue.contents.reading:
        earlier = Catalogue(snapshot, catalogue.snapshots, contents)
        with suppress(DamagedShardError):
            index = catalogue.index
            is_same = pc.is_in(index["digest"], earlier.index["digest"])
            return _Changes(earlier, index["product_id"].filter(pc.invert(is_same)))
    return None
