"""Tables and queries as sources. Each test runs on SQLite, and among the integration tests on both servers."""

import logging
import random
from datetime import datetime
from decimal import Decimal

import pytest

from model.errors import StageError, UserError
from pipelines.catalogue.own_columns import own_columns
from pipelines.sources import database_copy, database_table, fields
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.workspace import Workspace
from tests import servers
from tests.files import ingested, rows_of, values, write_csv

EMAIL = "writer@example.com"
TABLE = """CREATE TABLE reviews (id BIGINT PRIMARY KEY, sku VARCHAR(20), body TEXT, stars DECIMAL(3, 1),
    created_at TIMESTAMP NULL, likes INTEGER, approved BOOLEAN, email TEXT, updated_at TIMESTAMP NULL)"""
LONG_AGO = "2024-01-01 00:00:00"


def review(number, **changes):
    row = {
        "id": number,
        "sku": f"00{number % 3}",
        "body": f"Crème 100% 🍨\n'{number}'",
        "stars": 4.5,
        "created_at": None,
    }
    return row | {"likes": number % 50 or None, "approved": True, "email": EMAIL, "updated_at": LONG_AGO} | changes


@pytest.fixture
def shop(database):
    database.run(TABLE)
    database.insert("reviews", [review(number) for number in range(12)])
    return database


def test_a_table_gives_what_its_csv_gives_and_its_products_come_along(workspace, tmp_path, shop):
    extra = [review(2**60 + 1), review(13, approved=False)]
    shop.insert("reviews", extra)
    shop.run("CREATE TABLE goods (id VARCHAR(9), name TEXT)", "INSERT INTO goods VALUES ('000', 'Pot')")
    from_file = ingested(
        workspace, write_csv(tmp_path / "r.csv", [*map(review, range(12)), *extra]), map={"posted_at": "NULL"}
    )
    catalogue = ingested(workspace, shop.url, products_table="goods", map={"posted_at": "NULL"})
    assert rows_of(catalogue) == rows_of(from_file)
    assert (catalogue.contents.rejects, rows_of(catalogue, "products")[0]["title"]) == ({"not published": 1}, "Pot")
    with pytest.raises(UserError, match=r"no table 'revues'.*--table: 'goods', 'reviews'"):
        ingested(workspace, shop.url, table="revues")


def test_a_query_is_taken_as_written_and_cannot_write(workspace, shop):
    query = "SELECT id, sku, body, '10:30 :x' AS title FROM reviews WHERE body LIKE '%''7''' -- the seventh"
    assert values(ingested(workspace, shop.url, table=query), "review_id", "title") == [("7", "10:30 :x")]
    with pytest.raises(UserError, match=r"answered.*nope"):
        ingested(workspace, shop.url, table="SELECT nope FROM reviews;")
    with pytest.raises(UserError, match="answered"):
        ingested(workspace, shop.url, table="WITH gone AS (SELECT 1) DELETE FROM reviews RETURNING *")
    assert shop.run("SELECT count(*) FROM reviews") == [(12,)]


def test_a_time_with_a_zone_is_read_as_its_instant(workspace, database):
    kind = {"postgresql": "TIMESTAMPTZ", "mysql": "TIMESTAMP", "sqlite": "TEXT"}[database.kind]
    tokyo = "2024-03-01 09:00:00" + ("+09:00" if database.kind == "sqlite" else "")
    database.run(f"CREATE TABLE r (sku TEXT, body TEXT, date {kind})", f"INSERT INTO r VALUES ('p', 'Hi', '{tokyo}')")
    assert values(ingested(workspace, database.url), "posted_at") == [(datetime(2024, 3, 1),)]


