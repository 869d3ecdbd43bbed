"""Who may deliver to a destination, and what a delivery leaves there."""

import hashlib
import json
import shutil
import threading
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote
from uuid import uuid4

import duckdb
import httpx
import pyarrow.parquet as pq
import pytest

from model.errors import UserError
from pipelines.delivery import pages
from pipelines.warehouse.rebuilding import rebuild
from pipelines.workspace.workspace import Workspace
from tests.delivered_shop import delivered, document_in, published

GERMAN, FRENCH = ["DE-1", "DE 2"], ["FR-1"]
ANOTHER = "another workspace.*--take-over"


def ranked(folder, products, as_of="2025-01-01", photos=""):
    rows = [{"product_id": name, "review_id": 1, "text": f"On {name}", "photos": photos} for name in products]
    return published(folder, rows, as_of)


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shops")
    for name, products in {"de": GERMAN, "at": GERMAN, "fr": FRENCH}.items():
        ranked(folder / name, products)
    return folder


@pytest.fixture
def de(shops, tmp_path):
    return Workspace(shutil.copytree(shops / "de", tmp_path / "de"))


@pytest.fixture
def at(shops, tmp_path):
    return Workspace(shutil.copytree(shops / "at", tmp_path / "at"))


@pytest.fixture
def fr(shops, tmp_path):
    return Workspace(shutil.copytree(shops / "fr", tmp_path / "fr"))


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def check_one_owner(to, first, *others):
    assert delivered(first, to) == (2, 2, 0)
    for other in others:
        with pytest.raises(UserError, match=ANOTHER):
            delivered(other, to)
    assert delivered(first, to) == (2, 0, 0)
    assert delivered(others[-1], to, take_over=True)[:2] == (1, 1)
    assert delivered(others[-1], to) == (1, 0, 0)
    with pytest.raises(UserError, match=ANOTHER):
        delivered(first, to)


def test_a_table_has_one_workspace(database, de, at, fr):
    check_one_owner(database.url, de, at, fr)
    assert database.run("SELECT product_id FROM premise_reviews") == [("FR-1",)]


def test_a_folder_has_one_workspace(site, de, at, fr):
    check_one_owner(site, de, at, fr)
    assert names_in(site / "products") == ["FR-1.html", "FR-1.json"]
    assert str(site.parent) not in (site / "premise-delivery.json").read_text()


def test_pages_are_read_a_few_at_a_time_and_each_is_delivered(site, tmp_path, monkeypatch):
    lots, read_lot = [], pages._read_lot
    monkeypatch.setattr(pages, "REVIEWS_AT_ONCE", 2)
    monkeypatch.setattr(pages, "_read_lot", lambda warehouse, lot: lots.append(sorted(lot)) or read_lot(warehouse, lot))
    assert delivered(ranked(tmp_path / "shop", "abcde"), site) == (5, 5, 0)
    assert lots == [["a", "b"], ["c", "d"], ["e"]]
    texts = [document_in(site, f"products/{name}.json")["reviews"][0]["text"] for name in "abcde"]
    assert texts == [f"On {name}" for name in "abcde"]


@pytest.mark.parametrize("name", ["top.csv", "top.jsonl", "top.parquet"])
def test_a_file_is_refused_to_a_workspace_with_other_products(site, name, de, fr):
    check_one_owner(site / name, de, fr)
    assert names_in(site) == [name]


def test_a_table_without_an_owner_goes_to_the_workspace_that_has_its_products(database, de, at, fr):
    delivered(de, database.url)
    database.run(f"UPDATE premise_reviews SET page_hash = '{'0' * 32}'")
    with pytest.raises(UserError, match="lacks 2 of the 2 products"):
        delivered(fr, database.url)
    assert delivered(de, database.url) == (2, 2, 0)
    with pytest.raises(UserError, match=ANOTHER):
        delivered(at, database.url)


def test_a_folder_without_an_owner_goes_to_the_workspace_that_had_its_products(site, de, fr):
    delivered(de, site)
    listing = site / "premise-delivery.json"
    listing.write_text(json.dumps({"format": 1, "files": json.loads(listing.read_text())["files"]}))
    shutil.rmtree(de.notes)
    with pytest.raises(UserError, match="lacks 2 of the 2 products"):
        delivered(fr, site)
    assert delivered(ranked(de.root, ["renamed"], "2025-01-02"), site) == (1, 1, 2)


def test_a_workspace_stays_the_owner_when_it_is_cleaned_moved_restored_or_loses_its_warehouse(site, de, tmp_path):
    delivered(de, site)
    rebuild(de, 0, drop_backfills=False)
    moved = Workspace(de.root.rename(tmp_path / "moved"))
    assert delivered(moved, site) == (2, 0, 0)
    restored = Workspace(tmp_path / "restored")
    restored.root.mkdir()
    shutil.copy(moved.warehouse, restored.warehouse)
    assert delivered(restored, site) == (2, 0, 0)
    restored.warehouse.unlink()
    assert delivered(ranked(restored.root, GERMAN), site) == (2, 0, 0)


