"""The report in a real browser, after a second night."""

import os
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from pipelines.demo.synthetic import write_catalogue
from tests.files import read_csv, write_csv
from tests.invented_reviews import CHEAP_JUNK
from tests.pages import MARKUP, WIDTHS, opened, tab_to
from tests.planted_findings import plant_alerts, plant_topics, store
from tests.processes import BIN, query

pytestmark = pytest.mark.integration

PRODUCT = "synthetic-003"
ODD_ID = "-it's  $HOME; \"<b id=injected>"
LONG = (
    "I have used it every morning since March, and measured the lid against the listing before writing this. "
    "The handle came loose once, but two turns of a screwdriver fixed it for good. Compared with my old one, the "
    "base feels sturdier, and the cord reaches across our whole counter. Be careful with the gauge, which scratches "
    "easily under a scouring pad. The filter lifts out in one piece, so cleaning takes a minute at the most. "
    "It is quieter than the one at my office, though the switch clicks loudly enough to wake a cat. "
    "After all that, my last word is marmalade."
)


@pytest.fixture(scope="module")
def second_night(tmp_path_factory, premise):
    """Overnight, one product gains a good review and an advert, and loses the review that led its page."""
    folder = tmp_path_factory.mktemp("report")
    write_catalogue(folder, products=12, reviews=12)
    reviews, products, workspace = folder / "reviews.csv", folder / "products.csv", folder / "the shop's workspace"
    rows = [*read_csv(reviews), {"product_id": "synthetic-001", "review_id": "old", "text": CHEAP_JUNK["gibberish"]}]
    rows.append({"product_id": "synthetic-001", "review_id": "naming", "text": "It beats my synthetic-005."})
    write_csv(reviews, rows)
    write_csv(products, [*read_csv(products), {"product_id": "unreviewed", "title": "Teapot"}])
    workspace.mkdir()
    (workspace / "premise.toml").write_text('ranker = "premise-zero"\nencoders.enabled = false\n')
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    premise("rank", reviews, "--products", products, "--as-of", yesterday, workspace=workspace)

    ((leader,),) = query(workspace, f"SELECT review_id FROM top_reviews WHERE product_id = '{PRODUCT}' LIMIT 1")
    new = {"product_id": PRODUCT, "rating": 4, "posted_at": yesterday}
    rows = [row for row in rows if (row["product_id"], row["review_id"]) != (PRODUCT, leader)]
    rows.append(new | {"review_id": "long", "text": LONG, "votes": 90})
    rows.append(new | {"review_id": ODD_ID, "text": CHEAP_JUNK["advert"]})
    write_csv(reviews, rows)
    premise("rank", workspace=workspace)

    # Ingest takes markup out of texts, so it is planted where the report reads them.
    store(workspace, "UPDATE products SET title = $1 WHERE product_id = $2", MARKUP, PRODUCT)
    store(workspace, "UPDATE reviews SET title = $1 WHERE product_id = $2", f"Zébra’s {MARKUP}", PRODUCT)
    store(workspace, "UPDATE stored_flags SET evidence = evidence || $1", MARKUP)
    plant_alerts(
        workspace,
        ("synthetic-000", "rising", MARKUP, "r00", "W" * 200, True),
        (PRODUCT, "safety", "fire", "long", MARKUP, True),
        ("synthetic-001", "safety", "injury", "r00", "It cut my thumb.", False),
    )
    plant_topics(workspace, (PRODUCT, "lid", MARKUP, 4, MARKUP))
    premise("report", workspace=workspace)
    return workspace


def test_the_morning_has_the_alerts_the_new_flag_and_the_changed_page(second_night, at_each_width):
    for page in at_each_width(second_night / "report.html"):
        assert page.locator("h2").first.inner_text() == "This morning"
        expect(page.locator("#to-do")).to_be_in_viewport()
        assert "2 new alerts, 1 newly flagged review and 1 changed page." in page.locator("#to-do").inner_text()
        assert page.locator(".alert:visible b").all_inner_texts() == ["Safety: fire", f"Rising complaint: {MARKUP}"]
        tab_to(page, "#standing summary")
        page.keyboard.press("Enter")
        expect(page.locator("#standing .alert")).to_contain_text("It cut my thumb.", use_inner_text=True)

        flagged = page.locator("#flags .card").inner_text()
        assert all(words in flagged for words in (CHEAP_JUNK["advert"], "Flagged as advert. It points to", MARKUP))
        page.click(".changed summary")
        expect(page.locator(".came", has_text="review long")).to_be_visible()
        expect(page.locator(".went", has_text="no longer in the sources")).to_be_visible()
        assert page.locator("#dislikes .dislike b").inner_text() == MARKUP

        page.locator("#alerts a").first.click()
        expect(page.locator("#found .alert")).to_be_in_viewport()
        assert MARKUP in page.locator("#found .alert").inner_text()
        advert = page.locator("#found .flagged", has_text="Flagged as advert")
        assert advert.locator(".command").inner_text() == page.locator("#flags .card .command").inner_text()

        card = page.locator("#found .card", has_text="review long")
        assert re.search(r"\d{4}-\d\d-\d\d", card.inner_text())
        assert LONG.startswith(card.locator(".beginning").inner_text().replace("…", " "))
        assert "marmalade" not in card.inner_text()
        card.locator("summary").click()
        assert LONG in card.inner_text()


