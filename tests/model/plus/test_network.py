import numpy as np
import pytest

from model.plus.held_out import HeldOut
from model.plus.network import TOP_K, USUAL, Inputs
from model.plus.training import train_network
from model.ragged import centred, owners_of
from model.signals.record import Signals
from model.signals.stacking import Stack
from model.zero.matching import MATCH_SIGNALS, unmatched
from model.zero.scores import JUNK_SIGNALS, MATCH_WEIGHTS
from model.zero.telling import PASSAGE_SIGNALS

REVIEWS = 20
DESCRIPTION, SIDE = (PASSAGE_SIGNALS.index(name) for name in ("description match", "side"))


def matches_of(reviews, random):
    owners = owners_of(random.integers(0, 7, reviews))
    passages = random.random((len(owners), len(PASSAGE_SIGNALS))).astype(np.float32)
    signals = MATCH_WEIGHTS.centres + random.normal(0, 0.1, (reviews, len(MATCH_SIGNALS)))
    sizes, counts = np.full(len(owners), 50), np.ones(len(owners))
    return unmatched(reviews)._replace(signals=signals, owners=owners, sizes=sizes, counts=counts, passages=passages)


def trained(products, cause, by_length=0.4):
    """Votes follow length, and what `cause` makes of the matches and of the experts' score."""
    random, lists = np.random.default_rng(0), Stack()
    lists.products = np.repeat(np.arange(products), REVIEWS)
    matches, (length, experts, noise) = (
        matches_of(products * REVIEWS, random),
        random.normal(size=(3, products * REVIEWS)),
    )
    votes = by_length * length + cause(matches, experts) + 0.5 * noise
    lists.grades = np.floor(centred(votes, lists.products) + 1).clip(-1, 4).astype(int)
    cheap = Signals(JUNK_SIGNALS, np.column_stack([np.exp(5 + length), np.zeros((len(length), 2))]))
    return train_network(lists, cheap, matches, HeldOut(experts, np.zeros(len(votes)), votes), seed=0)


def best_match(matches):
    return 4 * Inputs.of(matches, MATCH_WEIGHTS.centres).best[:, TOP_K]


def strong_sides(matches):
    means = Inputs.of(matches, MATCH_WEIGHTS.centres).means
    return 3 * means @ matches.passages[:, SIDE]


def departure(network, matches):
    return network.terms(matches).sum(1) / network.unit - MATCH_WEIGHTS.terms(matches).sum(1)


@pytest.mark.parametrize("cause", [best_match, strong_sides])
def test_it_leaves_premise_zero_as_far_as_the_votes_support(cause):
    unseen = matches_of(500, np.random.default_rng(1))
    few, many = (departure(trained(size, lambda matches, _: cause(matches)).network, unseen) for size in (2, 400))
    assert np.corrcoef(many, cause(unseen))[0, 1] > 0.7
    assert few.std() < 0.3 * many.std()


def test_the_experts_are_trusted_only_if_they_predict_other_products_and_junk_never_gets_cheaper():
    useless, _ = trained(200, lambda matches, experts: -5 * matches.signals[:, 0])
    useful, trust = trained(200, lambda matches, experts: experts)
    assert useless.content / useless.unit > 0.9
    assert (useful.content / useful.unit < 0.5, trust > 0) == (True, True)
    assert useless.weights[0] >= useless.unit


def test_the_experts_take_over_where_short_reviews_win():
    network, _ = trained(100, lambda matches, experts: experts, by_length=-0.4)
    assert network.content == 0


def test_the_best_matches_are_those_of_passages_that_count_and_a_score_ignores_its_batch():
    matches = matches_of(50, np.random.default_rng(2))
    matches.counts[::3] = 0
    best = Inputs.of(matches, MATCH_WEIGHTS.centres).best[:, TOP_K : 2 * TOP_K]
    for review in range(50):
        own = matches.passages[(matches.owners == review) & (matches.counts > 0), DESCRIPTION] - USUAL
        assert best[review] == pytest.approx(sorted([*own, *[0] * TOP_K], reverse=True)[:TOP_K])
    network, rows = trained(20, lambda matches, _: strong_sides(matches)).network, np.array([7, 3, 7])
    assert network.terms(matches.take(rows)) == pytest.approx(network.terms(matches)[rows], abs=1e-12)
