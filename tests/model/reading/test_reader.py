from unittest.mock import Mock

import numpy as np
import pyarrow as pa
import pytest

from model.reading.fitting import SAMPLE_PASSAGES, encoder_share
from model.reading.heads import examples
from model.reading.record import LEAST_SIDE, Kind
from tests.topical_reviews import ENDINGS, topical_rows
from tests.toy_encoder import of_kind, toy_encode, toy_reader

ALL_TEXTS = [row["text"] for row in topical_rows(400)]
TEXTS, LATER_TEXTS = ALL_TEXTS[::2], ALL_TEXTS[1::2]


@pytest.fixture(scope="module")
def reader():
    return toy_reader(TEXTS)


@pytest.mark.parametrize("share", [0, 1])
def test_word_vectors_and_the_encoder_both_tell_the_side_the_kind_and_the_substance(reader, share):
    text = f"I love the price. The sound is terrible. {of_kind(Kind.FILLER)} {of_kind(Kind.DELIVERY)}"
    read = reader.read(pa.array([text]), share, toy_encode)
    assert read.chances.argmax(1).tolist() == [Kind.FINDING, Kind.FINDING, Kind.FILLER, Kind.DELIVERY]
    assert read.sides.round().tolist() == [1, -1, 0, 0]
    assert read.tells[:2].min() > 0.5 > read.tells[2:].max()


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_a_passages_reading_does_not_depend_on_its_batch(reader, share, monkeypatch):
    monkeypatch.setattr("model.reading.reader.PASSAGES_AT_ONCE", 7)
    texts = ["", *LATER_TEXTS[:30], "?", "好", of_kind(Kind.ADVERT)]

    def stored(texts):
        return reader.read(pa.array(texts), share, toy_encode).as_lists(len(texts)).to_pylist()

    assert stored(texts) == [stored([text])[0] for text in texts]


@pytest.mark.parametrize(("share", "give_or_take"), [(0, 0), (0.05, 0.025), (0.3, 0.06), (1, 0)])
def test_the_encoder_reads_about_the_share_asked_of_later_texts(reader, share, give_or_take):
    encode = Mock(wraps=toy_encode)
    read = reader.read(pa.array(LATER_TEXTS), share, encode)
    assert read.is_encoded.mean() == pytest.approx(share, abs=give_or_take)
    assert [len(call.args[0]) for call in encode.call_args_list] == ([read.is_encoded.sum()] if share else [])


def test_a_small_share_goes_to_what_may_be_junk_or_a_hazard(reader):
    junk = " ".join(of_kind(Kind.ADVERT, ending) for ending in ENDINGS[:6])
    read = reader.read(pa.array([junk, of_kind(Kind.HAZARD), *LATER_TEXTS]), 0.01, toy_encode)
    assert read.is_encoded[read.owners < 2].all()
    assert read.is_encoded.mean() < 0.03


def test_stars_teach_what_is_a_complaint_in_this_shop(reader):
    texts = ["The sound, after all.", "The sound, without a doubt."]
    assert abs(reader.read(pa.array(texts), 0, toy_encode).sides).max() < LEAST_SIDE
    taught = toy_reader(texts * 100, stars=[1, 5] * 100)
    complaint, praise = taught.read(pa.array(texts), 0, toy_encode).sides
    assert complaint < -LEAST_SIDE < LEAST_SIDE < praise


@pytest.mark.parametrize("texts", [[], ["", "👍", "!"]])
def test_a_reader_from_a_shop_without_words_reads_later_texts(texts):
    reader = toy_reader(texts)
    assert len(reader.read(pa.array(texts, pa.string()), 1, toy_encode).owners) == 0
    assert reader.read(pa.array(["I hate the sound."]), 0.5, toy_encode).sides.round().tolist() == [-1]


def test_the_encoder_reads_all_of_a_small_shop_and_ever_less_of_a_larger_one():
    sizes = np.array([SAMPLE_PASSAGES + 1, 1e5, 1e7])
    shares = np.array([encoder_share(size) for size in sizes])
    assert encoder_share(0) == encoder_share(SAMPLE_PASSAGES) == 1 > shares[0] > shares[1] > shares[2]
    assert (np.diff(shares * sizes) > 0).all()


def test_the_examples_are_distinct_and_teach_every_kind_and_side():
    taught = examples()
    assert len(set(taught.texts)) == len(taught.texts)
    assert (set(taught.kinds), set(taught.sides)) == (set(Kind), {-1, 0, 1})
    assert 0 <= taught.tells.min() < taught.tells.max() <= 1
