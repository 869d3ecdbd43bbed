"""The text match, on vectors that are made by hand: each subject has an axis of its own."""

import numpy as np
import pytest
from model.zero.reference import Product, Review, Source

from model.text.passages import MOST_ENCODED, passages_to_encode
from model.zero.text_match import SECOND_READING, Space, match_text

SUBJECTS = ("advert", "delivery", "talk", "news", "unreadable", "kettle", "football")
AXES = dict(zip(SUBJECTS, np.eye(len(SUBJECTS), dtype=np.float32), strict=True))
SPACE = Space(np.zeros(len(AXES), np.float32), *(AXES[subject][None] for subject in SUBJECTS[:5]))
# A detail of the product that no other review mentions, and that the encoder finds a little like talk of delivery.
AXES["detail"] = 0.3 * AXES["kettle"] + 0.38 * AXES["delivery"] + 0.875 * AXES["football"]


def sentences(subjects, start=0):
    return [
        f"{subject} is what sentence {place} of this text is about." for place, subject in enumerate(subjects, start)
    ]


def text_match(subjects, others=("kettle",) * 20):
    own, theirs = sentences(subjects), sentences(others, start=100)
    product = Product(0, [], (), [Source(passage, b"other") for passage in theirs], [])
    vectors = {passage: AXES[passage.split()[0]] for passage in own + theirs}
    return match_text(Review(b"own", " ".join(own)), product, SECOND_READING, vectors, SPACE)


@pytest.mark.parametrize(
    ("subject", "flag"), [("football", "off_topic"), ("advert", "advert"), ("delivery", "delivery_only")]
)
def test_a_long_review_of_something_else_is_flagged_with_a_quotation(subject, flag):
    found = text_match([subject] * 5, others=["kettle"] * 20 + ["delivery"] * 8)
    assert (found.flag.flag, found.share) == (flag, 0)
    assert f"“{subject} is what" in found.flag.evidence


@pytest.mark.parametrize("subject", ["kettle", "talk", "unreadable"])
def test_the_product_ordinary_review_talk_and_an_unknown_language_lose_nothing(subject):
    found = text_match([subject] * 5)
    assert (found.flag, found.share) == (None, 1)


def test_a_review_that_strays_loses_score_and_is_not_flagged():
    found = text_match(["kettle", "football", "football", "football"])
    assert found.flag is None
    assert found.share == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("subjects", "share"),
    [
        (["kettle", "detail", "detail", "detail"], 1),
        (["kettle", "detail", "detail", "delivery"], 0.25),
        (["detail", "detail", "detail", "detail"], 0),
    ],
)
def test_a_faint_likeness_to_delivery_does_not_count_against_a_review_of_the_product(subjects, share):
    assert text_match(subjects).share == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(
    ("subjects", "is_flagged"),
    [
        (["delivery", "delivery", "unreadable"], False),
        (["delivery", "delivery", "delivery"], True),
        (["delivery", "delivery", "delivery", "unreadable"], True),
        (["football", *["unreadable"] * 9], False),
    ],
)
def test_a_flag_needs_more_than_a_passage_that_may_have_been_misread(subjects, is_flagged):
    assert (text_match(subjects).flag is not None) == is_flagged


def test_a_short_review_and_a_products_only_review_are_not_flagged():
    assert text_match(["football"]).flag is None
    assert text_match(["football"] * 5, others=[]).flag is None


def test_passages_keep_every_word_and_fit_the_encoder():
    text = "Wow. " + "It boils and boils, " * 30 + "and then it stops. Good."
    assert " ".join(passages_to_encode(text)) == text
    assert max(map(len, passages_to_encode(text))) <= MOST_ENCODED + 12
