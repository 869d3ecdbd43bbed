"""Takes out what a text says more than once."""

import re
from itertools import pairwise

import numpy as np

from model.text.sentences import sentences_in
from model.text.spans import Span, span_of, without
from model.text.words import WORD, words_of

# A run of this many words is a repeat wherever it comes again. A shorter one must follow itself directly.
LONG_RUN_WORDS = 8
# A phrase this short, said three times in a row, is filler: "blah blah blah". It does not even count once.
FILLER_WORDS = 3
FILLER_TIMES = 3
# A few characters, four times or more in a row: "!!!!", "goooood", "hahahaha". Numbers such as 10000 are spared.
STRETCH = re.compile(r"(\D{1,6}?)\1{3,}")
# For `_equals_itself_later`: a distance, and a zero for each character or word that must come again at it.
STRETCHED = {size: bytes(3 * size) for size in range(1, 7)}
REPEATED = {distance: bytes(max(2, distance)) for distance in range(1, LONG_RUN_WORDS)}


def without_repeats(text: str) -> str:
    """Returns the text with each run of words, each sentence and each stretch of characters said once."""
    text = _without_repeated_words(text)
    if _may_stretch(text):
        text = STRETCH.sub(r"\1", text)
    return _without_repeated_sentences(text)


def _may_stretch(text: str) -> bool:
    """STRETCH is slow, and most texts are cleared here."""
    return _equals_itself_later(text.encode("latin-1", "replace"), STRETCHED)


def _may_repeat_words(words: tuple[str, ...]) -> bool:
    """Clears most texts by one byte of each word's hash."""
    codes = np.fromiter(map(hash, words), np.int64, len(words)).astype(np.uint8).tobytes()
    if _equals_itself_later(codes, REPEATED):
        return True
    if len(codes) <= LONG_RUN_WORDS:
        return False
    long_runs = np.sort(np.ndarray(len(codes) - LONG_RUN_WORDS + 1, f"u{LONG_RUN_WORDS}", codes, strides=1))
    return b"\1" in (long_runs[1:] == long_runs[:-1]).tobytes()


def _equals_itself_later(codes: bytes, runs: dict[int, bytes]) -> bool:
    """Tells whether, at one of the distances, so many codes in a row come again. There, the two XOR to zeros."""
    number = int.from_bytes(codes)
    return any(zeros in (number ^ number >> 8 * distance).to_bytes(len(codes)) for distance, zeros in runs.items())


def _without_repeated_words(text: str) -> str:
    words = words_of(text)
    if text == text.strip() and not _may_repeat_words(words):
        return text
    pairs = list(pairwise(words))
    if len(set(pairs)) == len(pairs):
        return text

    places: list[re.Match[str]] = []
    repeats: list[Span] = []
    fillers: list[Span] = []
    first_seen: dict[tuple[str, str], int] = {}
    last_seen: dict[tuple[str, str], int] = {}
    next_unread = 0
    for here, pair in enumerate(pairs):
        if here >= next_unread and pair in first_seen:
            for earlier in (last_seen[pair], first_seen[pair]):
                length = _common_words(words, earlier, here)
                distance = here - earlier
                if length >= min(distance, LONG_RUN_WORDS):
                    places = places or list(WORD.finditer(text))
                    next_unread = here + length
                    repeats.append(span_of(text, places, here, next_unread))
                    if distance <= FILLER_WORDS and length >= (FILLER_TIMES - 1) * distance:
                        fillers.append(span_of(text, places, earlier, here))
                    break
        first_seen.setdefault(pair, here)
        last_seen[pair] = here
    return without(text, repeats + fillers) or without(text, repeats)


def _common_words(words: tuple[str, ...], earlier: int, later: int) -> int:
    """Counts how many words from `later` on equal those from `earlier` on."""
    length = 0
    while later + length < len(words) and words[earlier + length] == words[later + length]:
        length += 1
    return length


def _without_repeated_sentences(text: str) -> str:
    distinct: dict[str, str] = {}
    for sentence in sentences_in(text):
        distinct.setdefault(sentence.lower().strip(" \n.!?。"), sentence)
    return "".join(distinct.values()).strip()
