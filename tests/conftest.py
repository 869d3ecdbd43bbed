import os
from unittest.mock import patch

import pytest
from hypothesis import settings

from benchmarks.services import AWS_VARIABLES
from pipelines.workspace.workspace import Workspace
from tests import servers
from tests.forked import ForkedCommand

DATABASE_SERVERS = ("postgresql", "mariadb")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The tests must never reach a Prefect server that the developer has configured.
for name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[name]
# As in a flow's run. Tests run side by side, and torch's threads must not spin against each other.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that runs a command, or needs the Prefect server or DETR's weights, is slow without having to say so."""
    for item in items:
        if {"premise", "prefect_server", "detr"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "work space")


@pytest.fixture(scope="session")
def tiny_encoders(tmp_path_factory):
    """The settings for small encoders that need no download."""
    from tests.tiny_encoders import write_encoders

    return write_encoders(tmp_path_factory.mktemp("encoders"))


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """The environment for commands that share one real server."""
    with servers.prefect(tmp_path_factory.mktemp("prefect")) as environment:
        yield environment


@pytest.fixture(scope="session")
def postgresql_server():
    with servers.postgresql() as database:
        yield database


@pytest.fixture(scope="session")
def mariadb_server():
    with servers.mariadb() as database:
        yield database


@pytest.fixture(params=["sqlite", *(pytest.param(name, marks=pytest.mark.integration) for name in DATABASE_SERVERS)])
def database(request, tmp_path, monkeypatch):
    """An empty database of each kind, whose password is in the environment."""
    if request.param == "sqlite":
        return servers.sqlite(tmp_path / "shop #1.db")
    for section in ("SOURCES", "EXPORT"):
        monkeypatch.setenv(f"PREMISE_{section}_PASSWORD", servers.PASSWORD)
    server = request.getfixturevalue(f"{request.param}_server")
    server.empty()
    return server


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with patch.dict(os.environ, AWS_VARIABLES), servers.seaweedfs(tmp_path_factory.mktemp("s3")) as bucket:
        yield bucket


@pytest.fixture(scope="session")
def premise():
    """Runs a command with no Prefect server, as a user does: premise("rank", workspace=folder)."""
    return ForkedCommand()
