"""Finds what a review form added to the text: the tags that the customer ticked, such as "Height 160 - 170 cm"."""

import re
from itertools import pairwise

import numpy as np

from model.junk.statistics import Statistics
from model.text.sentences import PHRASE
from model.text.spans import Span, span_of
from model.text.words import WORD, words_of

LEAST_WORDS = 6
# In a mask of a text's triples of words: stock triples that leave no word between them.
TOUCHING_TRIPLES = re.compile(rb"\x01(?:\x00{0,2}\x01)+")
# Tags are strung together without sentences. A new one shows by a colon, or by a capital after no full stop.
NEW_TAG = re.compile(r"[:：](?!//)|[^\W\d_A-ZА-Я],? +[A-ZА-Я][a-zа-я]+ [a-zа-я\d]")
MEASURE_OR_LABEL = re.compile(r"[\d:：]")
PROSE_OR_LINK = re.compile(r"[.!?](?:\s|$)|://")
# "Colour: as pictured". A few of these are a reviewer's own summary. A review of nothing else is a filled-in form.
FIELD = re.compile(r"(?<![^\n.,;|])[^\n.,;|:：]{2,30}[:：](?!//)[^\n.,;|:：]{1,28}(?:[\n.,;|]+|$)")
LEAST_FIELDS = 4
LEAST_FIELD_SHARE = 0.85
# Anyone may write a stock phrase or two. This many, each as many other reviews have it, were ticked from a list.
LEAST_PHRASES = 5
LEAST_PHRASE_SHARE = 0.5
MOST_TICKED_CHARACTERS = 600
NEXT_SENTENCE = re.compile(r"[.!?]\s+\w")


def form_tags_in(text: str, is_stock: bytes, statistics: Statistics) -> list[Span]:
    """Returns the spans of the text that are tags. `is_stock` has a byte for each triple of its words."""
    ticked = _ticked_phrases(text, statistics)
    if not MEASURE_OR_LABEL.search(text):
        return ticked
    return _fields(text) or ticked + _stock_tags(text, is_stock)


def _ticked_phrases(text: str, statistics: Statistics) -> list[Span]:
    phrases = list(PHRASE.finditer(text)) if len(text) <= MOST_TICKED_CHARACTERS else []
    least = max(LEAST_PHRASES, LEAST_PHRASE_SHARE * len(phrases))
    is_stock = np.ones(len(phrases), bool)
    spare = len(phrases) - least
    for place, phrase in enumerate(phrases):
        if spare >= 0 and not statistics.is_stock_phrase(phrase[0]):
            is_stock[place] = False
            spare -= 1
    if spare < 0:
        return []
    is_stock &= ~_are_clauses(text, phrases)
    if np.count_nonzero(is_stock) < least:
        return []
    starts = [*(phrase.start() for phrase in phrases), len(text)]
    return [(starts[place], starts[place + 1]) for place in np.flatnonzero(is_stock)]


def _are_clauses(text: str, phrases: list[re.Match[str]]) -> np.ndarray:
    """In a text of several sentences, marks the phrases that a comma joins into one. They were written, not ticked."""
    is_clause = np.zeros(len(phrases), bool)
    if NEXT_SENTENCE.search(text):
        for place, (first, second) in enumerate(pairwise(phrases)):
            if text[first.end() : second.start()].strip() == "," and second[0][0].islower():
                is_clause[place : place + 2] = True
    return is_clause


def _fields(text: str) -> list[Span]:
    if text.count(":") + text.count("：") < LEAST_FIELDS:
        return []
    spans = [field.span() for field in FIELD.finditer(text)]
    covered = sum(end - start for start, end in spans)
    return spans if len(spans) >= LEAST_FIELDS and covered >= LEAST_FIELD_SHARE * len(text) else []


def _stock_tags(text: str, is_stock: bytes) -> list[Span]:
    """Finds the stretches that many of the catalogue's reviews have word for word, and that are not prose."""
    runs = [(run.start(), run.end() + 2) for run in TOUCHING_TRIPLES.finditer(is_stock)]
    stretches = [(first, end) for first, end in runs if end - first >= LEAST_WORDS]
    if stretches and not any(colon in text for colon in ":："):  # Then only a word with a digit can make a tag.
        said = words_of(text)
        stretches = [(first, end) for first, end in stretches if MEASURE_OR_LABEL.search("".join(said[first:end]))]
    places = list(WORD.finditer(text)) if stretches else []
    spans = []
    for first, end in stretches:
        start, stop = span_of(text, places, first, end)
        stretch = text[start:stop]
        if NEW_TAG.search(stretch) and MEASURE_OR_LABEL.search(stretch) and not PROSE_OR_LINK.search(stretch):
            spans.append((start, stop))
    return spans
