"""Stores each photo address's status from the last run that looked at photos, for the warehouse's table `photos`."""

import pyarrow as pa

from pipelines.shards.folder import ShardFolder

STATUSES = pa.schema({"address": pa.string(), "status": pa.string(), "regions": pa.int32()})
OK = "ok"
FILE = "statuses.parquet"


def write_statuses(shards: ShardFolder, statuses: pa.Table) -> None:
    (shards / "photos").write(FILE, statuses)


def read_statuses(shards: ShardFolder) -> pa.Table:
    folder = shards / "photos"
    return folder.read(FILE) if folder.rows_in(FILE) else STATUSES.empty_table()
