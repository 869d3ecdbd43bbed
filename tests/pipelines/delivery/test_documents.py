"""What a folder and a database get of a page, and what they must not get."""

import html
import json
import shutil

import pytest
from PIL import Image

from flows.settings.settings import combine
from model.errors import UserError
from pipelines.delivery import to_table
from pipelines.delivery.folder_files import FolderFiles
from tests.delivered_shop import blotches, change, delivered, document_in, kettle_shop, published
from tests.pages import MARKUP

HIDE = """
INSERT INTO review_overrides (product_id, review_id, named_product_id, named_review_id, action, line)
VALUES ('kettle', $1, 'kettle', $1, 'hide', 2)
"""
TABLES = [f"premise_reviews{part}" for part in ("", "_summary", "_topics", "_highlights")]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    workspace = kettle_shop(tmp_path_factory.mktemp("kettle") / "shop")
    return workspace, shutil.copy(workspace.warehouse, workspace.root.parent)


@pytest.fixture
def shop(original):
    shutil.copy(original[1], original[0].warehouse)
    return original[0]


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def ids(reviews):
    return [int(review["review_id"][1:]) for review in reviews]


def files_in(site):
    return {str(file.relative_to(site)): file.stat().st_mtime_ns for file in site.rglob("*") if file.is_file()}


def all_bytes(site):
    return b"".join((site / name).read_bytes() for name in files_in(site))


def test_a_document_is_all_that_a_page_needs(shop, site):
    delivered(shop, site, keep=["author"])
    document = document_in(site)
    stars = {"1": 4, "2": 1, "3": 0, "4": 0, "5": 64}
    assert document["summary"] == {"reviews": 69, "mean_rating": 4.72, "stars": stars}
    assert [(topic["label"], topic["reviews"]) for topic in document["topics"]] == [("lid", 6), ("handle", 2)]
    assert (ids(document["reviews"]), ids(document["highlights"])) == (list(range(10)), [60])
    assert ids(document["more_reviews"]) == [20, 21, 30, 31, 60, 66, 67, 68]
    first = document["reviews"][0]
    assert (first["topic_ids"], first["topic_quotes"]) == (["lid"], {"lid": "The lid is loose."})
    assert 0 < len(first["excerpt"]) <= 320 < len(first["text"])
    later = [document_in(site, name)["reviews"] for name in document["later_pages"]]
    assert (later[0][10]["topic_ids"], "topic_quotes" in later[0][10]) == (["lid"], False)
    assert list(map(ids, later)) == [list(range(10, 60)), [60, 61, 62, 63, 64, 66, 67, 68, 69]]

    product = document["json_ld"]
    scale = {"bestRating": 5, "worstRating": 1}
    assert (product["@context"], product["@type"], product["name"]) == ("https://schema.org", "Product", "kettle")
    counts = {"ratingCount": 69, "reviewCount": 69}
    assert product["aggregateRating"] == {"@type": "AggregateRating", "ratingValue": 4.72} | scale | counts
    names = [review.get("author", {}).get("name") for review in product["review"]]
    assert names == ["Writer 0", None, *(f"Writer {number}" for number in (2, 4, 5, 6, 7, 8, 9))]
    assert (document["reviews"][1]["author"], b"secret@" in all_bytes(site)) == (None, False)
    assert product["review"][0].items() >= {"datePublished": "2024-03-02", "reviewBody": first["text"]}.items()
    assert product["review"][0]["reviewRating"] == {"@type": "Rating", "ratingValue": 5} | scale

    assert delivered(shop, site, later_pages=0) == (1, 1, 0)
    assert (document_in(site)["later_pages"], list((site / "pages").iterdir())) == ([], [])


def test_photos_are_small_copies_without_metadata_and_the_gallery_has_no_near_copy(shop, site):
    delivered(shop, site)
    document = document_in(site)
    photos = [review["photos"] for review in document["reviews"][:5]]
    assert (ids(document["gallery"]), list(map(len, photos))) == ([0, 2, 4], [1, 1, 1, 0, 1])
    assert len(list((site / "photos").iterdir())) == 8
    for name, size in ((photos[0][0], (1280, 960)), (photos[0][0].replace(".jpg", ".small.jpg"), (320, 240))):
        with Image.open(site / name) as copy:
            assert (copy.size, dict(copy.getexif())) == (size, {})
    assert not [word for word in (b"secret", str(shop.root).lower().encode()) if word in all_bytes(site).lower()]


