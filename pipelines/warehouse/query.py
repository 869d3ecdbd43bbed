"""Read-only queries. Imports little, so that `premise sql` answers at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from model.errors import UserError
from pipelines.workspace.database import connect
from pipelines.workspace.faults import damaged_warehouse
from pipelines.workspace.queries import sql, sql_folder


def example(name: str) -> str:
    """Returns the SQL of the example query with this name."""
    names = sorted(file.stem for file in (sql_folder() / "examples").glob("*.sql"))
    if name not in names:
        raise UserError(f"There is no example {name!r}. The examples are {', '.join(names)}.")
    return sql(f"examples/{name}")


def reading(path: Path) -> duckdb.DuckDBPyConnection:
    """Opens the warehouse read-only."""
    if not path.exists():
        raise UserError(f"There is no warehouse at {path}. Run `premise rank` first, or check --workspace.")
    try:
        return connect(path, read_only=True)
    except duckdb.Error as error:
        raise damaged_warehouse(error) or UserError(
            f"Cannot open the warehouse. If a program holds it read-write, close it. {error}"
        ) from error


@contextmanager
def answer(path: Path, query: str, variables: Mapping[str, str]) -> Iterator[duckdb.DuckDBPyConnection]:
    """Runs a query with the given SQL variables set, and yields the result, ready to be fetched."""
    with reading(path) as warehouse:
        try:
            for name, value in variables.items():
                if not name.isidentifier():
                    raise UserError(f"{name!r} cannot name a variable. Use letters, digits and underscores.")
                warehouse.execute(f'SET VARIABLE "{name}" = ?', [value])
            if not warehouse.extract_statements(query):
                raise UserError('The query is empty. Try: premise sql "FROM top_reviews LIMIT 10"')
            yield warehouse.execute(query)
        except duckdb.Error as error:
            raise damaged_warehouse(error) or UserError(f"The query failed. {error}") from error
