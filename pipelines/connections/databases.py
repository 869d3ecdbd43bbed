"""Opens one transaction in PostgreSQL, MySQL or SQLite through SQLAlchemy, and puts its errors in plain words."""

import importlib.util
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from model.errors import StageError, UserError, first_line
from pipelines.connections.urls import SQLITE, database_of, password_variable

DRIVERS = {"postgresql": "psycopg", "mysql": "pymysql"}
# Each database's own tools read these, so an operator may have set them already.
USUAL_PASSWORD_VARIABLES = {"postgresql": "PGPASSWORD", "mysql": "MYSQL_PWD"}
# A server that falls silent must not hold the night for ever. Options in the URL win over these.
PATIENCE = {
    "postgresql": {
        "connect_timeout": "20",
        "keepalives_idle": "60",
        "application_name": "premise-rank",
        "client_encoding": "utf8",
    },
    "mysql": {"connect_timeout": "20", "read_timeout": "1800", "write_timeout": "600", "charset": "utf8mb4"},
}
SQLITE_WAIT_SECONDS = 60
# LOCAL, since a pooler such as PgBouncer hands the session to another client after each transaction.
OPENING = {
    "postgresql": ("SET LOCAL TIME ZONE 'UTC'", "SET LOCAL DateStyle = ISO", "SET LOCAL lock_timeout = '10min'"),
    "mysql": ("SET time_zone = '+00:00'", "SET SESSION net_write_timeout = 600"),
    "sqlite": (),
}
TO_READ = {
    "postgresql": ("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",),
    "mysql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ),
    "sqlite": ("BEGIN",),
}
TO_WRITE = {"postgresql": (), "mysql": (), "sqlite": ("BEGIN IMMEDIATE",)}
MYSQL_REFUSED_LOGIN = (1044, 1045, 1698)
MYSQL_TRANSIENT = (1040, 1053, 1203, 1205, 1213, 1226, 1317, 1927, 2003, 2006, 2013)
# Lost connections, deadlocks, too many connections, lock timeouts and shutdowns.
POSTGRESQL_TRANSIENT = ("08", "40", "53300", "55P03", "57P")
# psycopg gives no code for an error in connecting, so those are told apart by their words, PgBouncer's among them.
POSTGRESQL_BUSY = re.compile("too many|connection slots|no more connections|SYSCALL|closed unexpectedly")
POSTGRESQL_REFUSED_LOGIN = re.compile("password|authentication|role |no such user")
POSTGRESQL_REFUSAL = re.compile("does not exist|no such|pg_hba|invalid|permission|SSL|certificate")