def test_the_report_is_searched_and_a_search_and_a_product_have_links_of_their_own(second_night, at_each_width):
    def found(words):
        page.fill("#search", words)
        return page.locator("#tally").inner_text(), page.locator("#found > * > summary").all_inner_texts()

    def assert_on_the_reviews_of(product):
        expect(page.locator("#found > * > summary")).to_have_text([re.compile(product)])
        expect(page.locator("#found .card, #found .alert").first).to_be_in_viewport()

    ((pictured, review),) = query(second_night, "SELECT product_id, review_id FROM photos WHERE review_id > '' LIMIT 1")
    for page in at_each_width(second_night / "report.html"):
        assert page.locator("polyline").count() > 0
        assert ["synthetic-005" in title for title in found("SYNTHETIC-005")[1]] == [True, False]
        assert "with no review in this file: Teapot (unreviewed)" in found("teapot")[0]
        found(pictured)
        assert page.locator("#found .card", has_text=f"review {review}").locator("img").count() == 1

        words = '"zebra\'s" marmalade 7*7 src=x'
        assert found(words)[0] == "1 product"
        page.reload()
        assert page.input_value("#search") == words
        assert_on_the_reviews_of(PRODUCT)
        assert page.locator("#found .card > b").inner_text() == f"Zébra’s {MARKUP}"

        links = page.locator("#worst ~ .scroll a")
        first, second = page.locator("#worst ~ .scroll td:nth-child(2)").all_inner_texts()[:2]
        links.first.press("Enter")
        assert_on_the_reviews_of(first)
        links.nth(1).click()
        assert_on_the_reviews_of(second)
        page.reload()
        assert_on_the_reviews_of(second)
        page.go_back()
        assert_on_the_reviews_of(first)
        page.go_back()
        expect(page.locator("#search")).to_have_value(words)


def test_the_command_that_a_click_selects_clears_the_flag(second_night, premise, browser, tmp_path):
    workspace = shutil.copytree(second_night, tmp_path / second_night.name)
    premise("report", workspace=workspace)
    with opened(browser, workspace / "report.html", WIDTHS[0]) as page:
        page.click("#flags .card .command")
        pasted = page.evaluate("getSelection().toString()")
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", pasted], env=os.environ | path, cwd=tmp_path, check=True)
    premise("publish", "--as-of", query(workspace, "SELECT max(as_of) FROM runs")[0][0], workspace=workspace)
    assert query(workspace, "SELECT DISTINCT review_id FROM review_flags WHERE flag <> 'duplicate'") == [("old",)]
    assert "No review was newly flagged" in (workspace / "report.html").read_text()


def test_the_report_says_when_a_night_failed_was_flagged_or_is_long_past(premise, tmp_path, at_each_width):
    def verdicts():
        return {" ".join(page.locator(".verdict:visible").first.inner_text().split()) for page in at_each_width(report)}

    def night(*options, **expected):
        premise(
            "rank",
            reviews,
            "--set",
            "ranker=length",
            "--set",
            "encoders.enabled=false",
            *options,
            workspace=tmp_path,
            **expected,
        )
        (verdict,) = verdicts()
        return verdict

    write_catalogue(tmp_path / "shop", products=6, reviews=12, photos=False)
    reviews, report = tmp_path / "shop" / "reviews.csv", tmp_path / "report.html"
    assert night("--as-of", "2025-06-01").startswith("This report is out of date")
    assert night().startswith("Healthy.")
    for page in at_each_width(report):
        page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=20))
        page.reload()
        assert "Its ranking is 20 days old" in page.locator("#stale").inner_text()
        assert not page.get_by_text("Healthy.").is_visible()

    write_csv(reviews, read_csv(reviews)[:30])
    assert re.match("Not healthy: the last run failed.*the sources shrank", night(status=1))
    assert re.match("Published, but it needs attention.*guard skipped", night("--skip-guards"))
