"""Cuts a text into the passages that the sentence encoder reads."""

import textwrap
from functools import lru_cache

import numpy as np

from model.junk.words import sentences_in

# A shorter sentence is joined to the next. Alone, "Wow." means too little to match anything.
LEAST_CHARACTERS = 40
# About as much as the encoder reads.
MOST_CHARACTERS = 160


@lru_cache(maxsize=1024)
def passages_in(text: str) -> list[str]:
    """Returns the text's sentences, each on one line, with short ones joined and long ones split."""
    passages = []
    pending = ""
    for sentence in sentences_in(text):
        pending = " ".join(f"{pending} {sentence}".split())
        if len(pending) >= LEAST_CHARACTERS:
            passages += _split(pending)
            pending = ""
    if pending and passages and len(passages[-1]) + len(pending) < MOST_CHARACTERS:
        passages[-1] += f" {pending}"
    elif pending:
        passages.append(pending)
    return passages


def spread(passages: list[str], count: int) -> list[str]:
    """Returns at most `count` passages, evenly spaced from the first to the last."""
    if len(passages) <= count:
        return passages
    return [passages[place] for place in _even_places(len(passages), count)]


@lru_cache(maxsize=1024)
def _even_places(size: int, count: int) -> list[int]:
    return np.linspace(0, size - 1, count).round().astype(int).tolist()


def _split(sentence: str) -> list[str]:
    if len(sentence) <= MOST_CHARACTERS:
        return [sentence]
    pieces = 1 + len(sentence) // MOST_CHARACTERS
    # The slack of a word or two keeps the last piece from being a scrap.
    width = len(sentence) // pieces + 12
    return textwrap.wrap(sentence, width, break_on_hyphens="-" in sentence)  # Looking for hyphens is slow.
