"""Cuts passages into pieces. Each distinct word is cut once, which is far quicker."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

# Bounds the memory of the words that have been cut.
MOST_KNOWN_WORDS = 400_000


class ByWord:
    def __init__(self, cut: Callable[[list[str]], Iterable[list[Any]]], piece: pa.DataType) -> None:
        """`cut` gives the pieces of each of some words. A word is what stands between spaces."""
        self._cut = cut
        self._type = pa.list_(piece)
        self._known: dict[str, list[Any]] = {}
        self._one_call = threading.Lock()

    def __call__(self, passages: pa.Array) -> pa.ListArray:
        words = pc.ascii_split_whitespace(passages)
        distinct = words.flatten().dictionary_encode()
        of_words = self._of_words(distinct.dictionary.to_pylist()).take(distinct.indices)
        return pa.ListArray.from_arrays(of_words.offsets.take(words.offsets), of_words.values)

    def _of_words(self, words: list[str]) -> pa.ListArray:
        with self._one_call:
            known = self._known
            if len(known) > MOST_KNOWN_WORDS:
                known.clear()
            new = [word for word in words if word not in known]
            known.update(zip(new, self._cut(new), strict=True))
            return pa.array([known[word] for word in words], self._type)
