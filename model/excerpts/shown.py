"""Finds passages in the texts that shoppers see, and joins some of them with a mark at each cut."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import offsets_of
from model.text.split import Spans

CUT = "…"
# What lies between two passages stays if it has so few bytes, which hold no word. A cut takes as many characters.
MOST_BETWEEN = len(f" {CUT} ")
NEW_LINE = ord("\n")
TEXTS = ["title", "text", "shown_title", "shown_text"]


class Shown(NamedTuple):
    """Each review's text, or its title if it has no text, and the passages of that."""

    texts: pa.Array
    has_more: np.ndarray  # than its content, such as a spoiler
    spans: Spans
    sources: np.ndarray  # the row of each of the spans among those of the documents

    @classmethod
    def of(cls, reviews: pa.Table, documents: pa.Array, spans: Spans) -> Self:
        """`reviews` has TEXTS. Its documents lack spoilers and disclosures, which the shown texts have."""
        title, text, shown_title, shown_text = (
            reviews[name].combine_chunks().cast(pa.large_string()) for name in TEXTS
        )
        has_text = pc.greater(pc.binary_length(text), 0).fill_null(False)
        content = pc.if_else(has_text, text, title).fill_null("")
        texts = pc.coalesce(pc.if_else(has_text, shown_text, shown_title), content)
        before = _sizes(documents) - _sizes(pc.utf8_rtrim(content, "\n"))
        spans = spans._replace(starts=spans.starts - before[spans.owners])
        sources = np.flatnonzero(spans.starts >= 0)
        has_more = np.array(pc.not_equal(content, texts), bool)
        spans = _moved(spans.take(sources), has_more, content, texts)
        is_found = spans.starts >= 0
        return cls(texts, has_more, _with_signs(spans.take(is_found), texts), sources[is_found])

    @property
    def follows(self) -> np.ndarray:
        """Marks the passages that need no cut after the one before."""
        return _follows(self.spans)

    @property
    def opens_line(self) -> np.ndarray:
        second, first = (_bytes_before(self.spans, self.texts, back) for back in (2, 1))
        return (first == NEW_LINE) | (second == NEW_LINE)

    def joined(self, reviews: np.ndarray, excerpts: np.ndarray, rows: np.ndarray) -> pa.Array:
        """Returns an excerpt of each of the reviews, or null. The other two list each one's passages, in order."""
        texts = self.texts.take(reviews)
        spans = self.spans.take(rows)._replace(owners=excerpts)
        opens = ~_follows(spans)
        ends = (spans.starts + spans.sizes)[np.roll(opens, -1)]
        runs = Spans(excerpts[opens], spans.starts[opens], ends - spans.starts[opens])
        lists = pa.ListArray.from_arrays(offsets_of(runs.owners, len(reviews)), runs.texts(texts))
        has_start = np.bincount(runs.owners, runs.starts == 0, len(reviews)) > 0
        has_end = np.bincount(runs.owners, ends == _sizes(texts)[runs.owners], len(reviews)) > 0
        pieces = (
            pc.if_else(has_start, "", f"{CUT} "),
            pc.binary_join(lists, f" {CUT} "),
            pc.if_else(has_end, "", f" {CUT}"),
        )
        return pc.if_else(np.diff(lists.offsets) > 0, pc.binary_join_element_wise(*pieces, ""), None)


def _sizes(texts: pa.Array) -> np.ndarray:
    return pc.binary_length(texts).to_numpy()


def _follows(spans: Spans) -> np.ndarray:
    between = spans.starts - np.roll(spans.starts + spans.sizes, 1)
    return (np.diff(spans.owners, prepend=-1) == 0) & (between <= MOST_BETWEEN)


def _moved(spans: Spans, has_more: np.ndarray, content: pa.Array, texts: pa.Array) -> Spans:
    """Returns the spans' places in the texts instead of in their content. A start is -1 if there is none."""
    rows = np.flatnonzero(has_more[spans.owners])
    owners = np.unique(spans.owners[rows])
    whole = dict(zip(owners.tolist(), texts.take(owners).cast(pa.large_binary()).to_pylist(), strict=True))
    passages = spans.take(rows).texts(content).cast(pa.binary()).to_pylist()
    starts = spans.starts.copy()
    done = dict.fromkeys(whole, 0)
    for row, owner, passage in zip(rows.tolist(), spans.owners[rows].tolist(), passages, strict=True):
        starts[row] = start = whole[owner].find(passage, done[owner])
        if start >= 0:
            done[owner] = start + len(passage)
    return spans._replace(starts=starts)


def _with_signs(spans: Spans, texts: pa.Array) -> Spans:
    """An item of a list keeps its plus or minus, which may be all that tells its side."""
    third, second, first = (_bytes_before(spans, texts, back) for back in (3, 2, 1))
    signs = list(b"+-")
    more = np.isin(first, signs) * (second == NEW_LINE)
    more = more + 2 * ((first == ord(" ")) & np.isin(second, signs) & (third == NEW_LINE))
    return Spans(spans.owners, spans.starts - more, spans.sizes + more)


def _bytes_before(spans: Spans, texts: pa.Array, back: int) -> np.ndarray:
    """Before the start of a text, there are line breaks."""
    _, offsets, content = texts.buffers()
    places = np.frombuffer(offsets, np.int64)[texts.offset + spans.owners] + spans.starts - back
    return np.where(spans.starts >= back, np.frombuffer(content or b"", np.uint8)[places.clip(0)], NEW_LINE)
