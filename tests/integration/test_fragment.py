"""A plain shop page that includes the delivered fragment, in a real browser."""

import json
from pathlib import Path

import pytest

from tests.delivered_shop import change, delivered, document_in, kettle_shop
from tests.pages import MARKUP, WIDTHS, opened, tab_to

pytestmark = pytest.mark.integration

AXE = Path(__file__).parents[2] / "build" / "axe" / "node_modules" / "axe-core" / "axe.min.js"
SHOP = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Kettle</title><script type="application/ld+json">{json_ld}</script>
<main style="--premise-font: cursive; --premise-accent: rgb(1, 2, 3)"><h1>Kettle</h1>{fragment}</main>"""
ARABIC = "الغطاء يسرب الماء"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """It has markup wherever a user's text can stand."""
    shop = kettle_shop(tmp_path_factory.mktemp("fragment") / "shop")
    marked = [f"{MARKUP} {'W' * 99}"]
    change(shop, "UPDATE products SET title = $1", marked)
    change(
        shop, "UPDATE reviews SET title = $1, text = text || $1, reply = $1 WHERE review_id IN ('r0', 'r11')", marked
    )
    change(shop, "UPDATE stored_excerpts SET excerpt = $1 WHERE review_id = 'r0'", marked)
    change(shop, "UPDATE stored_excerpts SET excerpt = $1 WHERE review_id = 'r1'", [ARABIC])
    change(shop, "UPDATE stored_topics SET label = $1 WHERE topic_id = 'handle'", marked)
    change(shop, "UPDATE stored_highlights SET quote = $1", marked)
    return shop


def shop_page(shop, folder, **settings):
    delivered(shop, folder / "site", url="site", **settings)
    fragment = (folder / "site" / "products" / "kettle.html").read_text()
    assert "<script" not in fragment
    page = SHOP.format(json_ld=json.dumps(document_in(folder / "site")["json_ld"]), fragment=fragment)
    (folder / "shop.html").write_text(page)
    return folder / "shop.html"


def assert_accessible(page):
    assert AXE.exists(), "`make test-integration` installs axe-core"
    page.evaluate(f"{AXE.read_text()};0")
    assert page.evaluate("axe.run().then(found => found.violations.map(one => [one.id, one.nodes[0].html]))") == []


def shown(page):
    return page.locator("article:visible").evaluate_all("cards => cards.map(card => +card.dataset.review.slice(1))")


def style(element, name):
    return element.evaluate("(element, name) => getComputedStyle(element)[name]", name)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_shopper_uses_the_page_by_keyboard(shop, browser, tmp_path, width):
    with opened(browser, shop_page(shop, tmp_path), width, tmp_path) as page:
        assert_accessible(page)
        assert shown(page) == list(range(10))
        first = page.locator("article").first
        assert (first.inner_text().count(MARKUP), page.inner_text("main").count(MARKUP)) == (2, 4)
        assert (style(first, "fontFamily"), style(first.locator("summary").first, "color")) == (
            "cursive",
            "rgb(1, 2, 3)",
        )
        assert style(page.get_by_text(ARABIC), "direction") == "rtl"
        assert not page.locator("[data-review=r3] .pr-excerpt").is_visible()

        tab_to(page, "input")
        for expected in ([0, 20, 21, 60], [30, 31], [0, 1, 2, 4, 5, 6, 7, 8, 9, 20, 21, 30, 31, 60], [3], [66, 67, 68]):
            page.keyboard.press("ArrowRight")
            assert shown(page) == expected
            assert first.get_by_text("The lid is loose.").is_visible() == (expected == [0, 20, 21, 60])
        page.keyboard.press("ArrowRight")
        tab_to(page, ".pr-whole summary")
        page.keyboard.press("Enter")
        assert first.locator(".pr-text:visible").inner_text().endswith("W" * 99)
        tab_to(page, ".pr-highlights a")
        page.keyboard.press("Enter")
        assert shown(page) == [*range(10), 60]

        for name, count in (("More reviews", 50), ("More reviews", 9), ("How reviews are checked", 0)):
            assert page.locator("#injected").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            with page.expect_navigation():
                page.get_by_role("link", name=name).press("Enter")
            assert len(shown(page)) == count
            if width == WIDTHS[0] and count != 50:
                assert_accessible(page)


def test_translated_words_turn_the_page_right_to_left(shop, browser, tmp_path):
    words = {"heading": "آراء العملاء", "date": "{dd}/{mm}/{year}", "decimal": "٫"}
    with opened(browser, shop_page(shop, tmp_path, language="ar", words=words), WIDTHS[1], tmp_path) as page:
        side, main = (page.locator(part).bounding_box()["x"] for part in (".pr-side", ".pr-main"))
        assert (side > main, page.get_attribute("section", "lang")) == (True, "ar")
        assert (page.locator("time").first.inner_text(), page.inner_text(".pr-summary b")) == ("02/03/2024", "4٫7")
