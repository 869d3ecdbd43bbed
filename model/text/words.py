"""Splits a text of any script into words. Scores and topics depend on where they end."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
# Accents, and the vowel signs of the scripts of India and Thailand. Python's \w leaves them out.
MARKS = r"\u0300-\u036f\u0900-\u0963\u0966-\u0eff"
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]+|[{MARKS}]+|['’](?=[a-z]))++")
UNSPACED_RUN = re.compile(rf"[{UNSPACED}][{UNSPACED}]*")
CLOSING_QUOTE = re.compile("['’](?![a-z])")
OPENING_QUOTE = re.compile(r"['’](?<!\w.)")
# A consonant with the vowels and marks around it. Thai has no spaces between words.
THAI_CLUSTER = re.compile(r"[เ-ไ]?[ก-ฮ][\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]*[ะาๅ]?")
MOST_HASHED_WORDS = 2**17


class _SpacesBetweenWords(dict[int, int]):
    """A table for `str.translate` that turns every character which no word can have into a space."""

    def __missing__(self, code: int) -> int:
        self[code] = code if WORD.fullmatch(f"{chr(code)}a") or UNSPACED_RUN.match(chr(code)) else ord(" ")
        return self[code]


class _Hashes(dict[str, int]):
    """Twice as quick as an lru_cache."""

    def __missing__(self, word: str) -> int:
        if len(self) > MOST_HASHED_WORDS:
            self.clear()
        found = self[word] = 1 + (0 if word.isdigit() else zlib.crc32(word.encode()))
        return found


_SPACES_BETWEEN_WORDS = _SpacesBetweenWords()
_HASHES = _Hashes()


def _spaced(text: str, cut_run: Callable[[str], Iterable[str]]) -> str:
    """Replaces all that stands between words by spaces, which is far quicker than a search by WORD.

    `cut_run` makes words of a run of Chinese or Japanese.
    """
    text = CLOSING_QUOTE.sub(" ", text)
    if not text.isascii():
        text = UNSPACED_RUN.sub(lambda run: f" {' '.join(cut_run(run[0]))} ", text)
    return text.translate(_SPACES_BETWEEN_WORDS)


# Several checks in a row ask for the words of the same text.
@lru_cache(maxsize=8)
def words_of(text: str) -> tuple[str, ...]:
    """Returns the words that WORD finds in the text, in lower case. This is what the checks for junk count."""
    return tuple(_spaced(text, iter).lower().split())


def words_as_written(text: str) -> list[str]:
    """Returns the words as they can be shown. In Chinese and Japanese, every two neighbouring characters are one."""
    return _spaced(OPENING_QUOTE.sub(" ", text), lambda run: map("".join, pairwise(run))).split()


def search_words(text: str) -> list[str]:
    """Returns the words in one spelling, to look for them in another text. Thai is cut into clusters of letters."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return words_as_written(THAI_CLUSTER.sub(r" \g<0> ", text))


def hashes_of(words: Sequence[str]) -> np.ndarray:
    """Returns a hash of each word. All numbers have the same one."""
    return np.fromiter(map(_HASHES.__getitem__, words), np.uint64, len(words))
