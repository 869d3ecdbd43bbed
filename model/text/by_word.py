"""Cuts passages into pieces. Each distinct word is cut once, which is far quicker."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

# Bounds the memory of the words that have been cut.
MOST_KNOWN_WORDS = 400_000


class ByWord:
    def __init__(self, cut: Callable[[list[str]], Iterable[Iterable[Any]]], piece: pa.DataType) -> None:
        """`cut` gives the pieces of each of some words. A word is what stands between spaces."""
        self._cut = cut
        self._type = pa.list_(piece)
        self._known: dict[str, tuple[Any, ...]] = {}
        self._one_call = threading.Lock()

    def __call__(self, passages: pa.Array, as_dictionary: bool = False) -> pa.ListArray:
        """With `as_dictionary`, the pieces are dictionary-encoded, in the order in which they first stand."""
        words = pc.ascii_split_whitespace(passages)
        distinct = words.flatten().dictionary_encode()
        of_words = self._of_words(distinct.dictionary.to_pylist())
        if as_dictionary:
            of_words = pa.ListArray.from_arrays(of_words.offsets, of_words.values.dictionary_encode())
        of_words = of_words.take(distinct.indices)
        return pa.ListArray.from_arrays(of_words.offsets.take(words.offsets), of_words.values)

    def _of_words(self, words: list[str]) -> pa.ListArray:
        with self._one_call:
            known = self._known
            if len(known) > MOST_KNOWN_WORDS:
                known.clear()
            found = list(map(known.get, words))
            new = [place for place, pieces in enumerate(found) if pieces is None]
            for place, pieces in zip(new, self._cut([words[place] for place in new]), strict=True):
                # The garbage collector soon forgets a tuple of strings or numbers, but would keep visiting a list.
                found[place] = known[words[place]] = tuple(pieces)
            return pa.array(found, self._type)
