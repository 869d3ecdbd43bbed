"""Excerpts of invented reviews, whose reading is written by hand."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.display.points import points_of
from model.excerpts.excerpter import Excerpter
from model.excerpts.shown import TEXTS
from model.excerpts.worth import unread
from model.reading.record import VECTOR_SIZE
from model.text.documents import documents_of
from model.text.split import split
from model.topics.edits import BLOCK, Edit, blocked_passages
from model.topics.said import Reviews

STORY = " ".join(f"On day {day} of our trip my aunt told us another long story." for day in range(6))
LID, SPOUT, BOILS = "The lid cracked within a week.", "The spout drips on the table.", "It boils a litre very fast."
QUIET, HANDLE = "It is quiet enough for the night.", "The handle never gets hot at all."
# Each one's topic and side. Any other passage tells nothing.
SAID = {LID: (0, -0.5), SPOUT: (1, -0.4), BOILS: (2, 0.6), QUIET: (3, 0.6), HANDLE: (4, 0.6)}


def excerpter(*rows, is_read=True, blocked=(), title="kettle"):
    rows = [{"text": row} if isinstance(row, str) else row for row in rows]
    table = pa.Table.from_pylist(rows, pa.schema({**dict.fromkeys(TEXTS, pa.string()), "rating": pa.float64()}))
    documents = documents_of(table).cast(pa.large_string())
    passages = unread(split(documents))
    texts = passages.spans.texts(documents)
    topics, sides = np.reshape([SAID.get(text, (-1, 0)) for text in texts.to_pylist()], (-1, 2)).T
    said = np.flatnonzero((topics >= 0) & is_read)
    if is_read:
        vectors = 100 * np.eye(VECTOR_SIZE, dtype=np.int8)[texts.dictionary_encode().indices.to_numpy()]
        passages = passages._replace(sides=sides, tells=np.where(topics >= 0, 0.8, 0.1), vectors=vectors)
    product, ratings = pa.array([title]), table["rating"].to_numpy()
    spoken = np.zeros(len(rows), int), documents, pa.repeat("en", len(rows))
    reviews = Reviews(product, product, product, [None], *spoken, ratings, passages)
    points = points_of(said, len(texts), topics[said], said >= 0, sides[said])
    return Excerpter(table, reviews, points, blocked_passages(reviews, [Edit(BLOCK, "", text) for text in blocked]))


def excerpt(row, **options):
    return excerpter(row, **options).alone().texts[0].as_py()


def page(*rows):
    places = np.arange(len(rows))
    return excerpter(*rows).together(places, 0 * places, places).texts.to_pylist()


def test_the_telling_passages_are_kept_in_their_order_and_each_cut_is_marked():
    assert excerpt(f"{STORY} {SPOUT} {LID} So be it.") == f"… {SPOUT} {LID} …"
    assert excerpt(f"{SPOUT} {STORY} {LID}") == f"{SPOUT} … {LID}"


def test_a_short_review_is_whole_and_a_title_serves_only_without_a_text():
    assert excerpt({"title": LID, "text": "Oh well. ☕"}) == "Oh well. ☕"
    assert excerpt({"title": "Über lid", "text": f"{STORY} {SPOUT}"}) == f"… {SPOUT}"
    assert excerpt({"title": LID}) == LID
    assert excerpt({}) is None


def test_an_item_of_a_list_keeps_its_sign():
    assert excerpt(f"{STORY}\n+ {BOILS}\n+ {QUIET}") == f"… + {BOILS}\n+ {QUIET}"


def test_an_excerpt_keeps_the_verdict_of_the_stars():
    text = f"{BOILS} {QUIET} {HANDLE} {STORY} {SPOUT}"
    assert excerpt({"text": text, "rating": 1}) == f"… {SPOUT}"
    assert excerpt({"text": text, "rating": 4}) == f"{BOILS} {QUIET} {HANDLE} … {SPOUT}"


def test_the_excerpts_of_a_page_repeat_no_point():
    assert page(f"{LID} {STORY}", f"{LID} {SPOUT} {STORY}", f"{LID} {BOILS}") == [
        f"{LID} …",
        f"… {SPOUT} …",
        f"… {BOILS}",
    ]
    assert page("Mine is blue. So be it.", "Mine is blue. Hers is red.")[1] == "… Hers is red."


def test_a_critic_repeats_a_complaint_rather_than_seem_to_praise():
    assert page(LID, {"text": f"{BOILS} {STORY} {LID}", "rating": 1}) == [LID, f"… {LID}"]


@pytest.mark.parametrize("stray", ["A splash of vinegar clears it.", "That went away in a week.", "Or so they say."])
def test_a_sentence_that_points_back_is_shown_only_after_what_it_points_to(stray):
    assert page(LID, f"{LID} {stray}")[1].startswith(LID)
    assert page(LID, f"{LID} {stray} {BOILS}")[1] == f"… {BOILS}"


@pytest.mark.parametrize("verdict", ["I love it.", "Avoid it.", "There is no filter in it."])
def test_a_sentence_on_the_product_does_not_point_back(verdict):
    assert page(LID, f"{LID} {verdict} {BOILS}")[1] == f"… {verdict} {BOILS}"


def test_a_cut_does_not_drop_the_but_of_a_long_sentence():
    praise = f"For a few weeks it was {'very ' * 30}good,"
    turn = f"but then it gave off {'very ' * 30}black smoke."
    assert excerpt(f"{praise} {turn} Oh well.", is_read=False).startswith(f"… {turn}")


@pytest.mark.parametrize("is_read", [True, False])
@pytest.mark.parametrize(
    "unfit", ["The fucking thing leaks.", "Call me on [phone number].", "See https://example.com/x.", "My secret word."]
)
def test_swearing_details_links_and_blocked_quotes_are_cut(unfit, is_read):
    options = {"is_read": is_read, "blocked": ["SECRET word"]}
    assert excerpt(f"{LID} {unfit} {SPOUT}", **options) == f"{LID} … {SPOUT}"
    assert excerpt(unfit, **options) is None
    assert excerpt({"title": unfit, "text": f"{LID} {unfit}"}, **options) == f"{LID} …"


@pytest.mark.parametrize(
    "text", ["It is as if a tank had sex with a teapot.", "Not my proudest fap.", "Follow my Steam curator for more."]
)
def test_a_sexual_joke_and_a_call_to_ones_own_channel_are_cut(text):
    assert excerpt(f"{LID} {text} {SPOUT}") == f"{LID} … {SPOUT}"


@pytest.mark.parametrize(
    "text",
    [
        *("It has sex scenes.", "The nipple is soft.", "Erection of the tent is quick.", "Это спорно."),
        *("I had to pull the jack off.", "When I visit my profile it crashes.", "It can follow me on the trail."),
    ],
)
def test_plain_words_for_what_is_sold_are_quoted(text):
    assert excerpt(text) == text


def test_explicit_words_are_quoted_only_where_the_title_shows_them_to_be_normal():
    honest = "It slipped off during sex."
    assert excerpt(honest) is None
    assert excerpt(honest, title="Thin condoms") == honest
    assert excerpt(honest, title="Sexy summer dress") is None


def test_a_blocked_quote_may_have_several_sentences():
    made = excerpter(f"{LID} {SPOUT} {QUIET}", LID, blocked=[f"{LID} The spout drips"])
    assert made.alone().texts.to_pylist() == [f"… {QUIET}", LID]


@pytest.mark.parametrize("is_read", [True, False])
def test_a_spoiler_is_cut_and_the_cut_is_marked(is_read):
    tagged = {"text": f"{LID}\n{SPOUT}", "shown_text": f"The cat dies. {LID} The dog did it. {SPOUT}"}
    assert excerpt(tagged, is_read=is_read) == f"… {LID} … {SPOUT}"
    assert excerpt({"text": "", "shown_text": "The cat dies."}, is_read=is_read) is None
    assert excerpt(f"{LID} Spoiler alert! The cat dies.", is_read=is_read) == f"{LID} …"


@pytest.mark.parametrize("text", ["No spoilers ahead. It is fun.", "The rear spoiler fits.", "Spoiler fits well."])
def test_not_every_spoiler_is_one(text):
    assert excerpt(text) == text


def test_without_a_reader_the_opening_and_the_close_are_kept():
    found = excerpt(f"I had high hopes of this kettle. {STORY} In the end I sent it back.", is_read=False)
    assert found.startswith("I had high hopes of this kettle.")
    assert found.endswith("In the end I sent it back.")


PIECES = [*SAID, STORY, "ü" * 150, "日本語です。", "word " * 60, "\n", "\n\n- ", "+", " ", "😀", "shit.", "1. ", "?!"]
TEXT = st.none() | st.lists(st.sampled_from(PIECES), max_size=9).map(lambda pieces: " ".join(pieces).strip())


@given(st.lists(st.fixed_dictionaries({"title": TEXT, "text": TEXT}), min_size=1, max_size=5), st.booleans())
def test_any_excerpt_is_short_and_in_its_reviews_own_words_and_order(rows, is_read):
    made, places = excerpter(*rows, is_read=is_read), np.arange(len(rows))
    alone = made.alone().texts.to_pylist()
    for row, found in zip(2 * rows, alone + made.together(places, 0 * places, places).texts.to_pylist(), strict=True):
        text, done = row["text"] or row["title"], 0
        assert found is None or (0 < len(found) <= 320 and "shit" not in found)
        for piece in found.split("…") if found else ():
            done = text.index(piece.strip(), done) + len(piece.strip())
        assert found is None or "…" in found or found == text