def test_a_night_fetches_only_what_changed_and_equals_a_whole_read(workspace, tmp_path, shop, caplog):
    chance = random.Random(15)
    caplog.set_level(logging.INFO)
    first = ingested(workspace, shop.url, changed_at="updated_at")
    assert ingested(workspace, shop.url, changed_at="updated_at").id == first.id
    for night in range(1, 4):
        edited, voted, hidden, deleted = chance.sample([number for (number,) in shop.run("SELECT id FROM reviews")], 4)
        shop.insert("reviews", [review(100 + night)])
        shop.run(
            # A slow transaction commits a change time that is older than the last night.
            f"UPDATE reviews SET body = 'Edited {night}', updated_at = '2023-01-0{night} 00:00:00' WHERE id = {edited}",
            f"UPDATE reviews SET likes = {900 + night} WHERE id = {voted}",
            f"UPDATE reviews SET approved = NOT approved WHERE id = {hidden}",
            f"DELETE FROM reviews WHERE id = {deleted}",
        )
        caplog.clear()
        catalogue = ingested(workspace, shop.url, changed_at="updated_at")
        assert "fetching 4 new or changed rows of the 12" in caplog.text
        whole = ingested(Workspace(tmp_path / "whole"), shop.url)
        assert rows_of(catalogue) == rows_of(whole)
        assert catalogue.folder.read("rejects.parquet") == whole.folder.read("rejects.parquet")
    (copy,) = workspace.copies.iterdir()
    stored = str([batch.to_pylist() for batch in database_copy.Copy(copy, None).batches()])
    assert "Edited 3" in stored
    assert EMAIL not in stored
    assert f"'review_id': '{edited}'" in stored
    assert f"'review_id': '{deleted}'" not in stored
    ingested(workspace, shop.url)
    assert not list(workspace.copies.iterdir())


def test_changes_that_the_change_time_cannot_show_are_found(workspace, shop, monkeypatch):
    def texts(**options):
        return {text for (text,) in values(ingested(workspace, shop.url, changed_at="updated_at", **options), "text")}

    shop.run(f"UPDATE reviews SET updated_at = '{datetime.now():%Y-%m-%d %H:%M:%S}' WHERE id = 1")
    texts()
    shop.run("UPDATE reviews SET body = 'Same second' WHERE id = 1", "UPDATE reviews SET body = 'Silent' WHERE id = 2")
    assert texts() & {"Same second", "Silent"} == {"Same second"}
    monkeypatch.setattr(database_copy, "DAYS_BETWEEN_WHOLE_READS", 0)
    assert "Silent" in texts()


def test_what_a_filter_or_an_expression_uses_is_watched_too(workspace, database):
    def night():
        options = {"where": "gone IS NULL", "map": {"votes": """coalesce("meta.helpful", '0')"""}}
        return values(ingested(workspace, database.url, changed_at="changed", **options), "review_id", "votes")

    database.run(
        "CREATE TABLE r (id INTEGER PRIMARY KEY, sku TEXT, body TEXT, gone INTEGER, meta JSON, changed DATE)",
        """INSERT INTO r VALUES (1, 'p', 'One', NULL, '{"helpful": 3}', '2024-01-01')""",
        "INSERT INTO r VALUES (2, 'p', 'Two', NULL, NULL, NULL)",
    )
    (notes := workspace.copies / "notes.parquet").parent.mkdir(parents=True)
    notes.touch()
    assert night() == [("1", 3), ("2", 0)]
    database.run("UPDATE r SET gone = 1 WHERE id = 2", "INSERT INTO r VALUES (3, 'p', 'Three', NULL, NULL, NULL)")
    assert night() == [("1", 3), ("3", 0)]
    assert notes.exists()


def test_a_table_that_loses_its_moderation_stops_the_night(workspace, shop):
    recognised = ingested(workspace, shop.url).contents.review_files[0].recognised
    shop.run("ALTER TABLE reviews RENAME COLUMN approved TO checked")
    with pytest.raises(UserError, match="unpublished reviews would be shown"):
        ingested(workspace, shop.url, recognised=recognised, rules=2)


def test_a_new_column_that_would_move_the_ids_counts_once_the_table_is_named_afresh(workspace, shop):
    options = {"changed_at": "updated_at", "rules": 2}
    shop.run("ALTER TABLE reviews RENAME COLUMN id TO row_key")
    first = ingested(workspace, shop.url, **options)
    shop.run("ALTER TABLE reviews ADD COLUMN title TEXT", "UPDATE reviews SET title = 'New'")
    later = ingested(workspace, shop.url, recognised=first.contents.review_files[0].recognised, **options)
    assert rows_of(later) == rows_of(first)
    assert set(values(ingested(workspace, shop.url, **options), "title")) == {("New",)}


