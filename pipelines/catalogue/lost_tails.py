"""Finds the last rows that a file has lost, by which the guards tell an export that stopped early."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.catalogue.bucketed import sizes_of
from pipelines.catalogue.contents import Ledger, Ledgers
from pipelines.catalogue.ledgers import only, rows_in
from pipelines.catalogue.staging import Staging
from pipelines.shards.folder import ShardFolder
from pipelines.sources.columns.mapping import LostTail

IDS = ["product_id", "review_id"]
ROW = only(*IDS, "row_number")
REMEMBERED = 10


def lost_tails(staging: Staging, ledgers: Ledgers) -> dict[int, LostTail]:
    """Returns those of the files that have changed, by number. An only file follows the only earlier one."""
    replaced = staging.earlier.replaced_by(ledgers.reviews)
    is_only = len(ledgers.reviews) == len(staging.earlier.ledgers.reviews) == 1
    return {
        number: _lost_tail(staging.shared, before, ledger)
        for number, ledger in enumerate(ledgers.reviews)
        for before in replaced
        if (is_only or before.mapping.path == ledger.mapping.path) and not ledger.mapping.is_database
    }


def _lost_tail(shared: ShardFolder, before: Ledger, now: Ledger) -> LostTail:
    def by_bucket(ledger: Ledger) -> Iterator[pa.Table]:
        for bucket in sorted(sizes_of([*before.files, *now.files])):
            yield rows_in(shared, [ledger], [bucket], ROW).drop_columns("file")

    def among(some: pa.Table, rows: pa.Table) -> pa.Table:
        return some.join(rows.select(IDS), IDS, join_type="left semi")

    lost = before.mapping.lost_tail
    if lost.rows and any(len(among(pa.Table.from_pylist(lost.some), rows)) for rows in by_bucket(now)):
        lost = LostTail()
    if now.rows >= before.rows:
        return LostTail(rows=max(0, lost.rows - (now.rows - before.rows)), some=lost.some)
    lasts = [pc.max(among(*both)["row_number"]) for both in zip(by_bucket(before), by_bucket(now), strict=True)]
    last = pc.max(pa.array(lasts, pa.int64()))
    tails = (rows.filter(pc.greater(rows["row_number"], last)).drop_null() for rows in by_bucket(before))
    tail = pa.concat_tables(tails).sort_by("row_number")
    some = tail.select(IDS).take(np.linspace(0, len(tail) - 1, min(len(tail), REMEMBERED), dtype=int)).to_pylist()
    return LostTail(rows=lost.rows + len(tail), some=lost.some if lost.rows else some)
