"""Finds where a text says that the reviewer got something for the review."""

import re
from collections.abc import Iterator

from model.junk.words import SENTENCE, Span
from pipelines.sources import disclosure_phrases as phrases

_PATTERNS = (*phrases.PLATFORM_LINES, *phrases.FOR_THE_REVIEW, *phrases.FREE_PRODUCT)
# A gap without a bound is cheap for RE2, whose \w knows only ASCII.
SUSPECT = "|".join(_PATTERNS).replace("…", r"[^.!?。\n]*").replace(r"(?:\w+ )", r"(?:\S+ )").replace("|$)", r"|\n|$)")


def _compiled(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns).replace("…", r"[^.!?。\n]{0,70}?"), re.IGNORECASE)


PLATFORM_LINE = _compiled(rf"[\[(]?(?:{'|'.join(phrases.PLATFORM_LINES)})\.?[\])]?\.?")
FOR_THE_REVIEW = _compiled(*phrases.FOR_THE_REVIEW)
FREE_PRODUCT = _compiled(*phrases.FREE_PRODUCT)
OTHER_REASON = _compiled(phrases.OTHER_REASONS)
DENIAL = _compiled(phrases.DENIALS)
REPORT = _compiled(phrases.REPORTS)
ASSURANCE = _compiled(phrases.ASSURANCES)
# The same words in another sense. They are blanked before the search.
LOOK_ALIKE = re.compile(
    r"\b(?:(?:gluten|dairy|sugar|lactose|fat|bpa|drm|hands|hassle|cruelty|chemical|guilt|bug|nut|oil|pain|feel"
    r"|spoiler)[ -]free"
    r"|free[ -](?:shipping|delivery|returns?|replacements?|to[ -]play|time|weekend|updates?|dlc))\b",
    re.IGNORECASE,
)
CLAUSE_BREAK = re.compile(
    r"[,;:，、]\s|[，、()\[\]*]| [-–—]+ |\.{2,}|…|(?<=[a-z])[.!?]+(?=(?-i:[A-Z]))"
    r"| (?=(?:but|however|though|although|yet|aber|doch|mais|pero|mas|maar|но)\b)"
    r"| (?=(?:and|so|because|which|und|et|y|e|и) (?:i|it|its|this|these|they|the|my|we|am|was|is|have|love\w*|really"
    r"|honestly|boy|wow"
    r"|let|absolutely|now|es|ich|er|sie|il|elle|je|me|la|el|он|она)\b)"
    r"|(?<=는데|지만) |(?<=[가-힣]요) |(?<=니다) ",
    re.IGNORECASE,
)
# A new subject within a clause, where the writer left out the full stop.
RUN_ON = re.compile(r"(?<!that)(?<!when)(?<!since)(?<!because)(?<!as)(?<!if) (?:i|we) (?:\w+ )?$", re.IGNORECASE)
JOINER = re.compile(r"[\s,;:.!?…，、)\]*–—-]*+(?:(?:and|but|so|und|aber|et|mais|y|pero|и|но) )?", re.IGNORECASE)
LEAD_IN = re.compile(
    r"\W*(?:(?:full |in full )?discl\w+|(?:please )?note|n\.?b|p\.?s|fyi|btw|by the way|to be (?:honest|fair|clear)"
    r"|first(?: off| of all)?|also|yes"
    r"|however|hinweis|(?:i )?(?:did|was|have))?\W*",
    re.IGNORECASE,
)
CLAUSE_REACH = 150
# More than this after a phrase, with no mark to end the clause, is something else that the reviewer says.
LONGEST_TAIL = 70


def disclosures_in(text: str) -> list[Span]:
    """Returns the spans to cut. A finding that shares a sentence with a disclosure is left out of them."""
    spans = [line.span() for line in PLATFORM_LINE.finditer(text)]
    for pattern in (PLATFORM_LINE, LOOK_ALIKE):
        text = pattern.sub(lambda found, blank="\n" if pattern is PLATFORM_LINE else "_": blank * len(found[0]), text)
    sentences = [(found.start(), found[0].rstrip()) for found in SENTENCE.finditer(text) if found[0].strip()]
    found = [(offset, sentence, list(_disclosing(sentence))) for offset, sentence in sentences]
    if spans or any(matches for _, _, matches in found):
        for offset, sentence, matches in found:
            matches += (
                [match.span() for match in ASSURANCE.finditer(sentence)] if matches or _is_short(sentence) else []
            )
            spans += [(offset + start, offset + end) for start, end in (_clause(sentence, *match) for match in matches)]
    return spans


def _is_short(sentence: str) -> bool:
    return len(sentence) <= CLAUSE_REACH


def _disclosing(sentence: str) -> Iterator[Span]:
    for pattern in (FOR_THE_REVIEW, FREE_PRODUCT):
        for match in pattern.finditer(sentence):
            around = sentence[max(0, match.start() - CLAUSE_REACH) : match.end() + CLAUSE_REACH]
            if REPORT.search(around) or (pattern is FREE_PRODUCT and OTHER_REASON.search(around)):
                continue
            last_clause = _clause_start(sentence, match.end() - 1)
            start = _clause_start(sentence, match.start())
            # "I got no money, but a free sample in return for my review" denies only what stands before the "but".
            if "but" in sentence[last_clause : last_clause + 5]:
                start = last_clause
            if not DENIAL.search(sentence, start, match.end()):
                yield match.span()


def _clause_start(sentence: str, place: int) -> int:
    earliest = max(0, place - CLAUSE_REACH)
    ends = [found.end() for found in CLAUSE_BREAK.finditer(sentence, earliest, place + 20) if found.end() <= place]
    return ends[-1] if ends else place if earliest else 0


def _clause(sentence: str, start: int, end: int) -> Span:
    """Widens a phrase to its clause, with the marks and joining words around it."""
    first = _clause_start(sentence, start)
    run_on = RUN_ON.search(sentence, first, start)
    if run_on and sentence.count(" ", first, run_on.start()) >= 4:
        first = run_on.start()
    if first <= CLAUSE_REACH and LEAD_IN.fullmatch(sentence, 0, first):
        first = 0
    while first and sentence[first - 1] in " ,;:([*–—-":
        first -= 1
    clause_break = CLAUSE_BREAK.search(sentence, end, end + LONGEST_TAIL)
    if clause_break:
        end = clause_break.start()
    elif len(sentence) - end <= LONGEST_TAIL:
        return first, len(sentence)
    elif (space := sentence.find(" ", end, end + 20)) > 0:
        end = space
    joiner = JOINER.match(sentence, end)
    return first, joiner.end() if joiner else end
