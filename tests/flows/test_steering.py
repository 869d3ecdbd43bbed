"""Pins, hidden and allowed reviews, variants and languages, from the command to the export."""

import json

import pytest

from tests.files import read_csv, write_csv
from tests.invented_reviews import CHEAP_JUNK, REVIEWS, product_rows, review_rows

SCORES = "SELECT product_id, review_id, rank, score FROM ranked_reviews ORDER BY ALL"


@pytest.fixture
def shop(shop):
    rows = [row | {"rating": 1 if row["review_id"] == "r1" else 5} for row in review_rows()]
    shop.products = product_rows()
    shop.export([*rows, {"product_id": "kettle", "review_id": "advert", "text": CHEAP_JUNK["advert"], "rating": 3}])
    shop.set({"ranker": "auto", "report.nightly": True})
    return shop


def exported(shop, *options):
    """Each product's page, as the rows of the export."""
    pages = {}
    for row in map(json.loads, shop.command("export", "--format", "jsonl", "--top", 99, *options).stdout.splitlines()):
        pages.setdefault(row["product_id"], []).append(row)
    assert all(column(page, "display_rank") == list(range(1, len(page) + 1)) for page in pages.values())
    return pages


def column(page, name="review_id"):
    return [row[name] for row in page]


def shown(shop, product):
    return [review for (review,) in shop.query(f"SELECT review_id FROM top_reviews WHERE product_id = '{product}'")]


def override(shop, *rows):
    names = "action", "product_id", "review_id", "position"
    write_csv(shop.workspace.overrides, [dict(zip(names, row, strict=False)) for row in rows])


def test_a_hide_holds_at_once_and_a_pin_from_the_next_publishing_and_they_change_no_score_and_can_be_undone(shop):
    shop.night("2025-03-01")
    before, scores = exported(shop), shop.query(SCORES)
    assert all(column(before["kettle"][:5], "display_reason"))
    commands = [("pin", "kettle", "advert"), ("hide", "boots", "r1"), ("pin", "boots", "r7", "--position", 6)]
    for command in commands:
        shop.command(*command)
    assert exported(shop)["kettle"] == before["kettle"]
    assert column(exported(shop)["boots"]) == [review for review in column(before["boots"]) if review != "r1"]

    summary = shop.night("2025-03-01")
    pages = exported(shop)
    assert (pages["kettle"][0]["review_id"], pages["kettle"][0]["display_reason"]) == ("advert", "pinned")
    assert (pages["boots"][5]["review_id"], pages["boots"][5]["display_reason"]) == ("r7", "pinned")
    assert sorted(column(pages["boots"])) == ["r0", "r2", "r3", "r4", "r5", "r6", "r7"]
    assert all(column(pages[product]) == shown(shop, product) for product in pages)
    assert shop.query(SCORES) == scores
    assert "the shop has hidden it" in shop.command("explain", "boots", "r1").stdout
    assert "the shop has pinned it" in shop.command("explain", "kettle", "advert").stdout
    assert shop.query("SELECT stars, hidden, reviews FROM hidden_counts ORDER BY stars") == [
        (1, 1, 3),
        (3, 0, 1),
        (5, 0, 16),
    ]
    assert any("1 of 3 with 1 star" in note for note in summary.notes)

    for command in commands:
        shop.command(*command[:3], "--undo")
    shop.night("2025-03-01")
    assert exported(shop) == before


def test_allow_clears_a_flag_and_the_review_stands_with_others_of_its_length(shop):
    shop.export([*shop.rows[:-1], shop.rows[-1] | {"rating": 5}])
    shop.night()
    assert shown(shop, "kettle")[-1] == "advert"
    shop.command("allow", "kettle", "advert")
    shop.night()
    assert shop.query("FROM review_flags") == []
    assert "advert" in shown(shop, "kettle")[:5]


def test_a_hidden_review_leaves_the_exports_of_earlier_dates_and_backfills_too(shop):
    shop.night("2025-03-01")
    override(shop, ("hide", "kettle", "r0"), ("pin", "kettle", "r0"))
    assert any("stay hidden" in warning for warning in shop.night("2025-03-02").warnings)
    shop.command("backfill", "--from", "2024-01-03", "--to", "2024-01-03")
    for as_of in ("2024-01-03", "2025-03-01", "2025-03-02"):
        page = column(exported(shop, "--as-of", as_of)["kettle"])
        assert ("r0" in page, "r1" in page) == (False, True)
    assert REVIEWS["kettle"][0][:40] not in shop.workspace.report.read_text()


