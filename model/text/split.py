"""Splits texts into passages: sentences, with long ones halved. Reading, matching and topics share this one split."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.examples import TEXT_CHARACTERS
from model.ragged import owners_of, pair_numbers, starts_of
from model.text.documents import own_words
from model.text.sentences import SENTENCE

MOST_CHARACTERS = 220
LEAST_CLAUSE = 30
OPENING = 20
CLAUSE_END = re.compile(r"[,;:]\s+|\s[-–—]+\s|[，；、]")
SPACE = re.compile(r"\s+")
# The mark of a list's item, in Arrow's syntax.
BULLET = r"^(?:[\s\pZ\-–+*•·>~=]|\d{1,2}[.)]\s)+"
# A list's "1." and a row of stars say nothing. "10/10" does.
WORDED = r"\pL|\d\s*/\s*\d"


class Spans(NamedTuple):
    """Where passages lie. Those of one text stand together, in its order."""

    owners: np.ndarray  # the row of each passage's text
    starts: np.ndarray  # in bytes of UTF-8, from the start of that text
    sizes: np.ndarray

    @classmethod
    def whole(cls, texts: pa.Array) -> "Spans":
        """Each text is one passage."""
        return cls(np.arange(len(texts)), np.zeros(len(texts), int), pc.binary_length(texts).to_numpy())

    def take(self, rows: np.ndarray) -> "Spans":
        return Spans(*(column[rows] for column in self))

    def texts(self, documents: pa.Array) -> pa.Array:
        """Returns the passages, exactly as the documents have them."""
        documents = documents.cast(pa.large_string())
        _, offsets, content = documents.buffers()
        starts = np.frombuffer(offsets, np.int64)[documents.offset + self.owners] + self.starts
        # Arrow wants rising offsets. Every second piece is what lies between two passages.
        _, rising, order = np.unique(starts, return_index=True, return_inverse=True)
        edges = np.append(0, np.column_stack([starts, starts + self.sizes])[rising])
        pieces = pa.LargeStringArray.from_buffers(2 * len(rising), pa.py_buffer(edges), content)
        return pieces.take(2 * order + 1).cast(pa.string())


def split(documents: pa.Array) -> Spans:
    """A passage that a text repeats counts once, and so does a title that repeats the opening."""
    cut = [_pieces_of(text) for text in pc.utf8_slice_codeunits(documents, 0, TEXT_CHARACTERS).to_pylist()]
    lists = pa.array(cut, pa.list_(pa.string()))
    pieces = lists.flatten()
    counts = pc.list_value_length(lists).to_numpy()
    owners = owners_of(counts)
    ends = np.cumsum(pc.binary_length(pieces).to_numpy())
    firsts = starts_of(counts)
    ends -= np.append(0, ends)[firsts][owners]

    opened = pc.replace_substring_regex(pieces, BULLET, "", max_replacements=1)
    passages = pc.utf8_rtrim_whitespace(opened)
    is_kept = pc.match_substring_regex(passages, WORDED).to_numpy(zero_copy_only=False)
    is_kept[firsts] = False
    rows = np.flatnonzero(is_kept)
    wordings = pc.utf8_rtrim(pc.utf8_lower(passages.take(rows)), " .!?。").dictionary_encode().indices.to_numpy()
    rows = rows[np.sort(np.unique(pair_numbers(owners[rows], wordings), return_index=True)[1])]
    starts = ends - pc.binary_length(opened).to_numpy()
    return Spans(owners[rows], starts[rows], pc.binary_length(passages).to_numpy()[rows])


def _pieces_of(document: str) -> list[str]:
    """Joined, the pieces give the document back. The first is the title if that is an echo, and else empty."""
    own = own_words(document)
    sentences = SENTENCE.findall(own)
    if max(map(len, sentences)) > MOST_CHARACTERS or any(map(_restart_in, sentences)):
        sentences = [piece for sentence in sentences for part in _restarts(sentence) for piece in _halved(part)]
    return [document[: len(document) - len(own)], *sentences]


def _restart_in(sentence: str) -> int:
    """Returns where a sentence that was pasted twice starts again, or else 0."""
    lowered = sentence.lower()
    cut = lowered.find(lowered[:OPENING], OPENING)
    return (
        cut if cut > 0 and len(lowered) == len(sentence) and lowered.startswith(lowered[:cut].rstrip(" ,;"), cut) else 0
    )


def _restarts(sentence: str) -> Iterator[str]:
    while cut := _restart_in(sentence):
        yield sentence[:cut]
        sentence = sentence[cut:]
    yield sentence


def _halved(sentence: str) -> Iterator[str]:
    """Halves a long sentence at the end of a clause, or else at a space, until its pieces are short enough."""
    if len(sentence) <= MOST_CHARACTERS:
        yield sentence
        return
    middle = len(sentence) // 2
    inner = LEAST_CLAUSE, len(sentence) - LEAST_CLAUSE
    ends = [found.end() for found in CLAUSE_END.finditer(sentence, *inner)]
    ends = ends or [found.end() for found in SPACE.finditer(sentence, *inner)]
    cut = min(ends, key=lambda end: abs(end - middle), default=middle)
    yield from _halved(sentence[:cut])
    yield from _halved(sentence[cut:])
