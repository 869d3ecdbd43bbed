"""The reasons that a match on the pretrained encoders adds to a score, with the sentences and regions that matched."""

from collections.abc import Container

from model.encoders.grid import place_of
from model.explanation.reasons import Reason
from model.junk.flags import quoted
from model.zero.matching import MATCH_SIGNALS, Match, MatchWeights
from model.zero.photo_match import PhotoMatch
from model.zero.text_match import PassageMatch, TextMatch

# A passage below this relevance is quoted as the one that is off the subject.
WEAK = 0.5


def match_reasons(match: Match, weights: MatchWeights) -> list[Reason]:
    evidence: list[str | None] = [None] * len(MATCH_SIGNALS)
    if text := match.text:
        evidence[:3] = _subject(text), _closest(text.with_reviews), _closest(text.with_description)
    if match.photos:
        evidence[3] = _photos(match.photos)
    terms = weights.terms([match])[0].tolist()
    return [Reason(*reason) for reason in zip(MATCH_SIGNALS, terms, evidence, strict=True) if reason[1]]


def without_passages_of(hidden: Container[bytes], match: Match) -> Match:
    """Takes out the passages of the texts with these keys, so that they are not quoted. The signals stay the same."""
    if (text := match.text) is None:
        return match

    def shown(one: PassageMatch) -> PassageMatch:
        return one._replace(source=None) if one.source and one.source.key in hidden else one

    closest = text.with_reviews and shown(text.with_reviews)
    return match._replace(text=text._replace(passages=list(map(shown, text.passages)), with_reviews=closest))


def _subject(text: TextMatch) -> str:
    finding = f"{text.share:.0%} of what was read is about the product"
    weakest = min(text.passages, key=lambda passage: passage.relevance)
    return f"{finding}, but not {quoted(weakest.passage)}" if weakest.relevance < WEAK else finding


def _closest(match: PassageMatch | None) -> str | None:
    if match is None or match.source is None:
        return None
    return f"{quoted(match.passage)} matches {quoted(match.source.passage)} at {match.cosine:.2f}"


def _photos(photos: PhotoMatch) -> str:
    best = photos.regions[0]
    other = "the product's photo" if photos.is_with_product else "another review's photo"
    regions = f"its {place_of(best.cell)} and that one's {place_of(best.other_cell)}"
    return f"a photo matches {other} at {photos.likeness:.2f}, most closely in {regions}"