def test_binary_ids_and_odd_values_become_text():
    uuid = "4f3c2b1a5d6e4a7bc2a1336455667778"  # Its bytes happen to be UTF-8.
    cells = [bytes.fromhex(uuid), "très bien".encode(), b"\1", Decimal("0E-10"), Decimal("1.00E-8"), {"a": "\ud83d"}]
    assert database_table._as_text(cells).to_pylist() == [uuid, "très bien", "1", "0", "0.0000000100", '{"a": "?"}']


def test_a_damaged_copy_is_made_again(workspace, shop):
    expected = rows_of(ingested(workspace, shop.url, changed_at="updated_at"))
    (copy,) = workspace.copies.iterdir()
    content = copy.read_bytes()
    assert b"100%" in content
    copy.write_bytes(content.replace(b"100%", b"999%"))
    assert rows_of(ingested(workspace, shop.url, changed_at="updated_at", buckets=3)) == expected


def test_reviews_and_products_come_from_one_snapshot(workspace, shop, monkeypatch):
    if shop.kind == "sqlite":
        shop.run("PRAGMA journal_mode = WAL")
    shop.run("CREATE TABLE products (id VARCHAR(9), name TEXT)", "INSERT INTO products VALUES ('000', 'Before')")
    batch = fields.FieldReader.batch

    def while_the_shop_writes(reader, rows):
        shop.run("UPDATE products SET name = 'After'", "DELETE FROM reviews")
        return batch(reader, rows)

    monkeypatch.setattr(database_table, "BATCH_ROWS", 5)
    monkeypatch.setattr(fields.FieldReader, "batch", while_the_shop_writes)
    catalogue = ingested(workspace, shop.url, products=shop.url)
    assert (catalogue.size, rows_of(catalogue, "products")[0]["title"]) == (12, "Before")


def test_the_shops_own_columns_are_read_on_demand(workspace, shop):
    settings = SourceSettings(reviews=[shop.url])
    rows = own_columns(workspace, settings, ["Email", "stars"], None).to_pylist()
    assert {"product_id": "001", "review_id": "7", "cells": [EMAIL, "4.5"]} in rows
    with pytest.raises(UserError, match=r"--keep names 'nope'.*'email'"):
        own_columns(workspace, settings, ["nope"], None)


def test_a_sqlite_file_is_known_by_its_content(workspace, tmp_path):
    shop = servers.sqlite(tmp_path / "shop.db")
    shop.run("CREATE TABLE r (sku, body, likes)", "INSERT INTO r VALUES (7, 'Hi', '3'), ('x', 2.5, 4.0)")
    assert values(ingested(workspace, tmp_path / "shop.db"), "product_id", "text", "votes") == [
        ("7", "Hi", 3),
        ("x", "2.5", 4),
    ]
    with pytest.raises(UserError, match="no SQLite file"):
        ingested(workspace, f"sqlite:///{tmp_path}/missing.db")
    assert not (tmp_path / "missing.db").exists()


@pytest.mark.integration
@pytest.mark.parametrize("database", ["postgresql", "mariadb"], indirect=True)
def test_a_wrong_password_and_a_lost_connection_are_told_apart_and_lose_nothing(workspace, shop, monkeypatch):
    first = ingested(workspace, shop.url, changed_at="updated_at")
    shop.insert("reviews", [review(99)])
    column_names = database_table.DatabaseTable.column_names
    with monkeypatch.context() as patch:
        patch.setattr(
            database_table.DatabaseTable, "column_names", lambda table: shop.cut_connections() or column_names(table)
        )
        with pytest.raises(StageError, match=r"was lost.*Running again is safe"):
            ingested(workspace, shop.url, changed_at="updated_at")
    with monkeypatch.context() as patch:
        patch.setenv("PREMISE_SOURCES_PASSWORD", "not-this-one")
        with pytest.raises(UserError, match=r"refused the login.*PREMISE_SOURCES_PASSWORD") as refusal:
            ingested(workspace, shop.url, changed_at="updated_at")
    assert "not-this-one" not in str(refusal.value)
    assert first.is_whole
    assert ingested(workspace, shop.url, changed_at="updated_at").size == 13
