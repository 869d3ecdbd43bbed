import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from model.topics.topic_model import MENTION
from pipelines.publishing.mentions import Mentions
from pipelines.publishing.quotes import quotes_of

PLAIN = "I have my own view of this battery."


def quotes(first, sentiment=1, language="en", label="battery"):
    """Two reviews make one point. The first would be the better quote."""
    reviews = pa.table(
        {
            "product_id": ["torch"] * 2,
            "review_id": ["1", "2"],
            "language": [language] * 2,
            "posted_at": pa.nulls(2, pa.timestamp("us")),
            "rating": pa.nulls(2, pa.float32()),
            "votes": pa.nulls(2, pa.int32()),
            "down_votes": pa.nulls(2, pa.int32()),
        }
    )
    traits = {"topic": 0, "sentiment": sentiment, "substance": 1, "is_named": True}
    passages = [[traits | {"quote": quote, "fit": fit}] for quote, fit in ((first, 0.9), (PLAIN, 0.5))]
    nothing = sparse.csr_array((2, 1))
    mentions = Mentions(pa.array(passages, pa.list_(MENTION)), [[label]], np.zeros(2, int), nothing, nothing, nothing)
    return quotes_of(reviews, mentions, np.zeros(2, bool))


@pytest.mark.parametrize("sentiment", [1, -1])
@pytest.mark.parametrize(
    "passage", ["What a f***ing battery this is.", "Such a dick of a battery.", "Ask [phone number] about the battery."]
)
def test_swearing_and_masks_are_counted_but_never_highlights(passage, sentiment):
    assert quotes("What a battery this one is.", sentiment)["highlight"].to_pylist() == [1, None]
    assert quotes(passage, sentiment)["highlight"].to_pylist() == [None, 1]


def test_a_word_that_is_ordinary_in_the_reviews_language_is_quoted():
    assert quotes("Der Akku ist schön dick.", language="de", label="dick")["highlight"].to_pylist() == [1, None]


@pytest.mark.parametrize("label", ["shit", "dick"])
def test_a_stored_topic_with_a_swear_word_for_its_label_is_not_shown(label):
    assert len(quotes(PLAIN, label=label)) == 0
