"""Splits a review into the parts that an explanation credits. Unlike those that are read, they hold all of its text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.text.sentences import SENTENCE

# Bounds the work of explaining a huge text. The last passage holds all the rest.
MOST_PASSAGES = 60


class Passage(NamedTuple):
    text: str
    space: str  # what follows it
    is_title: bool = False


def passages_to_explain(title: str | None, text: str | None, most: int = MOST_PASSAGES) -> list[Passage]:
    """Splits a review into its title and its sentences, at most `most` passages in all, so that nothing is lost."""
    passages = [Passage(title, "\n", is_title=True)] if title else []
    text = text or ""
    start = 0
    has_letters = False
    for sentence in SENTENCE.finditer(text):
        if len(passages) + 1 >= most:
            break
        written = sentence[0].rstrip()
        space = sentence[0][len(written) :]
        # A list's "1." belongs to what follows it.
        has_letters = has_letters or any(map(str.isalpha, written))
        # The writer goes on after "(at last!), ". Only the scripts with stops of their own put no space after them.
        goes_on = not space and (written.endswith("'") or written.rstrip("\"”')]").endswith((".", "!", "?")))
        if has_letters and not goes_on:
            passages.append(Passage(text[start : sentence.start()] + written, space))
            start, has_letters = sentence.end(), False
    if start < len(text):
        passages.append(Passage(text[start:], ""))
    return passages


def joined(passages: Sequence[Passage], kept: Sequence[bool] | np.ndarray) -> str:
    """Joins the kept passages. Where some drop out, the widest break among theirs stays, so paragraphs survive."""
    pieces: list[str] = []
    for passage, is_kept in zip(passages, kept, strict=True):
        if is_kept:
            pieces += [passage.text, passage.space]
        elif pieces:
            pieces[-1] = max(pieces[-1], passage.space, key=lambda space: space.count("\n"))
    return "".join(pieces[:-1])
