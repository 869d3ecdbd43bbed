"""A control on the shop's own sort, the history of votes, and the report's comparison of the two arms."""

import json
import re

from pipelines.storefront.versus import compare_sorts, first_fives, open_pages
from pipelines.warehouse.history import latest
from pipelines.warehouse.query import reading
from tests.files import write_csv
from tests.invented_reviews import CHEAP_JUNK

SCORES = "SELECT product_id, review_id, rank, score FROM top_reviews ORDER BY ALL"
HISTORY = "SELECT as_of::VARCHAR, review_id, votes FROM vote_history WHERE product_id = 'synthetic-000' ORDER BY ALL"


def pages(shop, *options):
    found = {}
    for row in map(json.loads, shop.command("export", "--format", "jsonl", "--top", 5, *options).stdout.splitlines()):
        found.setdefault((row["product_id"], row["arm"]), []).append(row["review_id"])
    return found


def test_a_control_keeps_the_shops_sort_and_no_other_page_or_score_changes(shop):
    junk = {"review_id": "advert", "text": CHEAP_JUNK["advert"] * 3, "votes": 999, "posted_at": "2025-01-01"}
    shop.export([*shop.rows, *(row | junk for row in shop.rows[::12])])
    shop.set({"ranker": "auto"})
    shop.night()
    ours, scores = pages(shop), shop.query(SCORES)
    assert {arm for _, arm in ours} == {"ranked"}
    with reading(shop.workspace.warehouse) as warehouse:
        open_pages(warehouse, latest(warehouse))
        products = compare_sorts(warehouse)["votes"].products
        sides = {sort: first_fives(warehouse, sort, products) for sort in ("votes", "newest", "longest")}

    controls = []
    for sort, share in (("votes", 0.3), ("newest", 0.3), ("longest", 0.7)):
        shop.night(settings={"control.share": share, "control.sort": sort})
        theirs = {five[0]["product_id"]: [row["review_id"] for row in five] for _, five in sides[sort]}
        found = pages(shop, "--language", "en")
        controls.append({product for product, arm in found if arm == "control"})
        for (product, arm), page in found.items():
            assert page == (theirs[product] if arm == "control" else ours[product, arm])
            assert (page[0] == "advert") == (arm == "control")
        first = "SELECT product_id FROM top_reviews WHERE display_rank = 1 AND review_id = 'advert'"
        assert {product for (product,) in shop.query(first)} == controls[-1]
        assert shop.query(SCORES) == scores
    assert set() < controls[0] == controls[1] < controls[2]

    product = min(controls[0])
    shop.command("hide", product, "advert")
    shop.command("pin", product, "r03", "--position", 2)
    shop.night(settings={"control.share": 0.3})
    page = pages(shop)[product, "control"]
    assert (page[1], "advert" in page) == ("r03", False)
    assert "is in the control" in shop.command("explain", product, page[0]).stdout
    assert "is in the control" in shop.command("versus", "votes", product, status=1).stderr


def test_votes_are_recorded_on_the_nights_when_they_change(shop):
    def night(day, votes):
        shop.export([shop.rows[0] | {"votes": votes}, *shop.rows[1:]])
        shop.night(day)

    for day, votes in (("2025-03-01", 1), ("2025-03-02", 1), ("2025-03-03", 5), ("2025-03-03", 7), ("2025-02-01", 9)):
        night(day, votes)
    assert len(shop.query(HISTORY)) == 13
    assert [row for row in shop.query(HISTORY) if row[1] == "r00"] == [
        ("2025-03-01", "r00", 1),
        ("2025-03-03", "r00", 7),
    ]
    shop.export(shop.rows[1:])
    shop.night("2025-03-04")
    shop.clean()
    assert len(shop.query(HISTORY)) == 11


def test_the_report_waits_and_then_finds_a_planted_effect_in_votes_and_in_the_shops_outcome(shop, tmp_path):
    def verdicts():
        return re.findall(r'class="result">(.*?)<', shop.workspace.report.read_text())

    shop.stock(60, photos=False)
    shop.export([row | {"votes": ""} if number % 2 else row for number, row in enumerate(shop.rows)])
    shop.set({"control.share": 0.5, "report.nightly": True})
    shop.night("2025-03-01")
    arms = dict(shop.query("SELECT product_id, arm FROM product_arms"))
    gains = {"ranked": 3, "control": 2}
    rows = [row | {"votes": int(row["votes"] or 0) + gains[arms[row["product_id"]]]} for row in shop.rows]
    # An old review that is imported brings votes which were not won in the test.
    imported = [row | {"review_id": "old", "votes": 500} for row in rows[::12] if arms[row["product_id"]] == "control"]
    shop.export(rows + imported)
    shop.night("2025-03-04")
    assert verdicts() == ["It is too early to tell: the test has run for 3 of the 7 days that it needs at least."]
    shop.night("2025-03-08")
    assert re.match(r"Ranked pages are above the control in new helpful votes: \+(49|50|51)%", verdicts()[0])

    returns = [
        {"product_id": one, "returns": number % 2 + (arm == "control")}
        for number, (one, arm) in enumerate(arms.items())
    ]
    shop.command("report", "--outcomes", write_csv(tmp_path / "returns.csv", returns))
    assert verdicts()[0].startswith("Ranked pages are below the control in returns")
    shop.night("2025-03-09", settings={"control.share": 0})
    assert "The test has ended" in shop.workspace.report.read_text()
    shop.night("2025-03-10", settings={"control.sort": "newest", "control.outcomes": "absent.csv"})
    assert "for 0 of the 7 days" in verdicts()[0]
    assert "absent.csv, does not exist" in shop.workspace.report.read_text()
