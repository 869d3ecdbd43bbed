"""Topics and highlights beside people's judgements of each clause in OPOSUM (Angelidis and Lapata, 2018)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.topics.corpora import oposum

QUOTES = "SELECT review_id, list((quote, topic_id) ORDER BY quote) FROM query_table($table) GROUP BY review_id"
# Each review's quotes, with their topics.
Quotes = dict[str, list[tuple[str, str]]]


class Clause(NamedTuple):
    category: str
    split: str
    aspect: str | None
    topic: str  # of the quote that covers most of it, or ""
    is_salient: bool
    words: int
    highlighted_words: float


def clauses_of(
    review: dict[str, Any], topics: list[tuple[str, str]], highlights: list[tuple[str, str]]
) -> Iterator[Clause]:
    start = 0

    def overlaps(quotes: list[tuple[str, str]], end: int) -> list[tuple[int, str]]:
        spans = ((review["text"].find(quote), len(quote), topic) for quote, topic in quotes)
        found = [(min(end, at + size) - max(start, at), topic) for at, size, topic in spans if at >= 0]
        return [(characters, topic) for characters, topic in found if characters > 0]

    for clause in review["clauses"]:
        end = start + len(clause["text"])
        words = len(clause["text"].split())
        _, topic = max(overlaps(topics, end), default=(0, ""))
        share = sum(characters for characters, _ in overlaps(highlights, end)) / (end - start)
        aspect = None if clause["aspect"] == "None" else clause["aspect"]
        yield Clause(review["category"], review["split"], aspect, topic, clause["is_salient"], words, share * words)
        start = end + 1


def figures_of(clauses: list[Clause]) -> list[float]:
    """Clauses with an aspect and no topic are one more cluster in the first figure. The second leaves them out."""
    judged = [(clause.aspect, clause.topic) for clause in clauses if clause.aspect]
    covered = [pair for pair in judged if pair[1]]
    is_salient = [clause.is_salient for clause in clauses]
    highlighted = [clause.highlighted_words for clause in clauses]
    return [
        *(adjusted_mutual_info_score(*zip(*pairs, strict=True)) for pairs in (judged, covered)),
        len(covered) / len(judged),
        np.average(is_salient, weights=highlighted) if any(highlighted) else np.nan,
        np.average(is_salient, weights=[clause.words for clause in clauses]),
    ]


def stored_quotes(warehouse: duckdb.DuckDBPyConnection, table: str) -> Quotes:
    return dict(warehouse.execute(QUOTES, {"table": table}).fetchall())


def aspect_rows(data: Path, topics: Quotes, highlights: Quotes) -> list[list[str]]:
    clauses = [
        clause
        for review in oposum(data).to_pylist()
        for clause in clauses_of(review, topics.get(review["review_id"], []), highlights.get(review["review_id"], []))
    ]

    rows = [["Split", "Kind", "AMI", "AMI where covered", "Covered", "Salient in highlights", "Salient in all"]]
    for split in ("dev", "tst"):
        by_kind = {
            kind: figures_of([clause for clause in clauses if (clause.category, clause.split) == (kind, split)])
            for kind in sorted({clause.category for clause in clauses})
        }
        by_kind["mean"] = np.mean(list(by_kind.values()), axis=0).tolist()
        rows += [[split, kind, *(f"{figure:.3f}" for figure in figures)] for kind, figures in by_kind.items()]
    return rows