def test_a_copy_is_another_workspace(site, de, tmp_path):
    delivered(de, site)
    copy = Workspace(shutil.copytree(de.root, tmp_path / "copy"))
    with pytest.raises(UserError, match="of which this one is a copy"):
        delivered(copy, site)
    delivered(copy, site, take_over=True)
    with pytest.raises(UserError, match="a copy of this one has delivered"):
        delivered(de, site)
    shutil.rmtree(de.notes)
    with pytest.raises(UserError, match="lacks 2 of the 2 products"):
        delivered(ranked(de.root, FRENCH, "2025-01-02"), site)


@pytest.mark.integration
@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_our_table_is_known_under_the_sql_mode_ansi(database, de):
    to = f"{database.url}?sql_mode=ANSI"
    assert [delivered(de, to), delivered(de, to)] == [(2, 2, 0), (2, 0, 0)]
    database.run("ALTER TABLE premise_reviews COMMENT 'Theirs'")
    with pytest.raises(UserError, match="did not make"):
        delivered(de, to)


def test_no_destination_keeps_a_date_that_was_replaced(database, site, de):
    for as_of in ("2962-01-01", "2025-01-02"):
        ranked(de.root, ["new"], as_of)
        delivered(de, database.url)
        delivered(de, site)
    assert [str(day) for (day,) in database.run("SELECT as_of FROM premise_reviews")] == ["2025-01-02"]
    assert pq.read_table(site / "pages.parquet")["as_of"].to_pylist() == [date(2025, 1, 2)]


def test_the_next_delivery_removes_the_drafts_of_a_killed_one_and_nothing_else(site, de):
    names = ["products/.gone.json", "pages/.gone.2.html", "photos/.0.jpg", ".notice.html"]
    names += [".pages.parquet", ".premise-delivery.json", ".top[1].csv", ".theirs.csv"]
    for to in (site, site / "top[1].csv"):
        delivered(de, to)
    for name in names:
        (site / name).parent.mkdir(exist_ok=True)
        (site / f"{name}.{uuid4().hex}").write_text("Erased")
    for to in (site, site / "top[1].csv"):
        assert delivered(de, to) == (2, 0, 0)
    assert [file.stem for file in site.rglob(".*")] == [".theirs.csv"]


def test_photos_are_delivered_without_the_servers_paths(site, tmp_path):
    photos = ["photos/a.jpg", "../b.jpg", "/no-folder-here/c.jpg", "/etc/d.jpg", "//localhost/e.jpg"]
    delivered(ranked(tmp_path / "shop", ["A"], photos="|".join(photos)), site)
    photos[3] = "d.jpg"
    assert json.loads((site / "products" / "A.json").read_text())["reviews"][0]["photos"] == photos[4:]
    assert pq.read_table(site / "pages.parquet")["photos"].to_pylist() == [photos]


def test_a_storefront_finds_every_document_on_the_web_as_the_docs_say(site, tmp_path):
    def document_of(product_id):
        for name in (quote(product_id, safe=""), hashlib.sha256(product_id.encode()).hexdigest()):
            answer = httpx.get(f"http://127.0.0.1:{server.server_port}/products/{quote(name)}.json", trust_env=False)
            if answer.is_success and answer.json()["product_id"] == product_id:
                return answer.json()

    products = ["ab", "é/1", "50%", "x" * 201]
    delivered(ranked(tmp_path / "shop", products), site)
    products += ["AB", "Ab", "C", "c"]
    delivered(ranked(tmp_path / "shop", products), site)
    names = names_in(site / "products")
    assert len({name.lower() for name in names}) == 2 * len(products)
    assert {"ab.json", "C.json", "%C3%A9%2F1.json", "50%25.json"} < set(names)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            assert [document_of(name)["reviews"][0]["text"] for name in products] == [f"On {n}" for n in products]
        finally:
            server.shutdown()


def test_names_that_a_disk_already_tells_apart_stay(site, de):
    with duckdb.connect(de.warehouse) as warehouse:
        for table in ("products", "reviews", "stored_ranks"):
            warehouse.execute(f"UPDATE {table} SET product_id = 'de-1' WHERE product_id = 'DE 2'")
    delivered(de, site)
    listing, hashed = site / "premise-delivery.json", hashlib.sha256(b"de-1").hexdigest()
    listing.write_text(listing.read_text().replace(hashed, "de-1"))
    for file in (site / "products").glob(f"{hashed}.*"):
        file.rename(file.with_stem("de-1"))
    assert delivered(de, site) == (2, 0, 0)
    assert names_in(site / "products") == ["DE-1.html", "DE-1.json", "de-1.html", "de-1.json"]


@pytest.mark.integration
def test_a_folder_and_a_file_in_s3_have_one_workspace(s3, de, at, fr):
    check_one_owner(s3.url("site"), de, at, fr)
    check_one_owner(s3.url("top.csv"), de, fr)
