"""Evaluates the user's DuckDB SQL expressions, from --map and --where, over a batch of source columns."""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import first_line
from pipelines.workspace.database import connect

NUMBER = r"^\s*-?\d+(\.\d+)?\s*$"


class ExpressionError(Exception):
    pass


def evaluate(expression: str, columns: pa.Table) -> pa.Array:
    """Returns the expression's value for each row.

    Columns are text. If the expression needs numbers, as `stars >= 4` does, the numeric columns are cast.
    """
    # An expression sees the row and nothing else: no file, no network, no extension.
    with connect(enable_external_access=False, threads=1) as engine:
        try:
            parsed = duckdb.SQLExpression(expression)
            try:
                result = engine.from_arrow(columns).select(parsed).to_arrow_table()
            except (duckdb.BinderException, duckdb.ConversionException):
                result = engine.from_arrow(_with_numbers(columns)).select(parsed).to_arrow_table()
        except duckdb.Error as error:
            raise ExpressionError(first_line(error)) from error
    if result.shape != (len(columns), 1):
        raise ExpressionError("it must give one value for each row")
    return result[0].combine_chunks()


def _with_numbers(columns: pa.Table) -> pa.Table:
    """Casts to numbers each column that is empty or mostly numeric. Its other cells become null."""
    for place, name in enumerate(columns.column_names):
        is_number = pc.match_substring_regex(columns[name], NUMBER)
        numeric_share = pc.mean(is_number).as_py()
        if numeric_share is None or numeric_share > 0.5:
            numbers = pc.utf8_trim_whitespace(pc.if_else(is_number, columns[name], None)).cast(pa.float64())
            columns = columns.set_column(place, name, numbers)
    return columns
