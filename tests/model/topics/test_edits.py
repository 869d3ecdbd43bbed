"""What the rows of topics.csv do."""

import pytest

from model.topics.edits import Edit
from tests.discussed import Discussed, reviews

PRICE, SOUND = "The cost is terrible on mine.", "The sound is excellent on mine."
ROWS = [*reviews(PRICE, 4), *reviews(SOUND, 3)]


def edited(*edits, rows=ROWS):
    return Discussed(rows, [Edit(*edit) for edit in edits])


@pytest.mark.parametrize(
    ("term", "texts", "other"),
    [
        ("zip", ["I love the ZIP.", "Poor zips."], "I love to unzip it."),
        ("usb-c (2)", ["I love USB-C  (2) here.", "Poor usb-c (2)."], "I love usb-c 2."),
        ("拉链", ["这个拉链很好", "拉链 poor"], "很好"),
    ],
)
def test_an_added_topic_is_found_by_its_terms_and_has_the_shops_name(term, texts, other):
    found = edited(("add", "Fastening", term), rows=[{"text": text} for text in (*texts, other)])
    assert found.rows("quotes", "topic_id", "label", "polarity", "quote") == [
        ("fastening", "Fastening", side, text) for side, text in zip((1, -1), texts, strict=True)
    ]


def test_an_added_topic_is_found_in_either_clause_of_a_sentence():
    found = edited(("add", "Zip", "zip"), rows=reviews("The battery is poor, but I love the zip.", 2))
    assert set(found.rows("quotes", "label", "polarity")) == {("battery", -1), ("Zip", 1)}


def test_an_added_topic_is_found_by_examples():
    rows = [*ROWS, *reviews("I love how it folds flat for travel.", 3), *reviews("Sadly it was left outside.", 2)]
    found = edited(("add", "Packing", "It folds flat for travel."), ("add", "Rain", "Sadly left outside."), rows=rows)
    assert found.labels() == {"cost": 4, "sound": 3, "Packing": 3, "Rain": 2}


@pytest.mark.parametrize(("ending", "is_found"), [("melts", True), ("good", False)])
def test_a_passage_that_is_only_a_little_like_an_example_needs_one_of_its_telling_words(ending, is_found):
    rows = reviews(f"It is not so very {ending}.", 2)
    assert bool(edited(("add", "Thaw", "It is good, if not all melted."), rows=rows).labels()) == is_found


@pytest.mark.parametrize("name", ["price", "COST"], ids=["by id", "by label"])
def test_a_renamed_topic_keeps_its_id_and_its_highlight(name):
    found = edited(("rename", name, "Value for money"))
    assert set(found.rows("quotes", "topic_id", "label")) == {("price", "Value for money"), ("sound", "sound")}
    assert found.highlights() == [SOUND, PRICE]


def test_a_new_name_holds_in_every_language():
    rows = [*ROWS, *reviews("Der Klang ist gut.", 2, language="de")]
    assert edited(rows=rows).rows("labels", "label") == ["Klang"]
    found = edited(("rename", "klang", "Audio"), rows=rows)
    assert (found.labels()["Audio"], found.rows("labels", "label")) == (5, [])


@pytest.mark.parametrize("into", ["price", "cost"], ids=["by id", "by label"])
def test_a_merged_topic_counts_each_review_once(into):
    found = edited(("merge", "sound", into), rows=[*ROWS, *reviews(f"{PRICE} {SOUND}")])
    assert (found.labels(), set(found.rows("quotes", "topic_id"))) == ({"cost": 8}, {"price"})


def test_topics_merge_into_a_new_one_which_can_be_named():
    found = edited(("merge", "sound", "rest"), ("merge", "cost", "rest"), ("rename", "rest", "All else"))
    assert (found.labels(), set(found.rows("quotes", "topic_id"))) == ({"All else": 7}, {"rest"})


@pytest.mark.parametrize("name", ["price", "Cost", "value"], ids=["by id", "by label", "by the shop's name"])
def test_a_blocked_topic_is_neither_counted_nor_quoted(name):
    found = edited(("block", name, ""), ("rename", "price", "Value"))
    assert (found.labels(), found.highlights()) == ({"sound": 3}, [SOUND])


@pytest.mark.parametrize(
    "words", ["“the cost is  terrible on mine”", "is terrible on", f"I love it so much, but {PRICE}"]
)
def test_a_blocked_quote_gives_way_to_another_and_its_review_still_counts(words):
    other = "I hate the cost of this model."
    rows = [*reviews(f"{SOUND} I love it so much, but {PRICE}", 3), *reviews(other, 3)]
    found = edited(("block", "", words), rows=rows)
    assert (set(found.rows("quotes", "quote")), found.highlights()) == ({SOUND, other}, [SOUND, other])


@pytest.mark.parametrize(
    "edit",
    [
        ("add", "Mine", "mine"),
        ("rename", "price", "Value"),
        ("merge", "sound", "price"),
        ("block", "price", ""),
        ("block", "", PRICE),
    ],
)
def test_an_edit_holds_only_for_its_category_and_its_product(edit):
    products = {"p": "Audio", "q": "Audio", "r": "Kitchen"}
    rows = [row | {"product_id": name, "category": category} for name, category in products.items() for row in ROWS]
    scopes = {("", ""): "pqr", ("AUDIO", ""): "pq", ("", "q"): "q", ("Kitchen", "q"): "", ("Toys", ""): ""}
    for scope, expected in scopes.items():
        found = edited((*edit, *scope), rows=rows)
        assert "".join(name for name in products if found.labels(name) != {"cost": 4, "sound": 3}) == expected


@pytest.mark.parametrize("rows", [reviews(""), reviews("It came on Monday.", 3, category=None)])
def test_edits_need_no_topics(rows):
    edits = [("add", "a", "zip"), ("add", "a", "It folds."), ("merge", "a", "b"), ("rename", "b", "c")]
    assert edited(*edits, ("block", "c", ""), ("block", "", PRICE), rows=rows).labels() == {}


def test_a_merge_for_one_product_leaves_the_next_products_complaints_without_a_topic():
    rows = [*ROWS, *reviews("I love the lid.", 2), *reviews("It is terrible.", 2, product_id="q")]
    rows += reviews(SOUND, 2, product_id="q")
    # Its id is the last of all by the alphabet.
    found = edited(("add", "향", "lid"), ("merge", "향", "sound"), rows=rows)
    assert (found.rows("quotes", "topic_id").count("sound"), found.labels("q")) == (5, {"sound": 2})
