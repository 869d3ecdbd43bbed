"""Finds the passages that report a hazard, by their words and by how like the invented reports in hazards.csv they are.

Word vectors name the suspects, and the encoder decides. A report without a listed word must be far clearer.
"""

import csv
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from model.alerts.harm_words import NONE, harm_grades, hazard_names
from model.ragged import firsts_of
from model.reading.heads import examples
from model.reading.reader import Encode, Reader
from model.reading.record import Kind, Passages, lists_of
from model.text.split import Spans
from model.topics.clauses import cuts_of
from model.topics.topic_model import at_unit_length

SHARPNESS, PENALTY = 3, 0.3
# Of the shop's own passages that are taken to be harmless: those with a word for a harm, and the others.
MOST_INNOCENT, MOST_ORDINARY = 500, 3000
# What is added to a score for each of the `harm_grades`.
FOR_WORDS = np.array([-0.15, 0.15, 0.35, 0.48])
# The stars of a satisfied reviewer take this from it.
FOR_SATISFIED, SATISFIED_FROM = 0.25, 5
LEAST_TO_SUSPECT, LEAST_TO_REPORT = 0.35, 0.55
MOST_SIDE = 0.3
LEAST_BYTES = 10
# A passage without a word for a harm is scored only if the reading gives it this chance of being a hazard.
LEAST_CHANCE = 0.02
HARMLESS = "none"
SCORED_AT_ONCE = 4096

REPORT = pa.struct({"passage": pa.int16(), "hazard": pa.int8(), "score": pa.float32()})


class Hazards(NamedTuple):
    """A kernel regression that tells reports of hazards from other passages. It keeps no vector of a real review."""

    landmarks: np.ndarray  # the vectors of invented examples
    weights: np.ndarray
    means: np.ndarray  # of each hazard's reports

    @classmethod
    def taught(cls, reader: Reader, encode: Encode, own: Passages, texts: pa.Array, is_critical: np.ndarray) -> Self:
        """`own` is a random sample of the shop's passages, and `is_critical` marks those of its critics.

        They teach what is harmless here: a game is full of explosions, and an ice cream is "dangerously good".
        """
        taught, (of_examples, innocent) = examples(), texts_to_teach(own, texts, is_critical)
        invented = reader.steps_of(encode(of_examples))
        others = [own.vectors[np.flatnonzero(harm_grades(texts) == NONE)[:MOST_ORDINARY]]]
        others += [reader.steps_of(encode(innocent))] if innocent else []
        names = np.array(list(_examples().values()))
        is_report = np.append(names != HARMLESS, taught.kinds == Kind.HAZARD)
        landmarks = invented[is_report | (np.arange(len(invented)) % 2 == 0)]

        likeness = _likeness(np.vstack([invented, *others]), landmarks).astype(float)
        squares = likeness.T @ likeness + PENALTY * _likeness(landmarks, landmarks) + 1e-3 * np.eye(len(landmarks))
        means = np.array([invented[: len(names)][names == name].mean(0) for name in hazard_names()])
        return cls(landmarks, np.linalg.solve(squares, likeness[: len(is_report)][is_report].sum(0)), means)

    def reports_in(self, documents: pa.Array, passages: Passages, read: Callable[[Spans], Passages]) -> pa.ListArray:
        """Returns a list of REPORT for each document. `read` has the encoder read some passages."""
        rows = np.flatnonzero((passages.sides < 1.5 * MOST_SIDE) & (passages.sizes >= LEAST_BYTES))
        texts = passages.spans.take(rows).texts(documents)
        grades = harm_grades(texts)
        for_words = FOR_WORDS[grades]
        places = np.flatnonzero((grades != NONE) | (passages.chances[rows, Kind.HAZARD] >= LEAST_CHANCE))
        places = places[self._scores(passages.vectors[rows[places]]) + for_words[places] >= LEAST_TO_SUSPECT]

        found = read(_narrowed(passages.spans.take(rows[places]), texts.take(places)))
        scores = self._scores(found.vectors) + for_words[places]
        is_report = (scores >= LEAST_TO_REPORT) & (found.sides < MOST_SIDE)
        found, places = found.take(is_report), places[is_report]
        numbers = rows[places] - np.searchsorted(passages.owners, found.owners)
        columns = numbers, self._hazards_of(found.vectors, texts.take(places)), scores[is_report]
        return lists_of(found.owners, len(documents), columns, REPORT)

    def _scores(self, vectors: np.ndarray) -> np.ndarray:
        batches = np.array_split(vectors, 1 + len(vectors) // SCORED_AT_ONCE)
        return np.concatenate([_likeness(batch, self.landmarks) @ self.weights for batch in batches]).round(2)

    def _hazards_of(self, vectors: np.ndarray, texts: pa.Array) -> np.ndarray:
        centre = self.means.mean(0)
        cosines = at_unit_length(vectors - centre) @ at_unit_length(self.means - centre).T
        named = [0.4 * harm_grades(texts, name) for name in hazard_names()]
        return (cosines + np.column_stack(named)).argmax(1)


def texts_to_teach(own: Passages, texts: pa.Array, is_critical: np.ndarray) -> tuple[list[str], list[str]]:
    """Returns what the encoder reads for `Hazards.taught`: the examples, and the shop's innocent uses of harm words."""
    is_innocent = (harm_grades(texts) != NONE) & ~is_critical & (own.chances[:, Kind.HAZARD] < 0.9)
    return [*_examples(), *examples().texts], texts.filter(is_innocent)[:MOST_INNOCENT].to_pylist()


def are_alerts(scores: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """A clear report is an alert whatever its review's stars."""
    return scores - FOR_SATISFIED * (ratings >= SATISFIED_FROM) >= LEAST_TO_REPORT


def _narrowed(spans: Spans, texts: pa.Array) -> Spans:
    """Of "I love it, but it made me throw up", only the clause with the harm is read."""
    found = [(row, *cut) for row, text in enumerate(texts.to_pylist()) for cut in cuts_of(text)]
    clauses = Spans._make(np.array(found, int).reshape(-1, 3).T)
    grades = harm_grades(clauses.texts(texts))
    order = np.lexsort((-grades, clauses.owners))
    worst = order[firsts_of(clauses.owners[order])]
    rows, offsets, lengths = clauses.take(worst[grades[worst] != NONE])
    starts, sizes = spans.starts.copy(), spans.sizes.copy()
    starts[rows] += offsets
    sizes[rows] = lengths
    return Spans(spans.owners, starts, sizes)


def _likeness(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    # Products of whole numbers are exact, so no score depends on its batch.
    some, others = some.astype(np.float32), others.astype(np.float32)
    lengths = np.linalg.norm(some, axis=1).clip(1)[:, None], np.linalg.norm(others, axis=1).clip(1)
    return np.exp(SHARPNESS * (some @ others.T / lengths[0] / lengths[1] - 1))


@cache
def _examples() -> dict[str, str]:
    """Returns each one's kind of hazard, or HARMLESS."""
    rows = csv.DictReader((files(__package__) / "hazards.csv").read_text(encoding="utf-8").splitlines())
    return {row["text"]: row["hazard"] for row in rows}