def test_an_override_that_matches_nothing_is_reported_and_a_bad_row_stops_the_night(shop):
    override(shop, ("hide", "kettle", "r0"), ("hide", "kettle", "1.23457E+16"), ("pin", "toaster", "r0"))
    summary = shop.night("2025-03-01")
    ((flag,), (warning,)) = summary.flags, summary.warnings
    assert ("line 3" in flag, "rounded" in flag, "line 4" in warning) == (True, True, True)
    assert shop.query("SELECT line FROM review_overrides WHERE review_id IS NULL ORDER BY line") == [(3,), (4,)]

    override(shop, ("hid", "kettle", "r0"))
    assert "Line 2" in shop.command("rank", status=1).stderr
    assert "r0" not in shown(shop, "kettle")


def test_the_commands_take_the_ids_of_a_csv_export_and_keep_the_shops_own_columns(shop, tmp_path):
    shop.export([*shop.rows, {"product_id": "=1+1", "review_id": "@a,b", "text": "It does the sums for me."}])
    shop.night()
    shop.command("export", "--out", tmp_path / "top.csv")
    row = read_csv(tmp_path / "top.csv")[0]
    write_csv(shop.workspace.overrides, [{"product_id": "boots", "review_id": "r0", "action": "pin", "Why": "Légal"}])
    shop.command("hide", row["product_id"], row["review_id"])
    shop.command("hide", "=1+1", "@a,b")
    assert shop.night().counts["reviews_hidden"] == 1
    assert shown(shop, "=1+1") == []
    written = shop.workspace.overrides.read_text()
    assert (len(written.splitlines()), "Légal" in written) == (3, True)

    assert "has no review 'r99'" in shop.command("pin", "boots", "r99", status=1).stderr
    assert "is not hidden" in shop.command("hide", "boots", "r0", "--undo", status=1).stderr
    assert shop.workspace.overrides.read_text() == written


@pytest.fixture
def variants(shop):
    """The red kettle has four of the reviews, of which one is also listed under the plain one. The blue has none."""
    colours = [{"product_id": f"kettle-{colour}", "title": "Kettle"} for colour in ("red", "blue")]
    shop.products = [row | {"group_id": "k" * ("kettle" in row["product_id"])} for row in [*shop.products, *colours]]
    red = [row | {"product_id": "kettle-red"} for row in shop.rows[:4]]
    shop.export([shop.rows[0], *red, *shop.rows[4:]])
    return shop


def test_variants_show_each_review_of_their_group_once_under_their_own_id(variants):
    variants.night()
    pages = exported(variants)
    for product in ("kettle", "kettle-red", "kettle-blue"):
        assert sorted(column(pages[product])) == ["advert", *(f"r{number}" for number in range(8))]
        assert all(column(pages[product][:5], "display_reason"))
        places = [
            (row["review_id"], row["display_rank"]) for row in pages[product] if row["review_product_id"] == product
        ]
        ranked = f"SELECT review_id, display_rank FROM top_reviews WHERE product_id = '{product}'"
        assert variants.query(ranked) == places
    assert set(column(pages["boots"], "review_product_id")) == {"boots"}
    assert variants.query("SELECT count(*) FROM ranked_reviews") == [(len(variants.rows),)]
    assert variants.query("SELECT DISTINCT review_id FROM review_flags") == [("advert",)]


def test_a_pin_holds_for_one_variant_and_hiding_for_all(variants):
    variants.night()
    variants.command("pin", "kettle-blue", "r7")
    variants.command("hide", "kettle-blue", "r0")
    assert variants.night().warnings == []
    pages = {product: column(page) for product, page in exported(variants).items() if "kettle" in product}
    assert [product for product, page in pages.items() if page[0] == "r7"] == ["kettle-blue"]
    assert [len(page) for page in pages.values() if "r0" not in page] == [8, 8, 8]


def test_a_language_comes_first_and_the_others_fill_in(shop):
    shop.night()
    default, german, english = (
        exported(shop, *options) for options in ([], ["--language", "de"], ["--language", "EN"])
    )
    assert column(german["kettle"], "language")[:2] == ["de", "en"]
    assert german["boots"] == default["boots"]
    assert column(english["kettle"])[-2:] == ["r6", "advert"]
    assert all(column(english["kettle"][:5], "display_reason"))

    assert "No review is in the language sv" in shop.command("export", "--language", "sv").stderr
    assert "ISO 639-1" in shop.command("export", "--language", "x'", status=1).stderr
