"""The reasons that reading and matching add to a score, with the passages and regions that gave them."""

from collections.abc import Container, Iterable, Sequence

from model.encoders.grid import place_of
from model.explanation.reasons import Reason
from model.junk.flags import quoted
from model.zero.matching import MATCH_SIGNALS, Match, PassageMatch, Source
from model.zero.photo_match import PhotoMatch

# A passage that counts less than this is quoted as the one that does not count.
WEAK = 0.5


def match_reasons(match: Match, terms: Sequence[float]) -> list[Reason]:
    """`terms` is what each of the MATCH_SIGNALS adds to its score."""
    passages = match.passages
    evidence = (
        _lost(passages, [one.said for one in passages], "says something") if terms[0] else None,
        _lost(passages, [one.relevance for one in passages], "is about the product") if terms[1] else None,
        _substance(passages, is_raised=terms[2] > 0),
        _closest((one, one.with_reviews) for one in passages),
        _closest((one, one.with_description) for one in passages),
        match.photos and _photos(match.photos),
    )
    return [Reason(*reason) for reason in zip(MATCH_SIGNALS, terms, evidence, strict=True) if reason[1]]


def without_passages_of(hidden: Container[bytes], match: Match) -> Match:
    """Takes out the passages of the texts with these keys, so that they are not quoted. The signals stay the same."""
    passages = [
        one._replace(with_reviews=None) if one.with_reviews and one.with_reviews.key in hidden else one
        for one in match.passages
    ]
    return match._replace(passages=passages)


def _lost(passages: Sequence[PassageMatch], counts: list[float], what: str) -> str:
    if not passages or min(counts) == 1:
        return "much of it is not words"
    sizes = [len(one.passage) for one in passages]
    share = sum(size * count for size, count in zip(sizes, counts, strict=True)) / sum(sizes)
    weakest = passages[counts.index(min(counts))].passage
    return f"{share:.0%} of it {what}" + (f", but not {quoted(weakest)}" if min(counts) < WEAK else "")


def _substance(passages: Sequence[PassageMatch], is_raised: bool) -> str | None:
    if not passages:
        return None
    if is_raised:
        best = max(passages, key=lambda one: one.tells * one.counts)
        return f"it tells more than most for its length, as in {quoted(best.passage)}"
    worst = max(passages, key=lambda one: (1 - one.tells) * one.counts * len(one.passage))
    return f"it tells less than most for its length, as in {quoted(worst.passage)}"


def _closest(matches: Iterable[tuple[PassageMatch, Source | None]]) -> str | None:
    found = [(source.cosine, own.passage, source.passage) for own, source in matches if source]
    if not found:
        return None
    cosine, own, other = max(found)
    return f"{quoted(own)} matches {quoted(other)} at {cosine:.2f}"


def _photos(photos: PhotoMatch) -> str:
    best = photos.regions[0]
    other = "the product's photo" if photos.is_with_product else "another review's photo"
    regions = f"its {place_of(best.cell)} and that one's {place_of(best.other_cell)}"
    return f"a photo matches {other} at {photos.likeness:.2f}, most closely in {regions}"
