"""Finds the words and sentences of a text in any script, with their places, so that parts can be cut out."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
# Accents, and the vowel signs of the scripts of India and Thailand. Python's \w leaves them out.
MARKS = r"\u0300-\u036f\u0900-\u0963\u0966-\u0eff"
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]+|[{MARKS}]+|['’](?=[a-z]))++")
UNSPACED_RUN = re.compile(rf"[{UNSPACED}][{UNSPACED}]*")
CLOSING_QUOTE = re.compile("['’](?![a-z])")
# A sentence, with the spaces after it. A full stop within a number or an address does not end it.
SENTENCE = re.compile(r"""(?:[^.!?。！？।؟\n]++|[.!?]++(?![\s"”')\]]))*+[.!?。！？।؟]*+["”')\]]*+\s*+""")
# A phrase ends at a mark or a line break, or where a capital letter starts the next one.
PHRASE = re.compile(r"\w(?:[^.,;!?。，\n ]| (?![A-ZА-Я]))*")

Span = tuple[int, int]


class _SpacesBetweenWords(dict[int, int]):
    """A table for `str.translate` that turns every character which no word can have into a space."""

    def __missing__(self, code: int) -> int:
        self[code] = code if WORD.fullmatch(f"{chr(code)}a") or UNSPACED_RUN.match(chr(code)) else ord(" ")
        return self[code]


_SPACES_BETWEEN_WORDS = _SpacesBetweenWords()


def spaced(text: str) -> str:
    """Replaces all that stands between words by spaces. Splitting the result is far quicker than a search by WORD."""
    return text.translate(_SPACES_BETWEEN_WORDS)


# Several checks in a row ask for the words of the same text.
@lru_cache(maxsize=8)
def words_of(text: str) -> tuple[str, ...]:
    """Returns the words that WORD finds in the text, in lower case."""
    text = CLOSING_QUOTE.sub(" ", text)
    if not text.isascii():
        text = UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)
    return tuple(spaced(text).lower().split())


def hashes_of(words: Sequence[str]) -> np.ndarray:
    """Returns a hash of each word. All numbers have the same one."""
    return np.fromiter(map(_hash_of, words), np.uint64, len(words))


@lru_cache(maxsize=2**16)
def _hash_of(word: str) -> int:
    return 1 + (0 if word.isdigit() else zlib.crc32(word.encode()))


def sentences_in(text: str) -> list[str]:
    """Splits a text so that the pieces, joined, give it back."""
    return [sentence for sentence in SENTENCE.findall(text) if sentence]


def without(text: str, spans: Iterable[Span]) -> str:
    """Cuts the spans out of a text. They may overlap."""
    pieces = []
    done = 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, end)
    pieces.append(text[done:])
    return "".join(pieces).strip()


def span_of(text: str, words: list[re.Match[str]], first: int, end: int) -> Span:
    """Returns the span from the start of word `first` to the start of word `end`, or to the end of the text."""
    return words[first].start(), words[end].start() if end < len(words) else len(text)
