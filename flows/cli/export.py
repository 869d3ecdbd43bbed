"""`premise export`: a date's first reviews of each product, for the shop to load."""

import sys
from datetime import date
from pathlib import Path
from typing import IO, Literal

import duckdb

from flows.cli import printing
from model.errors import UserError
from model.progress import log
from pipelines.warehouse.query import reading
from pipelines.workspace import atomic
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

Format = Literal["parquet", "jsonl", "csv"]
ENDINGS: dict[str, Format] = {".parquet": "parquet", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
FIRST_FORMAT_WITH_PAGES = 6
LANGUAGES_LISTED = 10


def export(
    workspace: Workspace,
    as_of: date | None,
    top: int,
    kind: Format | None,
    out: Path | None,
    language: str | None = None,
) -> None:
    kind = kind or (ENDINGS.get(out.suffix.lower()) if out else "csv")
    if kind is None:
        raise UserError(
            f"Cannot tell the format from the name {out}. End it in {', '.join(ENDINGS)}, or give --format."
        )
    if kind == "parquet" and out is None:
        raise UserError("Parquet cannot be printed. Name a file: --out top.parquet")
    workspace.require_replaceable(out)

    with reading(workspace.warehouse) as warehouse:
        as_of = _kept_date(warehouse, as_of)
        query, values = _query(warehouse, as_of, top, language)
        if out is None:
            _write_text(warehouse.execute(query, values), kind, sys.stdout)
            return
        # The shop may load the file at any moment.
        with atomic.draft_file(out) as draft:
            if kind == "parquet":
                _write_parquet(warehouse.sql(query, params=values), draft)
            else:
                with draft.open("w", encoding="utf-8", newline="") as file:
                    _write_text(warehouse.execute(query, values), kind, file)
    log.info("Wrote each product's first %d reviews of %s to %s", top, as_of, out)


def _query(
    warehouse: duckdb.DuckDBPyConnection, as_of: date, top: int, language: str | None
) -> tuple[str, dict[str, object]]:
    """Returns the query and its values. Exporting only reads, so it may meet a warehouse that is not migrated yet."""
    values: dict[str, object] = {"as_of": as_of, "top": top}
    if warehouse.execute(sql("publish/format_version")).fetchall()[0][0] < FIRST_FORMAT_WITH_PAGES:
        if language:
            raise UserError("The warehouse does not know its reviews' languages yet. Run `premise rank` first.")
        return sql("operate/export_without_pages"), values
    return sql("operate/export"), values | {"language": language and _code(warehouse, language)}


def _code(warehouse: duckdb.DuckDBPyConnection, language: str) -> str:
    from pipelines.sources.languages import code_of

    known = [code for (code,) in warehouse.execute(sql("operate/languages")).fetchall()]
    present = f"The commonest languages of the reviews are: {', '.join(known[:LANGUAGES_LISTED]) or 'not known'}."
    code = code_of(language)
    if code is None:
        raise UserError(f"{language!r} is no language code. Give two letters of ISO 639-1, such as en. {present}")
    if code not in known:
        log.warning("No review is in the language %s, so these are the default pages. %s", code, present)
    return code


def _kept_date(warehouse: duckdb.DuckDBPyConnection, wanted: date | None) -> date:
    dates = [day for (day,) in warehouse.execute(sql("operate/kept_dates")).fetchall()]
    if not dates:
        raise UserError("The warehouse holds no ranking. Run `premise rank` first.")
    if wanted and wanted not in dates:
        raise UserError(
            f"The warehouse holds no ranking of {wanted}; its dates run from {dates[0]} to {dates[-1]}. "
            f"Make it with: premise backfill --from {wanted} --to {wanted} --force"
        )
    return wanted or dates[-1]


def _write_text(result: duckdb.DuckDBPyConnection, kind: Format, file: IO[str]) -> None:
    header, rows = [column[0] for column in result.description], iter(result.fetchone, None)
    (printing.print_csv if kind == "csv" else printing.print_json_lines)(header, rows, file)


def _write_parquet(result: duckdb.DuckDBPyRelation, path: Path) -> None:
    import pyarrow.parquet as pq

    batches = result.to_arrow_reader(100_000)
    with pq.ParquetWriter(path, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
