"""Finds the reasons for scores, by the method that fits the ranker. It costs at most one more scoring."""

from collections.abc import Iterator, Sequence

from model.explanation.of_zero import zero_reasons
from model.explanation.reasons import BASE, Reason, Scored, counted
from model.rankers.fixed import FixedRanker
from model.rankers.interface import SCORE, DirectRanker, Ranker
from model.rankers.zero import ZeroRanker

# A reason that adds less than this is counted in the base.
LEAST_CONTRIBUTION = 1e-6


def reasons_for(ranker: Ranker, scored: Scored, matched: Sequence[list[Reason]] = ()) -> list[list[Reason]]:
    """Returns each review's reasons: first the base, then the others from the largest contribution down.

    `matched` holds, for each review, the reasons that its match adds.
    """
    found = []
    of_context = context_reasons(ranker, scored)
    for row, reasons in enumerate(_unordered(ranker, scored)):
        reasons += matched[row] if matched else []
        reasons += of_context[row]
        others = [one for one in reasons if one.reason != BASE and abs(one.contribution) >= LEAST_CONTRIBUTION]
        base = Reason(BASE, sum(one.contribution for one in reasons if one not in others))
        found.append([base, *sorted(others, key=lambda one: -one.contribution)])
    return found


def context_reasons(ranker: Ranker, scored: Scored) -> list[list[Reason]]:
    found: list[list[Reason]] = [[] for _ in scored.stars]
    if ranker.context and scored.known is not None:
        context, terms = ranker.context.context, ranker.context.terms(scored.signals, scored.stars, scored.known)
        for name, added, evidence in zip(context.names, terms.tolist(), context.in_words(scored.known), strict=True):
            for reasons, term, words in zip(found, added, evidence, strict=True):
                reasons.append(Reason(name, term, words))
    return found


def _unordered(ranker: Ranker, scored: Scored) -> Iterator[list[Reason]]:
    if isinstance(ranker, FixedRanker):
        return _fixed_reasons(ranker, scored)
    if isinstance(ranker, ZeroRanker):
        return zero_reasons(scored)
    # These two modules load torch and LightGBM, which ranking by length never needs.
    if isinstance(ranker, DirectRanker):
        from model.explanation.of_networks import network_reasons

        return network_reasons(ranker, scored)
    from model.explanation.of_trees import tree_reasons

    return tree_reasons(ranker, scored)


def _fixed_reasons(ranker: FixedRanker, scored: Scored) -> Iterator[list[Reason]]:
    lengths = scored.examples.reviews["length"].to_pylist()
    for score, length in zip(scored.signals[SCORE].tolist(), lengths, strict=True):
        if ranker.baseline == "length":
            yield [Reason("length", score, counted(length, "character"))]
        else:
            yield [Reason(BASE, score)]
