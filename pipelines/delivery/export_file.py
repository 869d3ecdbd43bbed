"""Writes an export as Parquet, JSON Lines or CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal

import duckdb

from pipelines.delivery.text_formats import write_csv, write_json_lines
from pipelines.workspace.queries import sql

Format = Literal["parquet", "jsonl", "csv"]
ENDINGS: dict[str, Format] = {".parquet": "parquet", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
ROWS_AT_ONCE = 100_000


def write_file(warehouse: duckdb.DuckDBPyConnection, kind: Format, path: Path) -> None:
    if kind != "parquet":
        with path.open("w", encoding="utf-8", newline="") as file:
            write_text(warehouse, kind, file)
        return
    import pyarrow.parquet as pq

    batches = warehouse.sql(sql("deliver/places")).to_arrow_reader(ROWS_AT_ONCE)
    with pq.ParquetWriter(path, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def write_text(warehouse: duckdb.DuckDBPyConnection, kind: Format, file: IO[str]) -> None:
    result = warehouse.execute(sql("deliver/places_as_text" if kind == "csv" else "deliver/places"))
    header = [column[0] for column in result.description]
    rows: Iterator[Any] = iter(result.fetchone, None)
    (write_csv if kind == "csv" else write_json_lines)(header, rows, file)
