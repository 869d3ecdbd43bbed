"""What is counted, labelled and quoted, once the topics and the reading are given."""

from datetime import datetime

import numpy as np
import pytest

from tests.discussed import Discussed, read, reviews

THINGS = ("battery", "sound", "price", "lid", "handle", "cord")


def praise(thing, count=4, **columns):
    return reviews(f"The {thing} is excellent on mine.", count, **columns)


def blame(thing, count=4, **columns):
    return reviews(f"The {thing} is terrible on mine.", count, **columns)


@pytest.mark.parametrize("rating", [1, 5, None])
@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("I love the sound, but the battery is poor.", "I love the sound", "the battery is poor."),
        ("Der Klang ist gut, aber der Akku ist terrible.", "Der Klang ist gut", "der Akku ist terrible."),
    ],
)
def test_two_verdicts_count_for_both_sides_whatever_the_stars(text, first, second, rating):
    found = Discussed(reviews(text, 2, rating=rating)).rows("quotes", "topic_id", "polarity", "quote")
    assert found == [("sound", 1, first), ("battery", -1, second)] * 2


def test_a_word_for_a_fault_complains_unless_it_is_denied():
    texts = ["It is a bit pricey.", "It is not pricey.", "I love the price.", "I love the cost."]
    assert Discussed([{"text": text} for text in texts]).rows("quotes", "polarity") == [-1, 0, 1, 1]


def test_all_reviews_are_counted_but_for_junk_and_those_that_are_held_back():
    left_out = [
        *praise("sound", 2, is_held_back=True),
        *praise("sound", 2, is_hidden=True),
        *praise("sound", 2, personal_data="a phone number"),
        *reviews("The sound is excellent with my coupon. I love the sound at https://localhost", 2),
        *reviews("I love the sound at www.shop.example today.", 3),
    ]
    found = Discussed([*blame("price", 300), *praise("battery", 400), *left_out])
    assert (found.labels(), set(found.rows("quotes", "reviews_read"))) == ({"price": 300, "battery": 400}, {705})


def test_a_topic_that_one_review_raises_is_not_shown_however_often_it_does():
    rows = [*reviews("The lid is poor. I hate the lid. Such a terrible lid."), *praise("cord", 3)]
    assert Discussed(rows).labels() == {"cord": 3}


def test_a_label_is_the_word_of_the_products_own_reviewers_and_the_id_is_the_categorys():
    found = Discussed([*blame("cost"), *blame("price", 1), *blame("price", product_id="q")])
    assert set(found.rows("quotes", "topic_id", "label")) == {("price", "cost")}
    assert set(found.rows("quotes", "topic_id", "label", product="q")) == {("price", "price")}
    assert found.highlights() == ["The cost is terrible on mine."]


def test_a_topic_is_not_shown_where_passages_are_only_like_it():
    alike = "The lidded top is excellent."
    assert Discussed(reviews(alike, 9)).labels() == {}
    assert Discussed([*reviews(alike), *praise("lid")]).labels() == {"lid": 5}


@pytest.mark.parametrize(
    ("title", "text", "is_topic"),
    [
        ("Phone", "The camera is excellent.", True),
        ("Phone", "This camera is excellent.", False),
        ("Cameras", "The camera is excellent.", False),
        ("Acme Travel Kettle with Lid", "The Acme is excellent.", False),
        ("Acme Travel Kettle with Lid", "The lid is excellent.", True),
    ],
)
def test_a_products_kind_and_brand_are_no_topics(title, text, is_topic):
    assert bool(Discussed(reviews(text, 6, title=title)).labels()) == is_topic


def test_a_small_product_has_its_own_complaint_though_its_category_lacks_the_word():
    complaints = ["It has terrible holes in it.", "I hate all of those holes.", "Such terrible holes, and so soon."]
    found = Discussed([*praise("price", 14), *({"text": text} for text in complaints * 2)])
    assert found.labels() == {"price": 14, "holes": 6}
    assert found.highlights()[-1] in complaints


def test_one_subject_in_several_languages_is_one_topic_with_a_label_for_each():
    others = [*reviews("Der Akku ist gut.", 3, language="de"), *reviews("这个的电池很好", 2, language="zh")]
    found = Discussed([*others, *praise("battery"), *praise("battery", 1, language=None)])
    assert found.labels() == {"battery": 10}
    assert sorted(found.rows("labels", "topic_id", "language", "label")) == [
        ("battery", "de", "Akku"),
        ("battery", "zh", "电池"),
    ]