def test_only_the_photos_of_the_sources_folder_are_copied_and_a_changed_one_is_followed(site, tmp_path, caplog):
    photo = tmp_path / "private" / "a.png"
    photo.parent.mkdir()
    blotches(0, (40, 30)).save(photo)
    addresses = "../private/a.png|reviews.csv|javascript://alert(1)|https://localhost/b.jpg"
    shop = published(tmp_path / "shop", [{"product_id": "kettle", "text": "Fine", "photos": addresses}])
    delivered(shop, site)
    assert document_in(site)["reviews"][0]["photos"] == ["https://localhost/b.jpg"]
    assert "export.photo_folders" in caplog.text
    copies = []
    for seed in (0, 1):
        blotches(seed, (40 + seed, 30)).save(photo)
        delivered(shop, site, photo_folders=["../private"])
        copies.append(document_in(site)["gallery"][0]["photo"])
    assert [(site / name).exists() for name in copies] == [False, True]


def test_nothing_stays_of_a_hidden_review(shop, site):
    delivered(shop, site)
    document = document_in(site)
    gone = [document["reviews"][2], *(one for one in document["more_reviews"] if ids([one]) in ([30], [31], [60]))]
    for review in gone:
        change(shop, HIDE, [review["review_id"]])
    delivered(shop, site)
    now = document_in(site)
    assert (now["summary"]["reviews"], now["highlights"], [one["label"] for one in now["topics"]]) == (65, [], ["lid"])
    assert not [review for review in gone if review["text"][:30].encode() in all_bytes(site)]
    assert not list(site.glob(gone[0]["photos"][0].replace(".jpg", "*")))


def test_markup_cannot_end_a_script_and_a_review_that_swears_or_spoils_gives_no_passage(shop, site):
    change(shop, "UPDATE products SET title = $1", [MARKUP])
    change(shop, "UPDATE reviews SET title = $1 WHERE review_id = 'r1'", [f"<!-- I <3 it {MARKUP}"])
    change(shop, "UPDATE reviews SET text = 'Spoiler alert! ' || text WHERE review_id = 'r0'")
    change(shop, "DELETE FROM stored_excerpts WHERE review_id = 'r0'")
    delivered(shop, site)
    document = document_in(site)
    assert json.dumps(document["json_ld"]).count("<") == json.dumps(document["json_ld"]).count("I <3 it") == 1
    assert (document["title"], "<" in (site / "products" / "kettle.json").read_text()) == (MARKUP, False)
    assert document["reviews"][0]["topic_quotes"] == {}
    assert (site / "products" / "kettle.html").read_text().count("Spoiler alert") == 1


def test_no_opening_stands_in_for_an_excerpt_even_if_no_review_can_be_quoted(shop, site):
    change(shop, "DELETE FROM stored_excerpts")
    delivered(shop, site)
    assert {review["excerpt"] for review in document_in(site)["reviews"]} == {None}


def test_a_shops_template_engine_finds_no_tag_in_a_fragment(shop, site):
    tags = "{{ 7 * 7 }} {% raw %} {# a #} {!! b !!} {$c} ${d} #{e}"
    change(shop, "UPDATE reviews SET title = $1 WHERE review_id = 'r0'", [tags])
    delivered(shop, site)
    fragment = (site / "products" / "kettle.html").read_text()
    assert tags in html.unescape(fragment)
    assert not [tag for tag in ("{{", "{%", "{#", "{!", "{$", "${", "#{") if tag in fragment]


def test_an_unchanged_folder_is_neither_made_nor_written_and_a_lost_file_comes_back(shop, site, monkeypatch):
    delivered(shop, site)
    before = files_in(site)
    with monkeypatch.context() as patch:
        patch.delattr(FolderFiles, "_contents")
        assert delivered(shop, site) == (1, 0, 0)
    for note in shop.notes.glob("made-*"):
        note.write_text("[")
    assert (delivered(shop, site), files_in(site)) == ((1, 0, 0), before)
    photo = next((site / "photos").iterdir())
    photo.unlink()
    change(shop, "UPDATE reviews SET title = 'New' WHERE review_id = 'r62'")
    delivered(shop, site)
    written = {name for name, _ in files_in(site).items() - before.items()}
    assert written == {f"photos/{photo.name}", "pages/kettle.3.json", "pages/kettle.3.html", "premise-delivery.json"}


