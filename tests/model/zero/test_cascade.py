"""Which reviews the cascade matches, and which of those matches reach a score."""

import numpy as np

from model.junk.flags import OFF_TOPIC, Flag
from model.zero.cascade import Candidates, cascade
from model.zero.matching import Match, MatchWeights
from model.zero.text_match import TextMatch

REVIEWS, TOP = 60, 5
SCORES = np.linspace(6, 5, REVIEWS, dtype=np.float32)
WEIGHTS = MatchWeights(np.array([1.0, 0, 0, 0]), np.zeros(4))


def checked(junk, votes):
    """Runs the cascade on one product whose page is sorted by votes and then by score."""

    def match(rows):
        verdicts = [(0.2, Flag(OFF_TOPIC, "")) if row in junk else (1, None) for row in rows]
        return [Match(TextMatch([], share, np.nan, np.nan, None, None, flag, False)) for share, flag in verdicts]

    def page_order(scores, is_flagged):
        return np.lexsort((-scores, -votes, is_flagged)).argsort() + 1

    nothing = np.zeros(REVIEWS, bool)
    candidates = Candidates(np.zeros(REVIEWS, int), np.arange(REVIEWS), SCORES, nothing, nothing, nothing)
    return cascade(candidates, match, WEIGHTS, TOP, page_order)


def test_only_the_top_is_matched_when_it_is_sound():
    assert set(checked(set(), np.zeros(REVIEWS)).matches) == set(range(TOP))


def test_a_flood_of_junk_is_matched_down_to_five_sound_reviews():
    found = checked(set(range(40)), np.zeros(REVIEWS))
    assert np.flatnonzero(found.is_flagged).tolist() == list(range(40))
    assert np.argsort(-found.scores)[:TOP].tolist() == list(range(40, 45))
    assert set(range(40, 45)) <= set(found.matches)


def test_junk_that_votes_lift_is_flagged_and_keeps_its_score():
    votes = np.zeros(REVIEWS)
    unvoted = checked({0, 50}, votes)
    votes[50] = 9
    voted = checked({0, 50}, votes)
    assert (unvoted.is_flagged[50], voted.is_flagged[50]) == (False, True)
    assert voted.scores.tolist() == unvoted.scores.tolist()
    assert voted.scores[0] == np.float32(6 + np.log(0.2))
