"""What the report lists for the morning, and what it leaves out."""

import html
import json
import re

from flows.reports.pages.report import is_up_to_date, write_report
from flows.runtime.last_failure import Failure
from flows.settings import settings_file
from pipelines.warehouse import morning, report
from tests.invented_reviews import CHEAP_JUNK
from tests.planted_findings import plant_alerts, plant_topics

A, B, C = (f"synthetic-00{number}" for number in range(3))


def written(shop):
    """The report's words, and the products that its script holds."""
    write_report(shop.workspace, settings_file.load(shop.workspace), None)
    page, held = shop.workspace.report.read_text().split('<script id="held" type="application/json">')
    words = " ".join(html.unescape(re.sub("<.*?>", "", page)).split())
    return words, {product["id"]: product for product in json.loads(held.partition("</script>")[0])["products"]}


def test_it_says_so_on_a_first_night_on_a_quiet_one_and_without_the_earlier_pages(shop):
    shop.night("2025-03-01")
    words, _ = written(shop)
    assert all(part in words for part in ("This is the first night", "no earlier night", "has no topics either"))
    settings, failure = settings_file.load(shop.workspace), Failure(at="2025-03-02", flow="deliver", why="No room")
    assert [is_up_to_date(shop.workspace, settings, one) for one in (None, failure)] == [True, False]

    shop.night("2025-03-03")
    assert not is_up_to_date(shop.workspace, settings, None)
    shop.night("2025-03-02")
    assert "Nothing is new. Since 2025-03-01" in written(shop)[0]

    shop.night("2025-03-04", settings={"warehouse.keep_dates": 1})
    assert "The pages of 2025-03-03 are no longer kept" in written(shop)[0]
    assert shop.command("sql", "--example", "changed_pages", "--format", "csv").stdout.count("\n") == 1


def test_lists_are_ordered_and_capped_and_never_quote_a_hidden_review(shop, monkeypatch):
    shop.set({"ranker": "premise-zero"})
    shop.night("2025-03-01")
    ((leader,),) = shop.query(f"SELECT review_id FROM top_reviews WHERE product_id = '{A}' LIMIT 1")
    shop.command("hide", A, leader)
    junk = [{"product_id": C, "review_id": flag, "text": text, "votes": len(flag)} for flag, text in CHEAP_JUNK.items()]
    shop.export([*shop.rows, *junk])
    shop.night("2025-03-02")
    shop.change(f"UPDATE reviews SET text = 'Secret.' WHERE product_id = '{A}' AND review_id = '{leader}'")
    shop.change(f"UPDATE reviews SET posted_at = '2025-02-01' WHERE product_id = '{C}'")
    plant_alerts(
        shop.root,
        (A, "safety", "illness", leader, "Secret.", True),
        (C, "rising", "leak", "r01", "It leaks.", True),
        (B, "safety", "fire", "r01", "It smoked.", False),
        (B, "safety", "fire", "r02", "It burned.", True),
        (B, "safety", "injury", "r03", "It cut me.", False),
        (C, "safety", "electric shock", "r03", "It stung.", False),
    )
    plant_topics(
        shop.root, (A, "t1", "cap", 2, "Bad cap."), (B, "t1", "lid", 3, "Bad lid."), (C, "t2", "cord", 4, "Short.")
    )
    monkeypatch.setattr(morning, "MOST_LISTED", 1)

    words, products = written(shop)
    in_order = [
        "2 new alerts, 3 newly flagged reviews",
        "Safety: fire 2 reviews .*It burned.*It smoked",
        "Rising complaint: leak",
        "Safety: electric shock",
        "1 of 2 standing alerts are listed. For all of them: premise sql 'FROM complaint_alerts'",
        f"Flagged as repetition.* premise allow --workspace '.*' {C} repetition",
        "1 of 3 flagged reviews are listed. For all of them: premise sql --example new_flags",
        "lid: 5 reviews against, 2 for “Bad lid.”.* In 2 products",
        "cord: 4 reviews against",
    ]
    assert re.search(".*".join(in_order), words)
    monkeypatch.undo()
    assert "Went from place 1, hidden by the shop" in written(shop)[0]
    assert "Secret" not in shop.workspace.report.read_text()
    assert [alert["name"] for alert in products[B]["alerts"]] == ["Safety: fire", "Safety: injury"]


def test_texts_are_whole_while_there_is_room_and_the_first_five_get_it(shop, monkeypatch):
    shop.night("2025-03-01")
    shop.change("UPDATE reviews SET text = repeat('Long. ', 100)")
    monkeypatch.setattr(report, "REST_BYTES", 200 * 30)
    cards = [(row[1], len(row[7]), row[8]) for product in written(shop)[1].values() for row in product["reviews"]]
    assert {(length, is_cut) for _, length, is_cut in cards} == {(600, False), (400, True)}
    whole = [place for place, _, is_cut in cards if not is_cut]
    assert (len(whole), max(whole)) == (30, 5)
