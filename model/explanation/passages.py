"""A text as its writer's own sentences, which can be shown, and left out one by one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.signals.grams import READING
from model.text import sentences_of

# Where the tokenizer also ends a sentence, so the passages' tokens add up to the text's.
END = re.compile(r"""(?<![.!?])[.!?]++["”')\]]*+(?=\s)|[。।؟]|(?<=\S)(?=[^\S\n]*+\n)""")
# Bounds the work on a huge text. The last passage holds all the rest.
MOST_PASSAGES = 60


class Passage(NamedTuple):
    text: str
    space: str  # what follows it
    is_title: bool = False


def passages_of(title: str | None, text: str | None, most: int = MOST_PASSAGES) -> list[Passage]:
    """Splits a review into its title and its sentences, at most `most` passages in all."""
    passages = [Passage(title, "\n", is_title=True)] if title else []
    text = text or ""
    start = 0
    for end in END.finditer(text):
        if len(passages) + 1 >= most:
            break
        # A list's "1." belongs to what follows it.
        if any(map(str.isalpha, text[start : end.end()])):
            following = len(text) - len(text[end.end() :].lstrip())
            passages.append(Passage(text[start : end.end()], text[end.end() : following]))
            start = following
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


def tokens_of(texts: Sequence[str]) -> list[list[str]]:
    documents = sentences_of(pa.array(texts, pa.string()), READING).to_pylist()
    return [[token for sentence in document for token in sentence] for document in documents]


def passage_of_tokens(passages: Sequence[Passage]) -> np.ndarray:
    """Returns the passage of each token of the whole text."""
    sizes = [len(tokens) for tokens in tokens_of([passage.text for passage in passages])]
    return np.repeat(np.arange(len(passages)), sizes)


def shortened(text: str, most: int) -> str:
    text = " ".join(text[: 2 * most].split())
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"