def test_what_more_reviewers_fault_than_praise_is_no_pro():
    assert Discussed([*praise("lid", 5), *blame("lid", 8)]).highlights() == ["The lid is terrible on mine."]


def test_highlights_are_the_commonest_points_with_the_main_complaint_among_them():
    praised = [row for number, thing in enumerate(THINGS) for row in praise(thing, 30 - number)]
    expected = [row["text"] for row in (*(praise(thing)[0] for thing in THINGS[:4]), blame("cord")[0])]
    assert Discussed([*blame("lid", 3), *blame("cord", 5), *praised]).highlights() == expected


def test_a_point_that_one_review_makes_is_no_highlight():
    assert Discussed([*praise("lid"), *blame("lid", 1)]).highlights() == ["The lid is excellent on mine."]


@pytest.mark.parametrize("verdict", ["excellent", "terrible"])
@pytest.mark.parametrize(
    "unfit",
    [
        "The f***ing battery is {} on mine.",
        "The battery is {}, ask [phone number].",
        "Spoiler alert! The battery is {} at the end.",
        "Is the battery {} on yours too?",
        "And the battery is {} on mine.",
        "Battery {}.",
    ],
)
def test_what_swears_is_masked_or_cannot_stand_alone_is_counted_and_never_a_highlight(unfit, verdict):
    rows, plain = reviews(unfit.format(verdict), 5), f"My own battery has been {verdict} from the start."
    assert Discussed(rows).highlights() == []
    found = Discussed([*rows, *reviews(plain)])
    assert (found.labels(), found.highlights()) == ({"battery": 6}, [plain])


@pytest.mark.parametrize(
    ("text", "columns", "is_quoted"),
    [
        ("Unfortunately the battery drains fast.", {"rating": 5}, True),
        ("The battery drains my wallet no more.", {"rating": 5}, False),
        ("I was worried that the battery drains a bit fast.", {"rating": 5}, False),
        ("The battery drains within the hour.", {"rating": 2}, True),
        ("Der Akku drains binnen einer Stunde.", {"rating": 5, "language": "de"}, True),
    ],
)
def test_an_admirer_is_quoted_as_a_con_only_in_words_of_complaint(text, columns, is_quoted):
    found = Discussed(reviews(text, 5, **columns))
    assert set(found.rows("candidates", "quote")) == ({text} if is_quoted else set())


def test_a_sexual_joke_is_no_highlight_unless_the_product_is_for_sex():
    joke, plain = "The battery is excellent during sex.", "My own battery has been excellent from the start."
    assert set(Discussed([*reviews(joke, 2), *reviews(plain, 2)]).rows("candidates", "quote")) == {plain}
    assert Discussed(reviews(joke, 2, title="Vibrator")).highlights() == [joke]


def test_a_word_that_is_ordinary_in_the_reviews_language_is_quoted():
    text = "Der Akku ist gut und schön dick."
    assert Discussed(reviews(text, 4, language="de")).highlights() == [text]


def test_a_quote_gives_way_if_the_encoder_finds_the_other_side_in_it():
    def reading_irony(spans, quotes):
        found = read(spans, quotes)
        return found._replace(sides=np.where(np.isin(quotes.to_pylist(), first), -found.sides, found.sides))

    found = Discussed([*praise("lid", 2), *reviews("I love the lid on this model.", 2)])
    first = found.highlights()
    assert len({*first, *found.highlights(read=reading_irony)}) == 2


@pytest.mark.parametrize(
    "rows",
    [
        reviews("", 3),
        reviews("👍"),
        reviews("It came on Monday.", 9, posted_at=datetime(2025, 1, 1), language=None),
        blame("lid", 1),
        blame("lid", 9, is_hidden=True),
        blame("lid", 9, category=None),
    ],
)
def test_with_nothing_to_say_every_table_is_empty(rows):
    found = Discussed(rows)
    assert ([name for name, table in found.tables.items() if len(table)], found.highlights()) == ([], [])


def test_a_products_rows_do_not_depend_on_the_products_beside_it():
    """Its points are equally common, and so are its languages."""

    def shown(rows):
        found = Discussed(rows)
        return found.labels(), found.highlights(), sorted(found.rows("labels", "topic_id", "language", "label"))

    tied = [row for thing in THINGS for row in praise(thing)]
    spoken = [*praise("battery"), *reviews("Der Akku ist gut bei mir.", 4, language="de")]
    other = reviews("Der Klang ist gut bei mir.", 4, language="de", product_id="other", category="Kitchen")
    assert [shown([*other, *rows]) for rows in (tied, spoken)] == [shown(tied), shown(spoken)]
