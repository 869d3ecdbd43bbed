"""How much each review deserves a place on its page, whatever stands beside it."""

import numpy as np

from model.display.points import MAIN, RAISED, count_of
from model.display.reviews import PageReviews
from model.ragged import positions_of

# Merit follows the logarithm of a review's place, so hundreds of votes weigh no more than a few do elsewhere.
WEIGHT_OF_SCORE = 0.6
WEIGHT_OF_VOTES = 0.4
# Among few reviews, even the last place is a small number. So merit also falls once this share scores better.
FREE_DEPTH = 0.3
PENALTY_PER_DEPTH = 3.0
VERIFIED_BONUS = 0.25
# More than a review can gain by a few topics that it alone covers.
VOTED_DOWN_PENALTY = 10.0
# "The product as it is now" is what this many of its latest reviews say.
RECENT_REVIEWS = 100
LEAST_REVIEWS_TO_COMPARE = 10
# Ratings have moved if the recent and the older mean differ by this many standard errors.
STANDARD_ERRORS = 2
PENALTY_PER_STAR_MOVED = 3.0
GREATEST_AGE_PENALTY = 2.0
DAYS_TO_FULL_PENALTY = 365
PER_TOPIC_OF_EXCERPT = 0.4
NO_EXCERPT = 3.0
# A joke wins votes, and a long one a good score too. But little of it tells of the product.
PER_FOCUS = 8.0
LONG_FROM = 2500
PER_DOUBLING = 2.0
# Days before the product's newest review, and what a review loses at each.
OLD_AGES, FOR_OLD_AGE = (3 * 365, 7 * 365), (0, 3.0)


def places_by(keys: tuple[np.ndarray, ...], groups: np.ndarray) -> np.ndarray:
    """Returns each review's place in its group, from 1. As in np.lexsort, the last key decides first."""
    places = np.empty(len(groups), np.int64)
    places[np.lexsort((*keys, groups))] = positions_of(np.bincount(groups)) + 1
    return places


def ages_in_group(posted: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns the days from each review to its group's newest one, so that other products cannot change a page."""
    newest = np.full(groups.max() + 1, np.nan)
    np.fmax.at(newest, groups, posted)
    return (newest[groups] - posted).round(9)  # So that the date that is ranked leaves no trace in them.


def recency_of(ratings: np.ndarray, ages: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns each review's place among its group's rated reviews, from the newest."""
    return places_by((np.nan_to_num(ages, nan=np.inf), np.isnan(ratings)), groups)


def recent_among(ratings: np.ndarray, ages: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Marks the rated reviews that tell how the product is rated now. Without dates, all of them do."""
    has_dates = np.bincount(groups, ~np.isnan(ages))[groups] > 0
    return ~np.isnan(ratings) & ((recency_of(ratings, ages, groups) <= RECENT_REVIEWS) | ~has_dates)


def merit_of(
    by_score: np.ndarray,
    by_content: np.ndarray,
    by_votes: np.ndarray,
    sizes: np.ndarray,
    verified: np.ndarray,
    is_voted_down: np.ndarray,
) -> np.ndarray:
    """The first three are places, from 1, among `sizes` reviews. `verified` is 1, 0 or NaN."""
    # A following wins votes for one line too. So context lifts a review only as far as its content is sound.
    weakness = (((by_content - 1) / sizes - FREE_DEPTH) / FREE_DEPTH).clip(0, 1)
    by_score = by_score + weakness * (by_content - by_score).clip(0)
    merit = -WEIGHT_OF_SCORE * np.log(by_score) - WEIGHT_OF_VOTES * np.log(by_votes)
    merit -= PENALTY_PER_DEPTH * ((by_score - 1) / sizes - FREE_DEPTH).clip(0)
    return merit + VERIFIED_BONUS * np.nan_to_num(2 * verified - 1) - VOTED_DOWN_PENALTY * is_voted_down


def reading_merit(reviews: PageReviews, ages: np.ndarray) -> np.ndarray:
    """Returns what each review gains for what its excerpt tells, and loses for being a joke, very long or old."""
    gains = PER_TOPIC_OF_EXCERPT * count_of(reviews.points[:, RAISED] & MAIN) - NO_EXCERPT * ~reviews.has_excerpt
    for_length = PER_DOUBLING * np.log2((reviews.lengths / LONG_FROM).clip(1))
    for_age = np.interp(np.nan_to_num(ages), OLD_AGES, FOR_OLD_AGE)
    return gains + PER_FOCUS * reviews.focus - for_length - for_age


def age_penalties(ratings: np.ndarray, ages: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns what each review loses for having been written before the product's ratings moved."""

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values)[groups]

    is_known = ~np.isnan(ratings) & ~np.isnan(ages)
    window = np.minimum(RECENT_REVIEWS, total(is_known) // 2)
    is_recent = is_known & (recency_of(ratings, ages, groups) <= window)
    stars = np.nan_to_num(ratings)
    means = []
    errors = []
    for side in (is_recent, is_known & ~is_recent):
        count = total(side).clip(1)
        means.append(total(stars * side) / count)
        errors.append(total((stars - means[-1]) ** 2 * side) / count**2)
    moved = np.abs(means[0] - means[1])
    has_moved = (window >= LEAST_REVIEWS_TO_COMPARE) & (moved > STANDARD_ERRORS * np.sqrt(errors[0] + errors[1]))

    oldest_recent = np.zeros(groups.max() + 1)
    np.maximum.at(oldest_recent, groups[is_recent], ages[is_recent])
    days_before = np.nan_to_num(ages - oldest_recent[groups])
    share = np.where(days_before > 0, np.interp(days_before, [0, DAYS_TO_FULL_PENALTY], [0.5, 1]), 0)
    return has_moved * share * np.minimum(GREATEST_AGE_PENALTY, PENALTY_PER_STAR_MOVED * moved)
