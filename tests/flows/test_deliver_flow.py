"""Delivery into a table, a file or a folder. Tables are in SQLite, and among the integration tests on both servers."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from flows.runtime.last_failure import last_failure
from flows.settings import settings_file
from model.errors import StageError, UserError
from model.progress import Progress
from pipelines.delivery import to_table
from pipelines.delivery.deliver import deliver
from pipelines.engine.process_group import python_module
from tests import servers
from tests.files import read_csv

COLUMNS = "product_id, review_id, display_rank, text"
PAGES = f"SELECT {COLUMNS} FROM top_reviews WHERE display_rank <= 10"
SITES = ("site", "site/de")
ODD_TEXT = "'); DROP TABLE shop; -- 100% :x %s 🍨 \\ " + "and so on, " * 90


def delivered(shop, **changes):
    settings = settings_file.load(shop.workspace, changes)
    return deliver(shop.workspace, settings.export, settings.sources)[1:]


def shown(database, columns=COLUMNS):
    return sorted(database.run(f"SELECT {columns} FROM premise_reviews"))


def publish_other_pages(shop):
    """Changes every page in the warehouse, and delivers nothing."""
    shop.change("UPDATE reviews SET text = text || ' Changed'")


def kill_in_delivery(shop, written=1):
    command = python_module("tests.flows.dying_deliverer", str(shop.root), str(written))
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.run(command, env=environment, timeout=120).returncode == -signal.SIGKILL


@contextmanager
def polling(read):
    """Yields the list of all that a storefront read while the block ran."""
    seen, done = [read()], threading.Event()

    def poll():
        while not done.wait(0.002):
            seen.append(read())

    with ThreadPoolExecutor(1) as thread:
        polled = thread.submit(poll)
        try:
            yield seen
        finally:
            done.set()
        polled.result()
    seen.append(read())


def test_a_table_follows_the_pages_and_only_changed_pages_are_written(shop, database):
    one = shop.rows[0]
    twins = [
        one | {"product_id": product_id, "text": ODD_TEXT, "nick %:": "Writer 1"} for product_id in ("é", "É", "e")
    ]
    shop.export([*shop.rows, *twins])
    shop.set({"export.to": database.url})
    assert shop.night("2025-03-01").counts["pages_delivered"] == 15
    assert shown(database) == sorted(shop.query(PAGES))
    assert ("é", one["review_id"], 1, ODD_TEXT.strip()) in shown(database)

    shop.export(
        [row for row in shop.rows if row["product_id"] != "e"] + [one | {"review_id": "new", "text": "New " * 300}]
    )
    assert "Delivered 14 pages" in " ".join(shop.night("2025-03-02").notes)
    assert shown(database) == sorted(shop.query(PAGES))
    assert {product for product, day in shown(database, "product_id, as_of") if str(day) == "2025-03-02"} == {
        one["product_id"]
    }

    database.run("DELETE FROM premise_reviews WHERE display_rank = 10 AND review_id <> 'new'")
    assert delivered(shop) == (14, 12, 0)
    assert delivered(shop) == (14, 0, 0)
    delivered(shop, **{"export.top": "all", "export.keep": ["nick %:", "text"]})
    assert len(shown(database)) == len(shop.rows)
    assert ("Writer 1", ODD_TEXT) in [row[-2:] for row in database.run("SELECT * FROM premise_reviews")]


def test_a_reader_sees_old_or_new_pages_whatever_befalls_a_delivery(shop, database, monkeypatch):
    shop.set({"export.to": database.url})
    shop.night()
    old = shown(database)
    publish_other_pages(shop)
    monkeypatch.setattr(to_table, "ROWS_AT_ONCE", 3)
    with polling(lambda: shown(database)) as seen:
        kill_in_delivery(shop)
        assert shown(database) == old
        assert delivered(shop) == (12, 12, 0)
    new = sorted(shop.query(PAGES))
    assert {tuple(pages) for pages in seen} == {tuple(old), tuple(new)}
    if database.kind == "sqlite":
        return

    publish_other_pages(shop)
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "reach", lambda *_: database.cut_connections())
        with pytest.raises(StageError, match="was lost"):
            delivered(shop)
    monkeypatch.setenv("PREMISE_EXPORT_PASSWORD", "not-this-one")
    state = shop.flow("deliver")
    assert all(words in state.message for words in ("refused the login", "PREMISE_EXPORT_PASSWORD", "premise deliver"))
    assert "not-this-one" not in state.message
    assert shown(database) == new


def test_a_table_of_the_shops_is_never_replaced_and_the_delivery_can_be_run_again_alone(shop, database):
    database.run("CREATE TABLE premise_reviews (product_id TEXT)", "INSERT INTO premise_reviews VALUES ('theirs')")
    shop.set({"export.to": database.url})
    state = shop.flow("nightly-rank")
    assert (state.name, shown(database, "*")) == ("Failed", [("theirs",)])
    assert "did not make" in last_failure(shop.workspace).why
    run_id = shop.last("run_id")
    shop.set({"export.table": "Best reviews"})
    assert shop.flow("deliver").result().counts == {"pages_delivered": 12}
    assert (last_failure(shop.workspace), shop.last("run_id")) == (None, run_id)
    assert shop.flow("publish").result().counts["pages_delivered"] == 0


def test_a_folder_gets_a_document_for_each_product_and_survives_a_kill(shop, tmp_path):
    def documents():
        return {file.name: json.loads(file.read_bytes()) for file in (site / "products").glob("[!.]*.json")}

    def written():
        return {file: file.stat().st_mtime_ns for file in site.rglob("*") if file.is_file()}

    site = tmp_path / "site"
    shop.export([*shop.rows, shop.rows[0] | {"product_id": "a/../b c", "photos": "//localhost/1.jpg"}])
    shop.set({"export.to": str(site), "export.top": 2})
    shop.night("2025-03-01")
    first = documents()
    page = first["a%2F..%2Fb%20c.json"]
    assert (page["product_id"], page["reviews"][0]["photos"], page["topics"]) == ("a/../b c", ["//localhost/1.jpg"], [])
    assert (len(first), pq.read_metadata(site / "pages.parquet").num_rows) == (13, 25)
    before = written()
    shop.night("2025-03-02")
    assert written() == before

    # The killed delivery's pages have the same sizes as those that come back after it.
    shop.change("UPDATE reviews SET text = reverse(text)")
    kill_in_delivery(shop, written=36)
    assert 0 < sum(page != first[name] for name, page in documents().items()) < 13
    (site / "products" / "theirs.json").write_text("{}")
    shop.change("UPDATE reviews SET text = reverse(text)")
    shop.export(shop.rows[:-1])
    shop.night("2025-03-03")
    assert documents() == {name: page for name, page in first.items() if "%" not in name} | {"theirs.json": {}}

    (site / "premise-delivery.json").unlink()
    with pytest.raises(UserError, match="does not list as ours"):
        delivered(shop)


def test_one_night_delivers_to_several_places_and_languages_even_if_one_fails(shop, tmp_path):
    shop.export([row | {"language": "de" if row["review_id"] == "r03" else "en", "nick": "N"} for row in shop.rows])
    shop.set({"export.to": f"sqlite:///{tmp_path}/missing/shop.db", "export.keep": ["nick"]})
    shop.set({"export.also.en.to": "site", "export.also.de.to": "site/de", "export.also.de.language": "de"})
    shop.set({"export.also.de.words.heading": "Kundenstimmen", "export.also.again.to": "./site"})
    message = shop.flow("nightly-rank").message
    assert ("missing/shop.db" in message, "Two destinations" in message) == (True, True)
    shop.set({"export.to": None, "export.also.again": None})
    product = shop.rows[0]["product_id"]
    shop.command("hide", product, "r00")
    english, german = (json.loads((shop.root / site / "products" / f"{product}.json").read_text()) for site in SITES)
    assert (german["reviews"][0]["review_id"], "nick" in english["reviews"][0]) == ("r03", False)
    assert (english["summary"]["reviews"], german["summary"]["reviews"]) == (11, 11)
    fragments = [(shop.root / site / "products" / f"{product}.html").read_text() for site in SITES]
    assert ["Kundenstimmen" in fragment for fragment in fragments] == [False, True]


def test_a_file_is_written_once_and_a_destination_among_the_sources_is_refused(shop, tmp_path):
    shop.set({"export.to": "out/top.csv", "export.top": 1})
    shop.night()
    assert len(read_csv(shop.root / "out" / "top.csv")) == 12
    assert delivered(shop) == (12, 0, 0)
    mistakes = {
        "among the sources": {"export.to": str(shop.reviews_file)},
        "would be read as reviews": {"export.to": "../files/pages", "sources.reviews": ["../files"]},
        "sqlite:///PATH": {"export.to": "shop.db"},
        "nowhere to deliver": {"export.to": None},
    }
    for message, changes in mistakes.items():
        with pytest.raises(UserError, match=message):
            delivered(shop, **changes)


@pytest.mark.parametrize(
    "arguments",
    [
        ["postgresql://shop:hunter2@127.0.0.1:1/shop"],
        ["mysql://shop:hun/ter2@hunter2@127.0.0.1:1/shop", "other.csv"],
        ["--products", "postgresql://127.0.0.1:1/shop?user=shop&password=hunter2"],
        ["--set", "export.to=postgresql://shop:hunter2@127.0.0.1:1/shop"],
        ["postgresql://shop@server:hunter2@127.0.0.1:1/shop"],
        ["--set", "export.to=postgresql:/shop:hunter2@127.0.0.1:1/shop"],
        ["host=127.0.0.1 password=hunter2"],
        ["s3://key:hunter2@shop/reviews.csv"],
    ],
)
def test_a_password_in_a_url_is_refused_before_anything_can_record_it(shop, arguments):
    before = shop.workspace.settings.read_text()
    done = shop.command("rank", *arguments, status=1)
    assert "out of the URL" in done.stderr or "without the password" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    assert shop.workspace.settings.read_text() == before


def test_the_command_line_goes_from_a_table_to_an_export_that_joins_it(shop, tmp_path):
    database = servers.sqlite(tmp_path / "shop.db")
    database.run("CREATE TABLE posts (id INTEGER PRIMARY KEY, sku, body, nickname, pics)")
    database.insert(
        "posts",
        [
            {"id": n, "sku": "p", "body": "Good " * n, "nickname": f"Writer {n}", "pics": f"//localhost/{n}.jpg"}
            for n in range(1, 13)
        ],
    )
    shop.command(
        "rank", "sqlite:///shop.db", "--table", "posts", "--products", "", "--as-of", "2025-03-01", cwd=tmp_path
    )
    done = shop.command("export", "--top", "all", "--keep", "nickname", "--format", "jsonl")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(rows) == 12
    assert all(
        [row["nickname"], *row["photos"]] == [f"Writer {row['review_id']}", f"//localhost/{row['review_id']}.jpg"]
        for row in rows
    )
    assert "is overdue" in done.stderr
    assert "will not join" not in done.stderr
    shop.set({"export.to": database.url, "sources.table": None})
    assert [shop.night().counts["pages_delivered"] for _ in range(2)] == [1, 0]
    assert "--top" in shop.command("export", "--top", 0, status=2).stderr

    ranked = shop.command("rank", "--map", "review_id=NULL")
    assert "12 of the 12 earlier review ids are gone" in ranked.stderr
    exported = shop.command("export").stderr
    assert ("will not join" in exported, "is overdue" in exported) == (True, False)
