"""`premise page` and `premise versus`, and the words with which `explain` and `draft` open."""

import pytest

from model.explanation.rounding import rounded_to_add_up
from model.text.stop_words import is_content_word
from pipelines.delivery.words import Words
from pipelines.storefront.page import open_page, read_page, reason_of
from pipelines.storefront.versus import compare_sorts
from pipelines.warehouse.history import latest
from pipelines.warehouse.query import reading
from tests.invented_reviews import CHEAP_JUNK, product_rows, review_rows

# The third is only the end of a word in the reviews.
TOPICS = """
INSERT INTO stored_topics BY NAME
SELECT
    version, product_id, label AS topic_id, label,
    1 AS reviews, 0 AS pros, 0 AS cons, 1 AS reviews_read, false AS is_sample
FROM (SELECT DISTINCT version, product_id FROM stored_ranks WHERE product_id = 'kettle'),
    unnest(['lids', 'Handle', 'ettle', 'warranty']) AS labels(label)
"""
HIDING = """
INSERT INTO review_overrides (product_id, review_id, named_product_id, named_review_id, action, line)
VALUES ('boots', 'r0', 'boots', 'r0', 'hide', 2)
"""


@pytest.fixture
def shop(shop):
    rows = [row | {"rating": 4, "posted_at": "2025-02-01", "votes": 0} for row in review_rows()]
    kettle = {"product_id": "kettle", "rating": 1, "posted_at": "2024-03-02"}
    junk = [kettle | {"review_id": name, "text": CHEAP_JUNK[name], "votes": 50} for name in ("advert", "gibberish")]
    voted = kettle | {
        "review_id": "voted",
        "text": "The lid of this kettle sticks, and the handle gets hot.",
        "votes": 40,
    }
    shop.products = product_rows()
    shop.export([*rows, *junk, voted])
    shop.set({"ranker": "auto"})
    return shop


def test_a_page_has_a_reason_for_each_place_and_lists_what_was_kept_off_it(shop):
    shop.workspace.overrides.write_text("product_id,review_id,action\nkettle,r0,hide\n")
    shop.night("2025-03-02")
    page = read_page(shop.workspace.warehouse, "kettle", None, True, Words({}, None))
    shown = "SELECT review_id FROM top_reviews WHERE product_id = 'kettle'"
    assert [(place["review_id"],) for place in page.delivered.reviews] == shop.query(shown)
    assert all(reason_of(page.delivered, place) for place in page.delivered.reviews)
    assert {one["review_id"] for one in page.flagged} == {"advert", "gibberish"}
    assert [one["review_id"] for one in page.hidden] == ["r0"]
    assert "2 flagged, 1 hidden" in shop.command("page", "kettle").stdout
    assert "Did you mean kettle" in shop.command("page", "Kettl", status=1).stderr


def test_versus_counts_junk_stars_age_and_topics_and_ends_in_a_verdict(shop):
    shop.night("2025-03-02")
    shop.change(TOPICS)
    with reading(shop.workspace.warehouse) as warehouse:
        open_page(warehouse, latest(warehouse), "kettle")
        found = {one.measure.column: one for one in compare_sorts(warehouse)["votes"].findings}
    assert (found["junk"].ours, found["junk"].theirs) == (0, 2)
    assert (found["age"].ours, found["age"].theirs) == (29, 365)
    assert found["stars"].theirs == pytest.approx(35 / 11 - 11 / 5)
    assert found["topics"].theirs == 2
    verdict = shop.command("versus", "votes", "kettle").stdout.splitlines()[-1]
    assert verdict.startswith("Our page is better than most votes first: ")
    assert "has less junk and has newer reviews" in verdict
    assert "No review has a vote" in shop.command("versus", "votes", "boots").stdout
    assert shop.command("versus", "newest").stdout.splitlines()[-1].startswith("2 products were compared.")


def test_a_topic_counts_after_punctuation_but_not_within_a_word_or_beyond_what_is_read(shop):
    texts = {"a": "Fine (lid)", "b": "Its pan-handle", "c": "A nettle", "d": f"{'So ' * 110}no warranty"}
    kettle = {"product_id": "kettle", "rating": 4, "posted_at": "2025-03-01", "votes": 99}
    shop.export([*shop.rows, *(kettle | {"review_id": key, "text": texts.get(key, key)} for key in "abcde")])
    shop.night("2025-03-02")
    shop.change(f"{TOPICS}; UPDATE stored_excerpts SET excerpt = '… warranty …'")
    with reading(shop.workspace.warehouse) as warehouse:
        open_page(warehouse, latest(warehouse), "kettle")
        (topics,) = (one for one in compare_sorts(warehouse)["votes"].findings if one.measure.column == "topics")
    assert (topics.ours, topics.theirs) == (1, 2)


def test_explain_opens_with_the_reason_for_the_place_and_draft_with_advice(shop):
    shop.night("2025-03-02")
    opening = shop.command("explain", "kettle", "voted").stdout.splitlines()[0]
    assert "because" in opening
    assert "40 helpful votes" in opening
    assert "because it is flagged as advert" in shop.command("explain", "kettle", "advert").stdout.splitlines()[0]
    advice = shop.command("draft", "kettle", "It boils fast." + " blah" * 200).stdout.partition("\n\n")[0]
    assert all(words in advice for words in ("flagged as repetition", "Say whether", "A photo", "Do not pad"))


def test_what_is_printed_adds_up():
    assert rounded_to_add_up([0.0004, 0.00045, 0.0003, 1], 1.00115) == [0, 0.001, 0, 1]
    assert rounded_to_add_up([0.0006, 0.00055, -2], -1.99885) == [0.001, 0, -2]


def test_marks_and_stop_words_are_no_evidence():
    assert list(filter(is_content_word, [".", "the", "it's", "didn't", "42", "lid", "lid's", "好"])) == [
        "lid",
        "lid's",
        "好",
    ]
