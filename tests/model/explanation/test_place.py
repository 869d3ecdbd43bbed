import pytest

from model.explanation.place import Page, why_there

REVIEW = {"is_hidden": False, "display_reason": None, "votes": 1, "down_votes": None}
PAGE = Page(reviews=24, held_back_above=0, is_control=False, is_shared=False, knows=["stars"])


@pytest.mark.parametrize(
    ("place", "rank", "reason", "page", "cause"),
    [
        (1, 14, "33 helpful votes", {}, "it has 33 helpful votes; its score alone ranks 14 of 24"),
        (1, 1, "covers lid", {}, "its score ranks 1 of 24; besides, it covers lid"),
        (
            15,
            21,
            None,
            {"held_back_above": 6},
            "its score ranks 21 of 24, with 6 flagged or hidden reviews above it left aside",
        ),
        (15, 21, None, {}, "its score ranks 21 of 24, and it has 1 helpful vote"),
        (7, 2, None, {}, "its score ranks 2 of 24, and the page also weighs stars, length and topics"),
        (
            41,
            18,
            None,
            {"is_shared": True},
            "its score ranks 18 of 24 for this product, and the page also has the reviews of its variants",
        ),
    ],
)
def test_the_sentence_names_what_decided(place, rank, reason, page, cause):
    review = REVIEW | {"display_rank": place, "rank": rank, "display_reason": reason}
    assert why_there(review, [], PAGE._replace(**page)) == f"This review is shown at place {place} because {cause}."
