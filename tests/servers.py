"""Real PostgreSQL, PgBouncer, MariaDB, S3 and Prefect servers on loopback, for a synthetic shop."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import sqlalchemy as sa
from pyarrow import fs

from benchmarks import services
from benchmarks.services import free_port
from flows.runtime.server import NO_TELEMETRY
from pipelines.engine.process_group import process_group, python_module
from tests.processes import descendants, eventually, listening_addresses

PASSWORD = "p@ss:w/ört%41"


@dataclass(frozen=True)
class ShopDatabase:
    """`url` is what a user would give. The tests themselves go through `engine`."""

    kind: str
    url: str
    engine: sa.Engine

    def run(self, *statements):
        with self.engine.begin() as connection:
            for statement in statements:
                result = connection.execute(sa.text(statement))
            return [tuple(row) for row in result] if result.returns_rows else None

    def insert(self, table, rows):
        with self.engine.begin() as connection:
            connection.execute(sa.table(table, *map(sa.column, rows[0])).insert(), rows)

    def empty(self):
        tables = sa.MetaData()
        tables.reflect(self.engine)
        tables.drop_all(self.engine)

    def cut_connections(self):
        """Ends the other connections to the shop's database, as a restart or a failover does."""
        if self.kind == "postgresql":
            self.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'premise-rank'")
            return
        for (number,) in self.run("SELECT id FROM information_schema.processlist WHERE id <> connection_id()"):
            with suppress(sa.exc.OperationalError):
                self.run(f"KILL {number}")


def sqlite(path):
    return ShopDatabase("sqlite", f"sqlite:///{path}", sa.create_engine(f"sqlite:///{path}", poolclass=sa.NullPool))


def _program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    assert found, f"{name} is not installed. `.ci/run` shows how to install it."
    return found


@contextmanager
def _home():
    """Yields a folder, and the prefix of a command that may use it. No server runs as root."""
    with tempfile.TemporaryDirectory(prefix="premise-server-") as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        yield Path(folder), ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] * (os.geteuid() == 0)


@contextmanager
def _serving(command, log, is_ready):
    def has_started():
        assert server.poll() is None, log.read_text()
        with suppress(sa.exc.OperationalError, OSError):
            return is_ready()

    with log.open("wb") as output, process_group(list(map(str, command)), {}, output) as server:
        eventually(has_started)
        assert listening_addresses(descendants(server.pid)) == {"127.0.0.1"}
        yield


@contextmanager
def postgresql():
    initdb = Path(_program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))))
    port = free_port()
    url = sa.URL.create("postgresql+psycopg", "shop", PASSWORD, "127.0.0.1", port, "postgres")
    database = ShopDatabase(
        "postgresql", f"postgresql://shop@127.0.0.1:{port}/postgres", sa.create_engine(url, poolclass=sa.NullPool)
    )
    with _home() as (home, unprivileged):
        (home / "password").write_text(PASSWORD)
        options = ["-U", "shop", "-A", "scram-sha-256", f"--pwfile={home}/password", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run([*unprivileged, initdb, home / "data", *options], check=True, cwd=home, stdout=subprocess.PIPE)
        options = ["-h", "127.0.0.1", "-p", port, "-k", home, "-F", "--timezone=Asia/Tokyo"]
        command = [*unprivileged, initdb.with_name("postgres"), "-D", home / "data", *options]
        with _serving(command, home / "log", lambda: database.run("SELECT 1")):
            yield database


@contextmanager
def pgbouncer(behind):
    """Yields the same database through a pooler in transaction mode, whose clients all share one session."""
    port = free_port()
    engine = sa.create_engine(
        behind.engine.url.set(port=port), poolclass=sa.NullPool, connect_args={"prepare_threshold": None}
    )
    database = ShopDatabase("postgresql", f"postgresql://shop@127.0.0.1:{port}/postgres", engine)
    with _home() as (home, unprivileged):
        (home / "users").write_text(f'"shop" "{PASSWORD}"\n')
        (home / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={behind.engine.url.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir = {home}\n"
            f"auth_type = scram-sha-256\nauth_file = {home}/users\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        command = [*unprivileged, _program("pgbouncer", "/usr/sbin"), home / "pgbouncer.ini"]
        with _serving(command, home / "log", lambda: database.run("SELECT 1")):
            yield database


@contextmanager
def mariadb():
    port = free_port()
    login = {"password": PASSWORD.encode()}
    engine = sa.create_engine(f"mysql+pymysql://shop@127.0.0.1:{port}/shop", poolclass=sa.NullPool, connect_args=login)
    database = ShopDatabase("mysql", f"mysql://shop@127.0.0.1:{port}/shop", engine)
    with _home() as (home, unprivileged):
        (home / "start.sql").write_text(
            "SET NAMES utf8mb4;\nCREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON shop.* TO shop@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        options = ["--no-defaults", f"--datadir={home}/data", "--skip-name-resolve", "--innodb-log-file-size=16M"]
        install = [*unprivileged, _program("mariadb-install-db"), *options, "--skip-test-db"]
        subprocess.run(install, check=True, cwd=home, stdout=subprocess.PIPE)
        options += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={home}/socket"]
        options += [f"--init-file={home}/start.sql", "--default-time-zone=+09:00"]
        command = [*unprivileged, _program("mariadbd", "/usr/sbin"), *options]
        with _serving(command, home / "log", lambda: database.run("SELECT 1")):
            yield database


@dataclass(frozen=True)
class Bucket:
    options: str

    def url(self, key):
        return f"s3://shop/{key}?{self.options}"

    @property
    def store(self):
        return fs.FileSystem.from_uri(f"s3://shop?{self.options}")[0]

    def put(self, key, content):
        with self.store.open_output_stream(f"shop/{key}", compression=None) as file:
            return file.write(content)

    def get(self, key):
        with self.store.open_input_stream(f"shop/{key}") as file:
            return file.read()


@contextmanager
def seaweedfs(folder):
    """Yields the bucket `shop`. The AWS_VARIABLES must be set."""
    with services.seaweedfs(folder) as store:
        assert listening_addresses(descendants(store.process.pid)) == {"127.0.0.1"}
        yield Bucket(store.options)


@contextmanager
def prefect(home):
    """Yields the environment in which commands reach a real Prefect server."""
    port = free_port()
    environment = {"PREFECT_HOME": str(home), "PREFECT_API_URL": f"http://127.0.0.1:{port}/api", **NO_TELEMETRY}
    options = ["--host", "127.0.0.1", "--port", str(port), "--no-ui", "--no-services"]
    command = python_module("prefect", "server", "start", *options)
    with (home / "log").open("wb") as log, process_group(command, environment, log) as server:
        while server.poll() is None:
            try:
                httpx.get(f"{environment['PREFECT_API_URL']}/health")
                break
            except httpx.TransportError:
                time.sleep(0.3)
        assert server.poll() is None, (home / "log").read_text()
        yield environment
