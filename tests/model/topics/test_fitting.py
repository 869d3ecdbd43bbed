"""A category's topics, as they are fitted with the toy encoder."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest

from model.topics.clauses import clauses_of
from model.topics.fitting import fit_topics, sample_of
from model.topics.mentions import mentions_in
from model.topics.word_classes import Classifier
from tests.topical_reviews import SENTENCES, topical_rows
from tests.toy_encoder import toy_encode, toy_reader

TEXTS = [row["text"] for row in topical_rows()]


@pytest.fixture(scope="module")
def reader():
    return toy_reader(TEXTS)


@pytest.fixture(scope="module")
def fit(reader):
    classifier = Classifier(toy_encode)

    def fitted(texts, earlier=(), encode=toy_encode):
        documents, unmarked = pa.array([f"\n{text}" for text in texts], pa.string()), np.zeros(len(texts), bool)
        sample = sample_of(documents, reader.read(documents, 1, encode), unmarked, unmarked)
        return fit_topics(sample, reader, classifier, encode, earlier)

    return fitted


def mentions(reader, model, texts, share):
    documents = pa.array([f"\n{text}" for text in texts])
    passages = reader.read(documents, share, toy_encode)
    clauses = clauses_of(
        documents, passages, partial(reader.read_at, documents=documents, share=share, encode=toy_encode)
    )
    return mentions_in(clauses, passages.owners, len(texts), model).to_pylist()


@pytest.mark.parametrize("share", [0, 1], ids=["by word vectors", "by the encoder"])
def test_praise_and_blame_of_a_thing_are_one_topic_whatever_reviews_stand_beside_them(reader, fit, share):
    model = fit(TEXTS)
    assert set(model.ids) == set(SENTENCES)
    (found,) = mentions(reader, model, ["I love the battery. The battery is terrible! Poor sound."], share)
    sides = [(model.ids[one["topic"]], np.sign(one["side"])) for one in found]
    assert sides == [("battery", 1), ("battery", -1), ("sound", -1)]

    texts = ["", *TEXTS[:20], "?", "I love the sound, but the price is terrible."]
    assert mentions(reader, model, texts, share) == [mentions(reader, model, [text], share)[0] for text in texts]


@pytest.mark.parametrize("texts", [[], ["Good."] * 100, TEXTS[:3], ["👍" * count for count in range(6, 99)]])
def test_reviews_that_say_too_little_have_no_topics(fit, texts):
    assert fit(texts) is None


@pytest.mark.parametrize("others", [[], ["Fine."], ["The."]])
def test_one_long_review_that_shares_no_word_or_one_has_no_topics(fit, others):
    assert fit([" ".join(f"The battery lasted {hours} hours." for hours in range(24)), *others]) is None


@pytest.mark.parametrize("written", ["the 10", "the shit", "this camera"])
def test_a_number_a_swear_word_and_the_kind_of_product_are_no_topics(fit, written):
    def encode(texts):
        return toy_encode([text.replace(written.split()[1], "price") for text in texts])

    texts = [text.replace("The price", "the price").replace("the price", written) for text in TEXTS]
    assert set(fit(texts, encode=encode).ids) == {"battery", "sound"}


def test_words_for_one_thing_are_one_topic_that_keeps_its_earlier_id(fit):
    def encode(texts):
        return toy_encode([text.replace("cost", "price") for text in texts])

    texts = [text.replace("price", "cost") if number % 4 == 0 else text for number, text in enumerate(TEXTS)]
    assert set(fit(texts, encode=encode).ids) == {"battery", "sound", "price"}
    assert set(fit(texts, {"cost", "gone"}, encode).ids) == {"battery", "sound", "cost"}
