"""The order of a group's reviews before any top is chosen, from which its products' pages are built."""

from typing import NamedTuple

import numpy as np

from model.display.merit import age_penalties, ages_in_group, merit_of, places_by, reading_merit, recent_among
from model.display.near_duplicates import originals_of
from model.display.reviews import PageReviews
from model.display.settings import DisplaySettings
from model.display.votes import quality_of


class PageOrder(NamedTuple):
    ranks: np.ndarray  # the order in which reviews fill a page below its top, from 1
    merit: np.ndarray
    by_score: np.ndarray  # the place by score among the reviews without a flag, from 1
    by_content: np.ndarray  # likewise, without what context adds to the score
    reviewers: np.ndarray  # as in PageReviews
    originals: np.ndarray  # the row of the review that it repeats, or -1
    is_held_back: np.ndarray  # flagged, a near-duplicate or hidden
    is_voted_down: np.ndarray
    is_recent: np.ndarray  # its stars tell how the product is rated now
    ages: np.ndarray  # in days before the group's newest review


def page_order_of(
    reviews: PageReviews,
    scores: np.ndarray,
    by_context: np.ndarray,
    is_flagged: np.ndarray,
    is_allowed: np.ndarray,
    settings: DisplaySettings,
) -> PageOrder:
    """Near-duplicates follow the other reviews. Then come the flagged ones, and last the hidden ones.

    A review that the shop has allowed is never taken for a near-duplicate.
    """
    groups = reviews.groups
    is_out = is_flagged | reviews.is_hidden
    own_ages = ages_in_group(reviews.posted, groups)
    ages = own_ages if settings.balanced else reviews.ages
    quality = quality_of(scores, reviews.votes, reviews.down_votes, ages, groups, settings.prior_votes)

    order = np.lexsort((-scores, -quality, groups))
    # A flagged review is no original, or a padded copy could take the honest review down with it.
    sound = order[~is_out[order]]
    texts = reviews.sketches[sound], reviews.text_keys[sound]
    found = originals_of(*texts, reviews.ratings[sound], groups[sound], settings.duplicate_likeness)
    originals = np.full(len(order), -1)
    originals[sound] = np.where((found >= 0) & ~is_allowed[sound], sound[found], -1)

    tiers = originals >= 0, is_flagged, reviews.is_hidden
    by_score = places_by((-scores, *tiers), groups)
    by_content = places_by((by_context - scores, *tiers), groups) if by_context.any() else by_score
    by_votes = places_by((-scores, -quality, *tiers), groups)
    is_voted_down = reviews.down_votes > reviews.votes
    if settings.balanced:
        merit = merit_of(by_score, by_content, by_votes, np.bincount(groups)[groups], reviews.verified, is_voted_down)
        merit += reading_merit(reviews, own_ages) - age_penalties(reviews.ratings, own_ages, groups)
    else:
        merit = -np.log(by_votes)
    return PageOrder(
        ranks=places_by((by_score, -merit, *tiers), groups),
        merit=merit,
        by_score=by_score,
        by_content=by_content,
        reviewers=reviews.reviewers,
        originals=originals,
        is_held_back=is_out | (originals >= 0),
        is_voted_down=is_voted_down,
        is_recent=recent_among(reviews.ratings, own_ages, groups),
        ages=own_ages,
    )
