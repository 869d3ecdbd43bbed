"""Servers as hosts set them up: behind a pooler, with a limit on connections, and without TLS."""

import pytest
import sqlalchemy as sa
import trustme

from model.errors import StageError, UserError
from pipelines.connections.databases import Database
from tests import servers
from tests.files import ingested, values

pytestmark = pytest.mark.integration


@pytest.fixture
def pooled(postgresql_server, monkeypatch):
    monkeypatch.setenv("PREMISE_SOURCES_PASSWORD", servers.PASSWORD)
    postgresql_server.empty()
    with servers.pgbouncer(postgresql_server) as database:
        yield database


def test_night_after_night_goes_through_pgbouncer_and_leaves_its_session_as_it_was(workspace, pooled):
    state = "SELECT current_setting('TimeZone'), current_setting('lock_timeout'), count(*) FROM pg_prepared_statements"
    pooled.run("CREATE TABLE reviews (id INTEGER PRIMARY KEY, sku TEXT, body TEXT, date TIMESTAMPTZ)")
    reviews = sa.table("reviews", *map(sa.column, ["id", "sku", "body", "date"]))
    for night in range(3):
        rows = [{"id": 10 * night + row, "sku": "p", "body": "Fine", "date": None} for row in range(8)]
        with Database(pooled.url, "sources").transaction(read_only=False) as connection:
            connection.execute(reviews.insert(), rows)
            connection.commit()
            assert connection.exec_driver_sql(state).all() == [("Asia/Tokyo", "0", 0)]
        pooled.run("UPDATE reviews SET date = '2024-03-01 09:00:00+09'")
        dates = values(ingested(workspace, pooled.url, changed_at="date"), "posted_at")
        assert [str(date) for (date,) in dates] == ["2024-03-01 00:00:00"] * 8 * (night + 1)
    assert pooled.run(state) == [("Asia/Tokyo", "0", 0)]


def test_pgbouncers_refusals_are_not_tried_again(pooled):
    for url, password in ((pooled.url, "wrong"), (f"{pooled.url}_absent", servers.PASSWORD)):
        with pytest.raises(UserError), Database(url, "sources", password).transaction(read_only=True):
            pass


def test_a_role_with_too_many_connections_is_tried_again(postgresql_server):
    postgresql_server.run("CREATE ROLE busy LOGIN PASSWORD 'secret' CONNECTION LIMIT 1")
    database = Database(postgresql_server.url.replace("shop@", "busy@"), "sources", "secret")
    with (
        database.transaction(read_only=True),
        pytest.raises(StageError, match=r"too many connections for role.*Running again is safe"),
        database.transaction(read_only=True),
    ):
        pass


def test_a_connection_that_asks_for_tls_is_never_made_without_it(mariadb_server, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    database = Database(f"{mariadb_server.url}?ssl_ca={tmp_path}/ca.pem", "sources", servers.PASSWORD)
    with pytest.raises((UserError, StageError), match="SSL"), database.transaction(read_only=True):
        pass
