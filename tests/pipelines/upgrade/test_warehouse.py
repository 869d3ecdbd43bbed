import shutil

import duckdb
import pytest

from model.errors import UserError
from pipelines.upgrade.upgrade import upgrade
from pipelines.warehouse.replacing import replacing
from pipelines.workspace.queries import sql_folder
from tests.archives import unpacked
from tests.processes import query


def changed(name, folder, statements):
    workspace = unpacked(name, folder)
    with duckdb.connect(workspace.warehouse) as warehouse:
        warehouse.execute(statements)
    return workspace


def test_a_later_migration_is_applied_once_and_keeps_the_rows(tmp_path, monkeypatch):
    workspace = unpacked("format-8", tmp_path / "workspace")
    runs = query(workspace.root, "SELECT run_id, NULL FROM runs ORDER BY ALL")
    folder = shutil.copytree(sql_folder(), tmp_path / "sql")
    (folder / "migrations" / "0999_more.sql").write_text("ALTER TABLE runs ADD COLUMN more INTEGER;")
    monkeypatch.setattr("pipelines.warehouse.migrations.sql_folder", lambda: folder)
    upgrade(workspace)
    upgrade(workspace)
    assert query(workspace.root, "SELECT run_id, more FROM runs ORDER BY ALL") == runs


def test_the_views_of_migration_8_answer_as_the_tables_did(tmp_path):
    workspace = changed("format-6", tmp_path, "CREATE VIEW mine AS FROM ranked_reviews")
    names = "ranked_reviews page_places star_mix product_metrics reasons review_flags topics review_topics highlights"

    def answers():
        return {
            name: (query(tmp_path, f"{rows} ORDER BY ALL"), query(tmp_path, types.format(rows)))
            for name in (*names.split(), "top_reviews", "mine")
            for rows in [f"SELECT COLUMNS(lambda name: name NOT IN ('incentivized', 'excerpt')) FROM {name}"]
        }

    types = "SELECT column_name, column_type FROM (DESCRIBE {})"
    before = answers()
    assert all(rows for rows, _ in before.values())
    upgrade(workspace)
    assert query(tmp_path, "SELECT count(*) > 0 FROM stored_ranks") == [(True,)]
    assert answers() == before


@pytest.mark.parametrize(
    ("addition", "message", "remedy"),
    [
        ("ALTER TABLE star_mix ADD COLUMN note VARCHAR", r"star_mix.*'note'", "ALTER TABLE star_mix DROP COLUMN note"),
        ("CREATE INDEX by_id ON ranked_reviews (review_id)", 'DROP INDEX "by_id"', 'DROP INDEX "by_id"'),
        ("CREATE TABLE stored_ranks (mine INTEGER)", r"stored_ranks.*one of yours", "DROP TABLE stored_ranks"),
    ],
)
def test_it_stops_before_it_loses_what_a_user_added(tmp_path, addition, message, remedy):
    workspace = changed("format-4", tmp_path, addition)
    before = workspace.warehouse.read_bytes(), workspace.settings.read_bytes()
    with pytest.raises(UserError, match=message):
        upgrade(workspace)
    assert (workspace.warehouse.read_bytes(), workspace.settings.read_bytes()) == before
    with duckdb.connect(workspace.warehouse) as warehouse:
        warehouse.execute(remedy)
    upgrade(workspace)
    assert query(tmp_path, "SELECT count(*) > 0 FROM stored_ranks") == [(True,)]


def test_migration_5_keeps_the_old_intervals_and_the_users_views_and_indexes(tmp_path):
    additions = "CREATE VIEW mine AS FROM metrics; CREATE INDEX by_metric ON metrics (metric)"
    workspace = changed("format-4", tmp_path, additions)
    before = query(tmp_path, "FROM mine ORDER BY ALL")
    assert before

    upgrade(workspace)
    with replacing(workspace, wait_seconds=0) as warehouse:
        assert warehouse.execute("FROM mine ORDER BY ALL").fetchall() == before
        warehouse.execute("UPDATE metrics SET ci_low = NULL, ci_high = NULL")
    assert query(tmp_path, "SELECT product_id, review_id, flag, evidence FROM review_flags") == []
    assert query(tmp_path, "SELECT index_name FROM duckdb_indexes()") == [("by_metric",)]
    bare = "SELECT column_name FROM duckdb_columns() WHERE table_name = 'metrics' AND comment IS NULL"
    assert query(tmp_path, bare) == []


@pytest.mark.parametrize("name", ["format-4", "format-9"])
def test_an_older_ranking_gets_excerpts_that_neither_swear_nor_spoil(tmp_path, name):
    expected = {
        "It boils fast.": "It boils fast.",
        "What a shit kettle.": None,
        "A fine film. Spoiler alert! The cat dies.": "A fine film. …",
        "A fine film. [spoiler]The cat dies.[/spoiler] See it twice.": "A fine film. … See it twice.",
        "It leaks. Write to ann@example.com about it. Avoid it.": "It leaks. … Avoid it.",
    }
    workspace = unpacked(name, tmp_path)
    shown = query(tmp_path, "SELECT product_id, review_id FROM top_reviews ORDER BY ALL DESC")
    with duckdb.connect(workspace.warehouse) as warehouse:
        change = "UPDATE reviews SET title = NULL, text = ? WHERE product_id = ? AND review_id = ?"
        warehouse.executemany(change, [(text, *ids) for text, ids in zip(expected, shown, strict=False)])
    upgrade(workspace)
    found = query(tmp_path, "SELECT text, excerpt FROM top_reviews ORDER BY product_id DESC, review_id DESC")
    assert (dict(found[: len(expected)]), len(found)) == (expected, len(shown))
    assert sum(excerpt is None for _, excerpt in found[len(expected) :]) < len(found) / 10


def test_nothing_is_written_into_a_warehouse_that_missed_the_upgrade(tmp_path):
    with pytest.raises(UserError, match="run again"), replacing(unpacked("format-8", tmp_path), wait_seconds=0):
        pass
