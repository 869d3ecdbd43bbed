"""Junk goes to the end of its page, with evidence, and stays in the warehouse."""

import pytest

from tests.invented_reviews import CHEAP_JUNK, REVIEWS, product_rows, review_rows

FLAGS = "SELECT product_id, review_id, flag FROM review_flags ORDER BY ALL"
# No review without a flag stands below one with a flag.
OUT_OF_PLACE = """
SELECT product_id FROM top_reviews LEFT JOIN review_flags USING (product_id, review_id) GROUP BY ALL
HAVING min(display_rank) FILTER (flag IS NOT NULL) < max(display_rank) FILTER (flag IS NULL)
"""


@pytest.fixture
def invented(shop):
    shop.products = product_rows()
    shop.export(review_rows())
    shop.set({"ranker": "auto"})
    return shop


def added(product, review, text, posted_at="2024-06-01"):
    return {"product_id": product, "review_id": review, "text": text, "posted_at": posted_at}


@pytest.mark.parametrize("ranker", ["premise-zero", "premise-plus", "lambdamart", "premise"])
def test_junk_goes_last_whatever_its_votes_and_is_never_deleted(shop, ranker):
    junk = [shop.rows[0] | {"review_id": flag, "text": text, "votes": 500} for flag, text in CHEAP_JUNK.items()]
    shop.export([*shop.rows, *junk])
    shop.set({"ranker": ranker})
    summary = shop.night()

    places = dict(shop.query("SELECT review_id, display_rank FROM top_reviews WHERE product_id = 'synthetic-000'"))
    for flag in CHEAP_JUNK:
        ((evidence,),) = shop.query(f"SELECT evidence FROM review_flags WHERE review_id = flag AND flag = '{flag}'")
        assert "“" in evidence
        assert places[flag] > 5
    assert shop.query(OUT_OF_PLACE) == []
    assert sorted(places.values()) == list(range(1, 16))
    for table in ("reviews", "ranked_reviews"):
        assert shop.query(f"SELECT count(*) FROM {table}") == [(len(shop.rows),)]
    flagged = shop.query("SELECT count(DISTINCT (product_id, review_id)) FROM review_flags")
    assert flagged == [(summary.counts["reviews_flagged"],)]


def test_criticism_short_reviews_and_other_languages_are_no_junk(invented):
    invented.night()
    assert invented.query(FLAGS) == []


def test_a_duplicate_is_found_when_retyped_and_when_pasted_under_another_product(invented):
    pasted, retyped = REVIEWS["kettle"][0], REVIEWS["kettle"][1].lower().replace(",", "").replace("morning", "mornin")
    invented.export([*invented.rows, added("boots", "pasted", pasted), added("kettle", "retyped", retyped)])
    invented.night("2025-03-01")
    assert invented.query(FLAGS) == [("boots", "pasted", "duplicate"), ("kettle", "retyped", "duplicate")]
    evidence = dict(invented.query("SELECT review_id, evidence FROM review_flags"))
    assert all(words in evidence["pasted"] for words in ("kettle", "r0"))
    assert "r1" in evidence["retyped"]
    assert invented.query("SELECT review_id FROM top_reviews WHERE display_rank = 9") == [("pasted",), ("retyped",)]

    invented.night("2025-03-02", settings={"ranker": "length"})
    assert [flag[0] for flag in invented.query(FLAGS)] == ["kettle"]


def test_no_copy_silences_a_critic_or_an_original_without_a_date(invented):
    praise, shared = " ".join(REVIEWS["boots"] * 2), REVIEWS["kettle"][0]
    rows = [row | {"posted_at": "", "votes": 3 * (row["text"] == shared)} for row in invented.rows]
    rows.append(added("boots", "pasted", shared, ""))
    invented.export(rows)
    invented.night("2025-03-01")
    assert invented.query(FLAGS) == [("boots", "pasted", "duplicate")]

    fan, critic = added("lamp", "fan", praise), added("lamp", "critic", f"{praise} UPDATE: it caught fire.")
    invented.export([*rows, fan | {"rating": 5}, critic | {"rating": 1}])
    invented.night("2025-03-02", settings={"ranker": "length"})
    assert invented.query(FLAGS) == []


def test_flags_follow_the_greatest_date_and_leave_with_their_review(invented):
    invented.export([*invented.rows, added("boots", "mash", CHEAP_JUNK["gibberish"], "2024-01-01")])
    invented.night("2025-03-01")
    invented.night("2025-03-02")
    invented.night("2025-03-02")
    invented.night("2024-06-01")
    dated = "SELECT as_of::VARCHAR, review_id, flag FROM review_flags"
    assert invented.query(dated) == [("2025-03-02", "mash", "gibberish")]
    printed = invented.command("explain", "boots", "mash").stdout
    assert all(words in printed for words in ("after all the others", "gibberish"))

    invented.export(invented.rows[:-1])
    invented.night("2025-03-03")
    invented.clean()
    assert invented.query(FLAGS) == []
    assert b"sdfkjh" not in invented.workspace.warehouse.read_bytes()


def test_a_title_that_repeats_the_opening_and_the_shops_reply_add_nothing(invented):
    text = REVIEWS["boots"][3]
    reply = "Seller response: Thank you for your review! We are glad that you like them. Contact us at any time."
    rows = [added("boots", "titled", text) | {"title": text[:30]}, added("boots", "answered", f"{text}\n{reply}")]
    invented.export([*invented.rows, *rows])
    invented.night()
    scores = invented.scores()
    assert scores["boots", "titled"] == scores["boots", "answered"] == scores["boots", "r3"]