def test_a_folder_of_format_1_is_upgraded_and_the_shops_own_files_stay(shop, site):
    (site / "products").mkdir(parents=True)
    (site / "photos").mkdir()
    files = {"products/kettle.json": ["0", 2], "products/gone.json": ["0", 2]}
    for name in (*files, "photos/theirs.jpg", "products/kettle.html"):
        (site / name).write_text("{}")
    (site / "premise-delivery.json").write_text(json.dumps({"format": 1, "files": files}))
    with pytest.raises(UserError, match=r"already has products/kettle\.html"):
        delivered(shop, site)
    (site / "products" / "kettle.html").unlink()
    assert [delivered(shop, site), delivered(shop, site)] == [(1, 1, 1), (1, 0, 0)]
    assert (document_in(site)["summary"]["reviews"], (site / "photos" / "theirs.jpg").exists()) == (69, True)


def test_the_notice_follows_the_settings_and_a_fragment_does_not_tell_its_arm(shop, site):
    def texts(**settings):
        delivered(shop, site, url="https://localhost/reviews/", **settings)
        return (site / "notice.html").read_text(), (site / "products" / "kettle.html").read_text()

    notice, fragment = texts()
    assert ("longer reviews first" in notice, "spam" in notice, "For a test" in notice) == (True, False, False)
    assert 'href="https://localhost/reviews/notice.html"' in fragment
    change(shop, "UPDATE runs SET ranker = 'premise-zero', control_share = 0.5, control_sort = 'newest'")
    notice, _ = texts(words={"notice_masked": "", "notice_steered": "Wir <prüfen>."})
    assert all(words in notice for words in ("spam", "with the newest first", "Wir &lt;prüfen&gt;."))
    assert "masked" not in notice
    change(shop, "DELETE FROM stored_flags WHERE review_id = 'r65'")
    _, ranked = texts()
    change(shop, "INSERT INTO product_arms SELECT as_of, run_id, 'kettle', 'control' FROM runs")
    assert (texts()[1], document_in(site)["arm"]) == (ranked, "control")


def test_a_database_gets_the_summary_topics_and_highlights_in_one_transaction(shop, database, monkeypatch):
    def rows():
        return [sorted(database.run(f"SELECT * FROM {table}"), key=str) for table in TABLES]

    assert [delivered(shop, database.url), delivered(shop, database.url)] == [(1, 1, 0), (1, 0, 0)]
    before = reviews, summary, topics, highlights = rows()
    assert (len(reviews), [row[:-1] for row in summary]) == (10, [("kettle", 69, 4.72, 4, 1, 0, 0, 64)])
    assert [row[1:5] for row in topics] == [(1, "lid", "lid", 6), (2, "handle", "handle", 2)]
    assert [row[3:7] for row in highlights] == [("lid", "con", "r60", "The lid is loose.")]
    assert "lid" in database.run("SELECT topic_ids FROM premise_reviews WHERE display_rank = 1")[0][0]

    def fail_at_the_last(connection, table, places):
        touched = replace_rows(connection, table, places)
        if table.name == TABLES[-1]:
            raise KeyboardInterrupt
        return touched

    for review_id in ("r0", "r60"):
        change(shop, HIDE, [review_id])
    replace_rows = to_table._replace_rows
    with monkeypatch.context() as patch:
        patch.setattr(to_table, "_replace_rows", fail_at_the_last)
        with pytest.raises(KeyboardInterrupt):
            delivered(shop, database.url)
    assert rows() == before
    assert (delivered(shop, database.url), rows()[1][0][1], rows()[3]) == ((1, 1, 0), 67, [])
    with pytest.raises(UserError, match="did not make"):
        delivered(shop, database.url, table=TABLES[1])


def test_a_table_of_an_earlier_release_gains_its_columns_and_the_other_tables(shop, database):
    delivered(shop, database.url)
    for table in TABLES[1:]:
        database.run(f"DROP TABLE {table}")
    for column in ("excerpt", "topic_ids"):
        database.run(f"ALTER TABLE premise_reviews DROP COLUMN {column}")
    database.run("UPDATE premise_reviews SET page_hash = 'of fewer columns'")
    assert [delivered(shop, database.url), delivered(shop, database.url)] == [(1, 1, 0), (1, 0, 0)]
    assert list(database.run("SELECT count(excerpt), count(topic_ids) FROM premise_reviews")[0]) == [10, 10]
    assert database.run("SELECT reviews FROM premise_reviews_summary")[0][0] == 69


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ({"to": ["a", "b"]}, "export.also.NAME"),
        ({"words": {"haeding": "x"}}, "there is no word 'haeding'"),
        ({"words": {"months": "Januar"}}, "twelve names"),
        ({"also": {"de": {"to": "de", "author": "nick"}}}, "add that column to keep"),
    ],
)
def test_a_mistake_in_the_settings_names_its_remedy(export, message):
    with pytest.raises(UserError, match=message):
        combine({"export": export}, {})
