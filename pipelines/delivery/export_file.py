"""Writes an export as Parquet, JSON Lines or CSV."""

import json
from collections.abc import Iterator
from contextlib import suppress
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
    result = warehouse.execute(sql("deliver/places"))
    header = [column[0] for column in result.description]
    rows: Iterator[Any] = iter(result.fetchone, None)
    if kind == "csv":
        write_csv(header, (list(map(_without_list, row)) for row in rows), file)
    else:
        write_json_lines(header, rows, file)


def products_in(content: bytes, kind: Format) -> list[str]:
    """Returns the product of each row of an export, or nothing if the content is no export."""
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyarrow import csv

    with suppress(pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        if kind == "jsonl":
            return [str(row["product_id"]) for row in map(json.loads, content.splitlines()) if "display_rank" in row]
        columns = ["product_id", "display_rank"]
        if kind == "parquet":
            rows = pq.ParquetFile(pa.BufferReader(content)).read(columns).select(columns)
        else:
            wanted = csv.ConvertOptions(include_columns=columns, column_types={"product_id": pa.string()})
            rows = csv.read_csv(pa.BufferReader(content), None, csv.ParseOptions(newlines_in_values=True), wanted)
        return [str(product_id) for product_id in rows["product_id"].to_pylist()]
    return []


def _without_list(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if isinstance(value, list) else value