@dataclass(frozen=True)
class Database:
    url: str  # without a password
    section: str  # of the settings that name it: sources or export
    password: str | None = field(default=None, repr=False)  # from a secret block; else the environment has it

    @property
    def kind(self) -> str:
        return database_of(self.url) or ""

    @property
    def file(self) -> Path | None:
        return Path(self.url.removeprefix(SQLITE)) if self.kind == "sqlite" else None

    @contextmanager
    def transaction(self, read_only: bool) -> Iterator[sa.Connection]:
        """A reading transaction sees one snapshot. A writing one commits unless the block raises."""
        engine = self._engine(read_only)
        try:
            with engine.connect() as connection:
                for statement in (*(TO_READ if read_only else TO_WRITE)[self.kind], *OPENING[self.kind]):
                    connection.exec_driver_sql(statement)
                yield connection
                connection.commit()
        except DBAPIError as error:
            # The driver's error is not chained: a traceback would show the rows that it quotes.
            raise self._explained(error) from None
        finally:
            engine.dispose()

    def _engine(self, read_only: bool) -> sa.Engine:
        options: dict[str, Any] = {"poolclass": sa.NullPool, "hide_parameters": True}
        if file := self.file:
            if read_only and not file.is_file():
                raise UserError(f"There is no SQLite file at {file}. An absolute path needs four slashes: sqlite:////")
            address = f"{file.as_uri()}?mode={'ro' if read_only else 'rwc'}"
            return sa.create_engine("sqlite://", creator=lambda: _sqlite(address), **options)
        driver = DRIVERS[self.kind]
        if importlib.util.find_spec(driver) is None:
            raise UserError(f'{self.url} needs a driver. In the project\'s folder, run: pip install ".[{self.kind}]"')
        try:
            url = sa.make_url(self.url.removeprefix("jdbc:"))
            url = url.set(
                f"{self.kind}+{driver}", password=self._password(), query=PATIENCE[self.kind] | dict(url.query)
            )
            engine = sa.create_engine(url, **options)
        except (ArgumentError, ValueError) as error:
            raise UserError(f"{self.url} is no valid URL. Write {self.kind}://USER@HOST:PORT/DATABASE.") from error
        sa.event.listen(engine, "do_connect", self._connect)
        return engine

    def _connect(self, dialect: sa.Dialect, _record: Any, arguments: Any, options: dict[str, Any]) -> Any:
        if self.kind == "mysql" and options.get("password"):
            options["password"] = options["password"].encode()  # PyMySQL would take it for Latin-1.
        if self.kind == "postgresql":
            options["prepare_threshold"] = None  # Behind a pooler, a prepared statement would outlive its client.
        try:
            connection = dialect.connect(*arguments, **options)
        except (TypeError, AttributeError, ValueError, OSError) as error:
            raise UserError(f"The driver cannot use an option of {self.url} ({error}). Correct or remove it.") from None
        if self.kind == "postgresql":
            from psycopg.types.string import TextLoader

            # As text they are quicker, and may be `infinity`, which Python's dates cannot.
            for name in ("timestamp", "timestamptz", "date"):
                connection.adapters.register_loader(name, TextLoader)
        return connection

    def _password(self) -> str | None:
        variables = (password_variable(self.section), USUAL_PASSWORD_VARIABLES[self.kind])
        return self.password or next(filter(None, map(os.environ.get, variables)), None)

    def _explained(self, error: DBAPIError) -> UserError | StageError:
        cause: Any = error.orig
        said = str(cause.args[-1]) if self.kind == "mysql" and cause.args else first_line(cause)
        said = said.rstrip(".")
        if self.kind == "postgresql":
            may_be_refused = cause.sqlstate is None and not POSTGRESQL_BUSY.search(said)
            is_login = may_be_refused and bool(POSTGRESQL_REFUSED_LOGIN.search(said))
            is_refusal = may_be_refused and bool(POSTGRESQL_REFUSAL.search(said))
            is_lost = cause.sqlstate is None and isinstance(error, sa.exc.OperationalError) and not is_refusal
            is_transient = is_lost or str(cause.sqlstate).startswith(POSTGRESQL_TRANSIENT)
        elif self.kind == "mysql":
            is_login = bool(cause.args) and cause.args[0] in MYSQL_REFUSED_LOGIN
            is_transient = bool(cause.args) and cause.args[0] in MYSQL_TRANSIENT
        else:
            is_login = False
            is_transient = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
        if is_login:
            return UserError(
                f"{self.url} refused the login ({said}). Check the user, and the password in "
                f"{password_variable(self.section)}, {USUAL_PASSWORD_VARIABLES[self.kind]} or the secret block that "
                f"{self.section}.password_block names."
            )
        if is_transient or error.connection_invalidated:
            return StageError(
                f"The connection to {self.url} failed or was lost, or a lock was held too long ({said}). "
                "Check that the database is up and can be reached. Running again is safe."
            )
        setting = "--table" if self.section == "sources" else "export.table"
        return UserError(f"{self.url} answered: {said}. Check the URL, {setting} and the user's rights.")


def _sqlite(address: str) -> sqlite3.Connection:
    # Without an isolation level, Python leaves transactions to us. Its own do not cover SELECT or CREATE.
    connection = sqlite3.connect(address, uri=True, timeout=SQLITE_WAIT_SECONDS, isolation_level=None)
    # SQLite stores any bytes as text, and one bad name must not stop the night.
    connection.text_factory = lambda value: value.decode(errors="replace")
    return connection
