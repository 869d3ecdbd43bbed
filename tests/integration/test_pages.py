"""The pages of explain, draft, page and versus in a real browser."""

import shutil

import duckdb
import pytest

from pipelines.demo.synthetic import write_catalogue
from tests.pages import MARKUP, WIDTHS, opened, tab_to
from tests.processes import query
from tests.tiny_encoders import as_options

pytestmark = pytest.mark.integration

PICTURED = """
SELECT product_id, review_id, score FROM top_reviews JOIN photos USING (product_id, review_id) ORDER BY ALL LIMIT 1
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory, premise):
    """Ranked by PREMISE with photos."""
    folder = tmp_path_factory.mktemp("pages")
    write_catalogue(folder, products=30, reviews=12)
    options = []
    every_match = "network.top_k=2000"  # So that the photos' matches are among them.
    for setting in ("ranker=premise", "preset=tiny", "photos.detector=detr", "training.max_steps=50", every_match):
        options += ["--set", setting]
    options += ["--set", "encoders.enabled=false"]
    sources = [folder / "reviews.csv", "--products", folder / "products.csv", "--set", "sources.synthetic=true"]
    premise("rank", *sources, "--as-of", "2025-06-01", *options, workspace=folder / "workspace")
    return folder / "workspace"


def assert_folded_sums_add_up(page, score):
    assert not page.locator(".reasons").is_visible()
    tab_to(page, ".arithmetic > summary")
    page.keyboard.press("Enter")
    for table in (".reasons", ".passages"):
        values = page.locator(f"{table} .adds").evaluate_all("cells => cells.map(cell => +cell.dataset.value)")
        assert sum(values) == pytest.approx(score, abs=1e-4)
        shown = map(float, page.locator(f"{table} .adds").all_inner_texts())
        assert sum(shown) == pytest.approx(float(page.locator(f"{table} .total .number").inner_text()), abs=1e-9)


def assert_crops_are_marked_on_their_photos(page):
    numbers = page.locator(".crops b").all_inner_texts()
    assert numbers in (["1"], ["1", "2"], ["1", "2", "3"])
    assert page.locator(".crops img").count() == 2 * len(numbers)
    for whose in ("own", "other"):
        assert sorted(page.locator(f".marked.{whose} b").all_inner_texts()) == numbers
    for marked in page.locator(".marked").all():
        photo = marked.locator("img").bounding_box()
        for box in (mark.bounding_box() for mark in marked.locator("span").all()):
            for start, side in (("x", "width"), ("y", "height")):
                assert box[side] > photo[side] / 4
                assert -1 < box[start] - photo[start] < photo[side] - box[side] + 1


def test_an_explanation_opens_with_the_place_and_folds_sums_that_add_up(premise, demo, tmp_path, at_each_width):
    ((product, review, score),) = query(demo, PICTURED)
    premise("explain", product, review, "--out", tmp_path / "why.html", workspace=demo)
    for page in at_each_width(tmp_path / "why.html"):
        assert page.locator(".headline").inner_text().startswith("This review is shown at place")
        assert_crops_are_marked_on_their_photos(page)
        assert_folded_sums_add_up(page, score)
        words = " · ".join(page.locator(".pair b").all_inner_texts()).split(" · ")
        assert len(words) > 1
        assert not {".", ",", "the", "it", ""} & set(words)


def test_premise_zero_shows_what_matched(premise, demo, tiny_encoders, tmp_path, at_each_width):
    options = as_options(tiny_encoders | {"ranker": "premise-zero"})
    premise(
        "rank", demo.parent / "reviews.csv", "--products", demo.parent / "products.csv", *options, workspace=tmp_path
    )
    ((product, review, score),) = query(tmp_path, PICTURED)
    premise("explain", product, review, *options, "--out", tmp_path / "why.html", workspace=tmp_path)
    for page in at_each_width(tmp_path / "why.html"):
        assert_folded_sums_add_up(page, score)
        assert page.locator(".pair.matched").count() > 0
        assert_crops_are_marked_on_their_photos(page)


def test_photos_that_are_switched_off_get_no_credit(premise, demo, tmp_path, browser):
    ((product, review, _),) = query(demo, PICTURED)
    options = ["--set", "photos.detector=none", "--out", tmp_path / "why.html"]
    premise("explain", product, review, *options, workspace=demo)
    with opened(browser, tmp_path / "why.html", WIDTHS[0]) as page:
        assert page.locator("img").count() == 0


def test_a_draft_opens_with_advice_and_is_shown_as_it_was_written(premise, demo, tmp_path, at_each_width):
    text = f"The lid is 1 < 2 & {{{{ 7*7 }}}}. {'W' * 300}"
    premise("draft", "synthetic-000", text, "--out", tmp_path / "draft.html", workspace=demo)
    for page in at_each_width(tmp_path / "draft.html"):
        assert page.locator("p.card").inner_text() == text
        assert "A photo" in page.locator("section > :first-child").inner_text()
        tab_to(page, ".arithmetic > summary")


@pytest.fixture
def marked_up(demo, tmp_path):
    """A copy of the demo in which one product has markup wherever a user's text can stand."""
    workspace = shutil.copytree(demo, tmp_path / "workspace")
    chosen = "product_id = 'synthetic-029'"
    with duckdb.connect(workspace / "warehouse.duckdb") as warehouse:
        warehouse.execute(f"UPDATE products SET title = $1 WHERE {chosen}", [MARKUP])
        warehouse.execute(f"UPDATE reviews SET text = $1, title = $1, reply = $1 WHERE {chosen}", [f"Zébra’s {MARKUP}"])
        warehouse.execute(
            "UPDATE reviews SET text = repeat('Long synthetic-005. ', 99) WHERE product_id = 'synthetic-001'"
        )
    return workspace


def test_a_products_page_and_versus(premise, marked_up, tmp_path, at_each_width):
    ((pictured, _, _),) = query(marked_up, PICTURED)
    for product in ("synthetic-029", pictured):
        premise("page", product, "--top", 99, "--out", tmp_path / "page.html", workspace=marked_up)
        ids = query(marked_up, f"SELECT review_id FROM top_reviews WHERE product_id = '{product}' LIMIT 5")
        for page in at_each_width(tmp_path / "page.html"):
            cards = page.locator(".pr-review")
            assert [(card.get_attribute("data-review"),) for card in cards.all()[:5]] == ids
            assert cards.locator(".why").count() == cards.count()
            assert product != pictured or cards.locator("img").count() > 0

    premise("versus", "votes", "--out", tmp_path / "versus.html", workspace=marked_up)
    for page in at_each_width(tmp_path / "versus.html"):
        assert "30 products were compared" in page.locator("#verdict").inner_text()
        ours, theirs = (page.locator(side).first.bounding_box() for side in (".ours", ".theirs"))
        assert (ours["y"] == theirs["y"]) == (page.viewport_size["width"] > 1000)
        assert theirs["y"] < ours["y"] + ours["height"] + 20
        tab_to(page, ".product:not([open]) > summary")
        page.keyboard.press("Enter")
        tab_to(page, ".long > summary")
        page.keyboard.press("Enter")
        assert page.locator(".long[open] p").is_visible()
