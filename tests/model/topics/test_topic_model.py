"""Topics, their labels and the highlights."""

import numpy as np
import pyarrow as pa
import pytest

from model.reading.record import Kind
from model.text.words import words_as_written
from model.topics.fitting import fit_topics, sample_of
from model.topics.highlights import Passages, highlights_of, polarity_of, worth_as_quote
from model.topics.labels import Word, label_of, phrases_in
from model.topics.terms import term_of
from model.topics.topic_model import quotable
from tests.topical_reviews import topical_rows
from tests.toy_encoder import of_kind, toy_encode, toy_reader

TEXTS = [row["text"] for row in topical_rows()]


@pytest.fixture(scope="module")
def reader():
    return toy_reader(TEXTS)


def read(reader, texts, share=1, encode=toy_encode):
    documents = pa.array(texts, pa.string())
    return documents, reader.read(documents, share, encode)


def topics_of(reader, texts, share=1, encode=toy_encode):
    return fit_topics(sample_of(*read(reader, texts, share, encode), reader), reader.side, encode)


@pytest.fixture(scope="module", params=[0, 1], ids=["by word vectors", "by the encoder"])
def model(request, reader):
    return topics_of(reader, TEXTS, share=request.param)


def test_praise_and_blame_of_one_thing_are_one_topic_that_is_named_after_it(model, reader):
    assert model.labels == ("battery", "price", "sound")
    text = "I love the battery. We are in town. The battery is terrible! Poor sound."
    (mentions,) = model.mentions_in(*read(reader, [text]))
    found = [(one["quote"], model.labels[one["topic"]], np.sign(one["sentiment"])) for one in mentions.as_py()]
    assert found == [
        ("I love the battery.", "battery", 1),
        ("The battery is terrible!", "battery", -1),
        ("Poor sound.", "sound", -1),
    ]


def test_a_reviews_topics_do_not_depend_on_the_reviews_beside_it(model, reader):
    texts = ["", *TEXTS[:20], "?"]
    alone = [model.mentions_in(*read(reader, [text]))[0].as_py() for text in texts]
    assert model.mentions_in(*read(reader, texts)).to_pylist() == alone


@pytest.mark.parametrize("texts", [[], ["Good."] * 100, TEXTS[:3], ["👍" * count for count in range(6, 99)]])
def test_reviews_that_say_too_little_have_no_topics(reader, texts):
    assert topics_of(reader, texts) is None


def test_a_number_is_no_label_even_if_the_encoder_takes_it_for_a_noun(reader):
    def encode(texts):
        return toy_encode([text.replace("10", "price") for text in texts])

    texts = [text.replace("price", "10") for text in TEXTS]
    assert topics_of(reader, texts, encode=encode).labels == ("battery", "sound")


def label(passages, nouns, earlier=(), reviews=None):
    words = {term_of(noun): Word(1, vector) for noun, vector in zip(nouns, np.eye(len(nouns)), strict=True)}
    rows = np.arange(len(passages))
    return label_of(rows, rows if reviews is None else np.array(reviews), phrases_in(passages), words, earlier)


def test_a_label_is_the_usual_phrase_in_its_usual_spelling():
    passages = ["Battery life is good", "poor battery life", "the battery life", "my battery died"]
    assert label(passages, ["battery", "life"]) == "battery life"
    assert label(["Der Akku hält", "Guter Akku", "Akku leer"], ["akku"]) == "Akku"
    assert label(["电池很好", "电池不行", "这个电池"], ["电池"]) == "电池"


def test_one_reviewers_own_word_is_no_label():
    assert label(["my zorp", "a zorp", "the zorp"], ["zorp"], reviews=[0, 0, 1]) is None


@pytest.mark.parametrize(("written", "noun"), [("shit", "shit"), ("bull$hit", "hit"), ("[phone number]", "phone")])
def test_a_swear_word_or_a_mask_gives_no_label(written, noun):
    assert label([f"the {noun}x", f"a {noun}x", f"my {noun}x"], [f"{noun}x"]) == f"{noun}x"
    assert label([f"the {written}", f"a {written}", f"my {written}"], [noun]) is None


def test_a_topic_keeps_its_earlier_label_while_that_fits():
    passages = ["the price", "a price", "my price", "price, cost", "the cost", "a cost"]
    assert label(passages, ["price", "cost"]) == "price"
    assert label(passages, ["price", "cost"], earlier={"cost", "sound"}) == "cost"


def test_filler_an_advert_and_a_link_are_never_quoted(reader):
    text = f"I love the sound. {of_kind(Kind.FILLER)} {of_kind(Kind.ADVERT)} I love the price at https://localhost"
    assert quotable(*read(reader, [text]))[1].to_pylist() == ["I love the sound."]


def test_words_are_found_in_scripts_with_marks_and_without_spaces():
    assert words_as_written("It isn't बहुत अच्छा, 电池好") == ["It", "isn't", "बहुत", "अच्छा", "电池", "池好"]


def test_the_stars_can_overrule_the_words_but_never_turn_them_round():
    sentiment = np.array([0.9, 0.9, -0.9, -0.9, -0.9, 0.1])
    assert polarity_of(sentiment, np.array([1, 2, 5, 4, np.nan, 5])).tolist() == [0, 1, 0, -1, -1, 0]


def test_a_question_a_fragment_or_a_few_words_are_not_quoted():
    quotes = ["The battery lasts a week.", "Does the battery last a week?", "The battery lasts a week,", "Battery ok."]
    ones = np.ones(len(quotes))
    assert np.isfinite(worth_as_quote(pa.chunked_array([quotes]), ones > 0, ones, ones, ones)).tolist() == [
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("plain", "mixed"),
    [
        ("I love the butter in this flavour.", "I love this flavour, but it is never in stock."),
        ("Der Akku hält eine Woche.", "Aber der Akku hält eine Woche."),
        ("Батарея работает отлично.", "Батарея хорошая, но тяжёлая."),
    ],
)
def test_a_sentence_with_two_verdicts_is_a_poorer_quote(plain, mixed):
    ones = np.ones(2)
    worth = worth_as_quote(pa.chunked_array([[plain, mixed]]), ones > 0, ones, ones, ones)
    assert worth[0] > worth[1] > -np.inf


def highlighted(*points):
    """Each point is a topic, a sentiment and the number of reviews that make it."""
    topics, sentiment = np.array([point[:2] for point in points for _ in range(point[2])]).T
    rows = np.arange(len(topics))
    chosen = highlights_of(Passages(rows, np.full(len(rows), np.nan), topics, sentiment, np.ones(len(rows))))
    return list(zip(topics[chosen], sentiment[chosen], strict=True))


def test_highlights_are_the_commonest_points_and_each_side_gets_its_share():
    pros, cons = ([(topic, side, 10 + topic) for topic in range(6)] for side in (1, -1))
    assert highlighted(*pros, (0, -1, 2), (1, -1, 3)) == [(5, 1), (4, 1), (3, 1), (2, 1), (1, -1)]
    assert highlighted(*cons, (0, 1, 2), (1, 1, 3)) == [(1, 1), (5, -1), (4, -1), (3, -1), (2, -1)]


def test_a_lone_complaint_is_a_highlight_only_among_few_reviews():
    assert highlighted((0, 1, 5), (1, -1, 1)) == [(0, 1), (1, -1)]
    assert highlighted((0, 1, 50), (1, -1, 1)) == [(0, 1)]
