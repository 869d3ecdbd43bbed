"""Cuts a passage with two verdicts in two: "Great sound, but the battery is poor"."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.junk.unfit import LINK
from model.reading.record import Kind, Passages
from model.text.patterns import matches
from model.text.split import Spans

# "Nothing but" and "but also" join what belongs together. In German, the word may stand within its clause.
CONTRAST = re.compile(
    r"[\s,;:(–—-]+(?<!thing )(?<!\ball )(?:but|however|(?:al)?though|whereas|obwohl|mais|per[oò]"
    r"|porém|maar|ancak|fakat|но|однако|хотя|(?:te)?tapi|tp|namun)\b(?! also)[\s,]+"
    r"|\s*[,;:(–—-]\s*(?:(?:aber|jedoch|allerdings)[\s,]+|(?=(?:\w+ ){1,3}(?:aber|jedoch|allerdings)\b))"
    r"|[，,]?(?:但是|可是|不过|しかし|แต่)[，、,]?|(?<=지만)[\s,]+|(?<=けど)、?|(?<=[すた]が)、",
    re.IGNORECASE,
)
# Arrow searches far faster, but cannot look behind.
TRACE_OF_CONTRAST = (
    r"(?i)[ ,;:(-](but|however|(al)?though|whereas|aber|jedoch|allerdings|obwohl|mais|per[oò]|porém|maar|ancak|fakat"
    r"|но|однако|хотя|(te)?tapi|tp|namun)[ ,]|但是|可是|不过|しかし|แต่|지만|けど|[すた]が、"
)
LEAST_BYTES = 12
WITHOUT_TOPICS = [Kind.FILLER, Kind.ADVERT, Kind.DISCLOSURE, Kind.UNRELATED]


class Clauses(NamedTuple):
    """What may have a topic. Most are whole passages."""

    read: Passages
    sources: np.ndarray  # the row of the passage that each is from
    texts: pa.Array


def may_have_topic(passages: Passages, texts: pa.Array) -> np.ndarray:
    """Junk has none, nor has a passage with a link, which no quote may carry onto a page."""
    return (passages.chances[:, WITHOUT_TOPICS].sum(1) < 0.5) & ~matches(texts, LINK)


def clauses_of(documents: pa.Array, passages: Passages, read: Callable[[Spans], Passages]) -> Clauses:
    texts = passages.spans.texts(documents)
    is_kept = may_have_topic(passages, texts)
    rows = np.flatnonzero(is_kept & matches(texts, TRACE_OF_CONTRAST))
    found = [(row, *cut) for row, text in zip(rows, texts.take(rows).to_pylist(), strict=True) for cut in cuts_of(text)]
    cut_rows, starts, sizes = np.array(found, int).reshape(-1, 3).T
    is_kept[cut_rows] = False

    sources = np.append(np.flatnonzero(is_kept), cut_rows)
    parts = read(Spans(passages.owners[cut_rows], passages.starts[cut_rows] + starts, sizes))
    order = np.argsort(sources, kind="stable")
    clauses = Passages.joined([passages.take(is_kept), parts]).take(order)
    return Clauses(clauses, sources[order], clauses.spans.texts(documents))


def cuts_of(passage: str) -> Iterator[tuple[int, int]]:
    """Yields each clause's start and size in bytes, or nothing for a passage that stays whole."""
    edges = [0]
    size = len(passage.encode())
    for found in CONTRAST.finditer(passage):
        end, start = (len(passage[:place].encode()) for place in found.span())
        if min(end - edges[-1], size - start) >= LEAST_BYTES:
            edges += [end, start]
    if len(edges) > 1:
        yield from ((start, end - start) for start, end in list(pairwise([*edges, size]))[::2])
