"""Finds the words and sentences of a text in any script, with their places, so that parts can be cut out."""

import re
from collections.abc import Iterable
from functools import lru_cache

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
# Accents, and the vowel signs of the scripts of India and Thailand. Python's \w leaves them out.
MARKS = r"\u0300-\u036f\u0900-\u0963\u0966-\u0eff"
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]+|[{MARKS}]+|['’](?=[a-z]))++")
# A sentence, with the spaces after it. A full stop within a number or an address does not end it.
SENTENCE = re.compile(r"""(?:[^.!?。！？।؟\n]++|[.!?]++(?![\s"”')\]]))*+[.!?。！？।؟]*+["”')\]]*+\s*+""")
# A phrase ends at a mark or a line break, or where a capital letter starts the next one.
PHRASE = re.compile(r"\w(?:[^.,;!?。，\n ]| (?![A-ZА-Я]))*")

Span = tuple[int, int]


# Several checks in a row ask for the words of the same text.
@lru_cache(maxsize=8)
def words_of(text: str) -> tuple[str, ...]:
    """Returns the text's words in lower case."""
    return tuple(map(str.lower, WORD.findall(text)))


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
