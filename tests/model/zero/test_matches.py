"""Matches, signals and flags, on passages that are made by hand: each subject has an axis of its own."""

import numpy as np
import pyarrow as pa
import pytest

from model.reading.record import VECTOR_SIZE, Kind, Passages
from model.text.split import split
from model.zero.matching import Texts
from model.zero.scores import MATCH_WEIGHTS
from model.zero.telling import LEAST_SHARE, TEXT_SIGNALS

KINDS = {"kettle": Kind.FINDING, "boots": Kind.FINDING} | {kind.name.lower(): kind for kind in Kind}
OTHERS = [["kettle"] * 2] * 8
OWN = 1


def texts_of(subjects, others=OTHERS, chance=1, side=0, is_critical=False, is_encoded=True, are_flagged=False):
    """A description, the review OWN, and other reviews. Each passage has 70 bytes, and names its subject first."""
    documents = pa.array(
        " ".join(
            f"{subject} is in passage {place} of text {text} ".ljust(69, "x") + "." for place, subject in enumerate(own)
        )
        for text, own in enumerate([["kettle"], subjects, *others])
    )
    spans = split(documents)
    named = [passage.split()[0] for passage in spans.texts(documents).to_pylist()]
    rows, is_own = np.arange(len(named)), spans.owners == OWN
    vectors, chances = np.zeros((len(rows), VECTOR_SIZE), np.int8), np.zeros((len(rows), len(Kind)))
    vectors[rows, [list(KINDS).index(subject) for subject in named]] = vectors[rows, len(KINDS) + rows] = 100
    chances[rows, [KINDS[subject] for subject in named]] = np.where(is_own, chance, 1)
    chances[:, Kind.FINDING] += 1 - chances.sum(1)
    passages = Passages(
        *spans, vectors, side * is_own, np.full(len(rows), 0.5), chances, np.full(len(rows), is_encoded)
    )
    numbers = np.arange(len(documents))
    return Texts(
        documents,
        pa.array(bytes([number]) for number in numbers.tolist()),
        np.zeros_like(numbers),
        passages,
        content_sizes=np.array([len(text) for text in documents.to_pylist()]),
        is_flagged=are_flagged & (numbers > OWN),
        is_critical=is_critical & (numbers == OWN),
    )


def signals(subjects, **how):
    return dict(zip(TEXT_SIGNALS, texts_of(subjects, **how).matches_of(np.array([OWN])).signals[0, :-1], strict=True))


def score(subjects):
    texts = texts_of(subjects)
    return np.log(texts.content_sizes[OWN]) + MATCH_WEIGHTS.terms(texts.matches_of(np.array([OWN]))).sum()


def flag(subjects, **how):
    found = texts_of(subjects, **how).flags().get(OWN)
    return found and found.flag


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("filler", "filler"),
        ("advert", "advert"),
        ("delivery", "delivery_only"),
        ("unrelated", "off_topic"),
        ("boots", "off_topic"),
    ],
)
def test_a_long_review_of_something_else_is_flagged_with_a_quotation_though_others_do_the_same(subject, expected):
    others = [*OTHERS, *[["delivery", "advert", "filler", "unrelated"]] * 8]
    found = texts_of([subject] * 6, others).flags()[OWN]
    assert found.flag == expected
    assert f"“{subject} is in" in found.evidence
    assert score([subject] * 6) < score(["kettle"])


@pytest.mark.parametrize("subject", ["kettle", "verdict", "service", "hazard", "unreadable"])
def test_the_product_talk_that_fits_any_goods_and_an_unknown_language_lose_nothing(subject):
    found = signals([subject] * 6)
    assert (flag([subject] * 6), found["filler"], found["on the subject"]) == (None, 0, 0)


@pytest.mark.parametrize("junk", ["filler", "delivery", "advert", "unrelated"])
@pytest.mark.parametrize("count", [1, 3, 20])
def test_padding_adds_nothing_to_a_score_wherever_it_stands(junk, count):
    plain = ["kettle"] * 3
    for place in range(len(plain) + 1):
        assert score([*plain[:place], *[junk] * count, *plain[place:]]) < score(plain) + 0.01
    assert score([*plain, *["kettle"] * count]) > score(plain) + 0.25


def test_a_review_that_strays_loses_that_share_or_if_it_is_much_more_and_is_not_flagged():
    a_little, half = ["kettle"] * 8 + ["delivery"] * 2, ["kettle"] * 5 + ["delivery"] * 5
    assert flag(a_little) is flag(half) is None
    assert np.exp(signals(a_little)["on the subject"]) == pytest.approx(0.8, abs=0.05)
    assert np.exp(signals(half)["on the subject"]) == pytest.approx(0.3, abs=0.05)
    assert np.exp(signals(["filler"] * 5)["filler"]) < LEAST_SHARE


@pytest.mark.parametrize("critic", [{"is_critical": True}, {"side": -0.5}])
def test_a_critic_is_flagged_only_if_that_is_clear_and_never_as_off_topic(critic):
    assert (flag(["filler"] * 6, chance=0.55), flag(["filler"] * 6, chance=0.55, **critic)) == ("filler", None)
    assert flag(["filler"] * 6, chance=0.9, **critic) == "filler"
    assert flag(["boots"] * 6, **critic) is None


def test_bad_news_is_off_topic_unless_it_has_a_critics_stars():
    assert flag(["unrelated"] * 6, side=-0.5) == "off_topic"
    assert flag(["unrelated"] * 6, is_critical=True) is None


def test_a_short_text_is_flagged_only_if_that_is_clear():
    assert (flag(["advert"] * 6, chance=0.6), flag(["advert"], chance=0.6)) == ("advert", None)
    assert flag(["advert"]) == "advert"
    assert flag(["boots"]) is None


def test_no_flag_rests_on_word_vectors_alone_an_unknown_language_or_too_few_other_reviews():
    assert flag(["boots"] * 6, is_encoded=False) is None
    assert flag(["delivery"] * 6 + ["unreadable"] * 2) is None
    assert flag(["boots"] * 6, others=OTHERS[:2]) is None
    assert flag(["boots"] * 6, are_flagged=True) is None


def test_a_passage_is_matched_with_the_description_and_other_reviews_but_never_its_own():
    texts = texts_of(["kettle", "boots", "boots"])
    ((kettle, boots, _),) = texts.in_full(np.array([OWN]))
    assert kettle.with_description == (texts.documents[0].as_py(), b"\0", pytest.approx(0.5))
    assert (kettle.with_reviews.key[0] > OWN, kettle.with_reviews.cosine) == (True, pytest.approx(0.5))
    assert boots.with_reviews is None
    assert [signals([subject])["review match"] for subject in ("kettle", "boots")] == pytest.approx([0.5, 0])


def test_a_text_without_passages_is_not_flagged_and_has_a_score():
    texts = texts_of([])
    assert texts.flags() == {}
    assert np.isfinite(MATCH_WEIGHTS.terms(texts.matches_of(np.array([OWN])))).all()
