"""Changes the warehouse while analysts hold it open: a copy is changed, then renamed into place.

DuckDB allows either readers or one writer. Readers keep the old file until they reconnect. A writer's commits
would be lost with the old file, so a read-only connection is held from the copy through the rename.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from model.errors import StageError, UserError, first_line
from model.progress import log
from pipelines.warehouse.copying import copy_into
from pipelines.warehouse.migrations import make_tables
from pipelines.workspace import atomic
from pipelines.workspace.database import MEMORY_LIMIT, connect
from pipelines.workspace.faults import damaged_warehouse, writing_with_native_code
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

# DuckDB 1.x cannot open the default format of 2.0.
STORAGE_VERSION = "v1.0.0"
# DuckDB rewrites whole row groups now and then, and its file keeps the room of the old ones. Beyond both of these
# limits, the file is compacted.
MOST_FREE_SHARE = 0.2
MOST_FREE_BYTES = 2**25
TEXT, NAME = "'", '"'


@contextmanager
def replacing(
    workspace: Workspace,
    wait_seconds: float,
    compact: bool = False,
    prepare: Callable[[duckdb.DuckDBPyConnection, Path], None] = make_tables,
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yields a connection to a copy, which then replaces the warehouse.

    An exception leaves the present file untouched, so no transaction is needed. One would keep every Arrow table
    that was registered within it in memory.
    With `compact`, the result is copied table by table into a file that has never held anything else.
    That is also tried if much of the file is free room.
    """
    path = workspace.warehouse.resolve()
    # Under the same name, which DuckDB 1.x expects to find in a user's indexes.
    folder = path.with_name(f".next-{path.stem}")
    with workspace.lock("publish"), ExitStack() as held:
        shutil.rmtree(folder, ignore_errors=True)
        held.callback(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir(parents=True)
        # DuckDB cannot write under a path with a question mark: it takes the rest for a URL's query.
        place = Path(held.enter_context(TemporaryDirectory())) if "?" in str(folder) else folder
        draft = place / path.name
        fresh = place / "compact" / path.name
        fresh.parent.mkdir()
        flushing = None
        if path.exists():
            # Closing any descriptor of the file drops this process's lock on it, so ours is closed last.
            present = held.enter_context(path.open("rb"))
            held.enter_context(closing(_keep_writers_out(path, wait_seconds)))
            copy_into(present, draft)
            # The disk takes the copy while it is being changed, so that the last flush waits only for the changes.
            flushing = held.enter_context(ThreadPoolExecutor(1)).submit(atomic.flush, draft)
        else:
            _log_of(path).unlink(missing_ok=True)  # A deleted file's log would be replayed into the new one.
        try:
            with writing_with_native_code(), _writable(draft) as warehouse:
                prepare(warehouse, path)
                yield warehouse
                warehouse.execute("CHECKPOINT")
                ((free, total),) = warehouse.execute(sql("publish/free_bytes")).fetchall()
            if compact:
                _copy_tables(draft, fresh)
            elif free > max(MOST_FREE_BYTES, MOST_FREE_SHARE * total):
                compact = _try_to_copy_tables(draft, fresh)
        except (
            duckdb.CatalogException,
            duckdb.BinderException,
            duckdb.DependencyException,
            duckdb.FatalException,
        ) as error:
            raise damaged_warehouse(error) or UserError(
                f"Cannot publish into {path}, which is unchanged ({first_line(error)}). Check that none of "
                "premise-rank's tables was dropped or altered, or shares its name with one of yours. "
                "Then run `premise publish`, or the comparison again."
            ) from error
        if flushing:
            flushing.result()  # Linux reports a failed write only once.
        result = fresh if compact else draft
        if place != folder:
            result = Path(shutil.move(result, folder))
        atomic.flush(result)
        atomic.copy_access(path, result)
        result.replace(path)


def _writable(path: Path) -> duckdb.DuckDBPyConnection:
    """Nobody else sees the file, so it needs one checkpoint and one flush, before it takes the warehouse's place."""
    options = {"fsync_mode": "NONE", "checkpoint_threshold": "1TB", "write_buffer_row_group_count": "1"}
    return connect(path, False, storage_compatibility_version=STORAGE_VERSION, memory_limit=MEMORY_LIMIT, **options)


def _copy_tables(source: Path, target: Path) -> None:
    """Copies the tables with their views, macros, indexes and comments. Names are quoted, as ATTACH binds no value."""
    with writing_with_native_code(), _writable(target) as warehouse:
        (own_name,) = warehouse.execute("SELECT current_database()").fetchall()[0]
        warehouse.execute(f"ATTACH {_quoted(str(source), TEXT)} AS source (READ_ONLY)")
        try:
            with writing_with_native_code():
                warehouse.execute(f"COPY FROM DATABASE source TO {_quoted(own_name, NAME)}")
        except (duckdb.IOException, duckdb.OutOfMemoryException):
            raise
        except duckdb.Error as error:
            raise damaged_warehouse(error) or UserError(
                f"The warehouse cannot be written anew, and is unchanged ({first_line(error)}). DuckDB cannot copy "
                "one of your own tables, such as one that refers to itself. Move it to another file, and clean again."
            ) from error
        warehouse.execute("CHECKPOINT")


def _try_to_copy_tables(source: Path, target: Path) -> bool:
    """Saving room must not cost a night its ranking."""
    try:
        _copy_tables(source, target)
    except (UserError, StageError, OSError, duckdb.Error) as error:
        log.warning("publish: the warehouse keeps its free room, since it was not compacted: %s", first_line(error))
        return False
    return True


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def _keep_writers_out(path: Path, wait_seconds: float) -> duckdb.DuckDBPyConnection:
    """Returns a read-only connection, which locks writers out. Waits for a writer that holds the file now."""
    deadline = time.monotonic() + wait_seconds
    announced = False
    while True:
        try:
            reader = connect(path, read_only=True)
            if not _log_of(path).exists():
                return reader
            # A writer died with commits in its log, which a copy of the file alone would lose.
            reader.close()
            with connect(path) as writer:
                writer.execute("CHECKPOINT")
        except duckdb.IOException as error:
            holder = str(error).partition("Conflicting lock is held in ")[2].partition(". ")[0]
            if "lock" not in str(error).replace(str(path), "").split():
                raise UserError(
                    f"Cannot open {path} ({error}). Restore it, or move it away and run `premise publish`."
                ) from error
            if time.monotonic() >= deadline:
                raise UserError(
                    f"Cannot publish: {holder or 'another program'} holds {path} and may write to it. Close it, "
                    "or have it open the file read-only, then run `premise publish`. The scores are saved."
                ) from error
            if not announced:
                log.warning("publish: waiting up to %.0f s for %s to close the warehouse", wait_seconds, holder)
                announced = True
            time.sleep(0.5)
