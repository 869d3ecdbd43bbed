"""What must not reach a storefront: junk, personal details, markup, hidden reviews and cut exports."""

import json

import pytest

from flows.settings import settings_file
from tests.files import write_csv
from tests.invented_reviews import CHEAP_JUNK, product_rows, review_rows

DETAILS = "made.up@example.com", "020 7946 0123", "112-7766554-1234567"
DISCLOSURE = "[This review was collected as part of a promotion.]"


def kettle(review_id, text, rating=5, **more):
    return {"product_id": "kettle", "review_id": review_id, "text": text, "rating": rating, **more}


@pytest.fixture
def shop(shop, tmp_path):
    shop.products = product_rows()
    shop.export([row | {"rating": 5} for row in review_rows()])
    shop.site = tmp_path / "site"
    shop.set({"ranker": "auto", "export.to": str(shop.site), "export.top": 20})
    return shop


def delivered(shop, product="kettle"):
    document = json.loads((shop.site / "products" / f"{product}.json").read_text())
    return {review["review_id"]: review for review in document["reviews"]}


def test_junk_is_left_out_but_a_flagged_critic_is_delivered_with_the_flag(shop):
    junk = [kettle("praise", CHEAP_JUNK["advert"]), kettle("critic", CHEAP_JUNK["gibberish"], rating=1)]
    shop.export([*shop.rows, *junk])
    shop.night()
    page = delivered(shop)
    assert (list(page)[-1], page["critic"]["flags"], page["r0"]["flags"]) == ("critic", ["gibberish"], [])
    assert [review["display_rank"] for review in page.values()] == list(range(1, 10))
    assert "praise" not in shop.command("page", "kettle", "--top", 20).stdout
    shop.command("allow", "kettle", "praise")
    shop.night()
    assert "praise" in delivered(shop)


@pytest.mark.parametrize(("ranker", "rating"), [("auto", 1), ("length", 5)])
def test_personal_details_are_masked_everywhere_and_their_review_follows_the_top_five(shop, ranker, rating):
    text = (
        "The lid hinge cracked within a week, the spout drips onto the counter, and the filter rusted although our "
        "water is soft. The base wobbles too, and the handle gets hot. Write to {} or ring {} about order {}."
    ).format(*DETAILS)
    shop.export([*shop.rows, kettle("private", text, rating, votes=50)])
    shop.night(settings={"ranker": ranker, "report.nightly": True})
    review = delivered(shop)["private"]
    assert (review["display_rank"], review["flags"]) == (6, ["personal_data"])
    assert review["text"].startswith("The lid hinge cracked")
    stored = str(shop.query("FROM reviews") + shop.query("FROM review_flags") + shop.query("FROM reasons"))
    assert not [one for one in DETAILS if one in stored + str(review) + shop.workspace.report.read_text()]


def test_a_disclosure_is_shown_and_marked_but_is_no_content_and_no_duplicate(shop, tmp_path):
    said = {f"gift{n}": words for n, words in enumerate(["Too loud.", "Very quiet.", "Broke fast.", "Short cable."])}
    rows = [kettle(name, f"{DISCLOSURE} {words}") for name, words in said.items()]
    twin = {"product_id": "boots", "review_id": "plain", "text": "Too loud.", "rating": 5, "vine": "Y"}
    shop.export([*shop.rows, *rows, twin])
    shop.night(settings={"ranker": "length"})
    page = delivered(shop)
    assert {name for name, review in page.items() if review["incentivized"]} == set(said)
    assert (page["gift0"]["text"], delivered(shop, "boots")["plain"]["incentivized"]) == (rows[0]["text"], True)
    assert shop.query("FROM review_flags") == []
    assert shop.scores()["kettle", "gift0"] == shop.scores()["boots", "plain"]
    assert "not accounted for" not in shop.command("explain", "kettle", "gift0").stdout
    assert "(incentivized)" in shop.command("page", "kettle", "--top", 20, "--out", tmp_path / "page.html").stdout
    assert (tmp_path / "page.html").read_text().count(">Incentivized review<") == len(said)


def test_a_ticked_template_does_not_reach_the_top_five(shop):
    choices = ("Like a painting", "Pretty", "Plain", "Muddy", "Close your eyes")
    parts = [
        f"---{{ {part} }}---\n" + "\n".join(f"{'☑' if n == 1 else '☐'} {part} {one}" for n, one in enumerate(choices))
        for part in ("Looks", "Lid", "Handle", "Noise", "Cost", "Faults")
    ]
    shop.export([*shop.rows, kettle("ticked", "\n\n".join(parts))])
    shop.night()
    assert list(delivered(shop))[-1] == "ticked"


def test_a_hide_reaches_the_storefront_with_one_command_while_a_guard_stops_the_night(shop):
    shop.night()
    shop.export(shop.rows[:2])
    assert shop.flow("nightly-rank").is_failed()
    shop.command("hide", "boots", "r1")
    assert sorted(delivered(shop, "boots")) == ["r0", "r2", "r3", "r4", "r5", "r6", "r7"]
    with shop.workspace.overrides.open("a") as file:
        file.write("boots,r2,hide,\nboots,r99,hide,\n")
    assert "line 4" in shop.command("deliver").stdout
    assert "r2" not in delivered(shop, "boots")


def numbered(products, dated=False):
    return [
        {"product_id": f"p{n // 10 if not dated else n % products}", "review_id": n, "text": f"Review {n} of many"}
        | ({"date": f"2025-{1 + n // 28:02}-{1 + n % 28:02}"} if dated else {})
        for n in range(10 * products)
    ]


@pytest.mark.parametrize(
    ("dated", "words"), [(False, "4 of the 30 reviewed products"), (True, "has lost its last 40 rows")]
)
def test_an_export_that_is_cut_at_a_rows_end_stops_the_night_and_scattered_deletions_do_not(shop, dated, words):
    shop.set({"ranker": "length"})
    rows = numbered(30, dated)
    shop.export(rows)
    shop.night()
    shop.export(rows[:260])
    assert words in shop.flow("nightly-rank").message
    shop.export([*rows[:260], rows[0] | {"review_id": 1000}])
    assert shop.flow("nightly-rank").is_failed()
    assert len(list((shop.site / "products").glob("*.json"))) == 30
    shop.export([row for row in rows if row["review_id"] % 7])
    assert shop.night().flags == []


def test_a_wave_of_spam_that_a_moderator_withdraws_is_no_cut(shop):
    shop.set({"ranker": "length"})
    rows = [row | {"status": "approved"} for row in numbered(30, dated=True)]
    shop.export(rows)
    shop.night()
    shop.export([row | {"status": "spam"} if row["review_id"] >= 275 else row for row in rows])
    assert shop.night().counts["reviews_ranked"] == 275


def test_a_file_that_a_guard_refuses_is_not_saved_as_the_source(shop, tmp_path):
    shop.night()
    before = settings_file.saved(shop.workspace)
    sample = write_csv(tmp_path / "sample.csv", shop.rows[:2])
    assert "shrank" in shop.command("rank", sample, status=1).stderr
    assert settings_file.saved(shop.workspace) == before
    assert shop.night().counts["reviews_ranked"] == len(shop.rows)


def test_a_photo_that_is_missing_is_not_delivered(shop, tiny_encoders):
    shop.set({"photos.detector": "detr", "ranker": "premise-zero"} | tiny_encoders)
    shop.export([*shop.rows, kettle("pictured", "The lid cracked", photos="gone.jpg|https://shop.invalid/1.jpg")])
    shop.night()
    assert delivered(shop)["pictured"]["photos"] == ["https://shop.invalid/1.jpg"]
