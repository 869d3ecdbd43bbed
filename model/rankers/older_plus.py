"""Scores by a stored premise-plus that reads word vectors. No such model is trained any more.

There are two kinds. Up to model format 2, a model reads whole texts and their mean word vectors, and has no priors.
A model of either format may hold a small PREMISE network, whose logit is added to its score.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self, cast

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from model.examples import Examples
from model.networks.scoring import logits_of
from model.plus.experts import Experts
from model.plus.network import Network
from model.plus.reading import NAMES, Reader
from model.premise.network import Premise
from model.ragged import owners_of
from model.rankers.networks import PremiseRanker
from model.rankers.plus import NETWORK, SUMMARY
from model.signals.arrays import load_arrays
from model.signals.record import Signals
from model.signals.stars import STAR_NAMES
from model.zero.scores import JUNK_SIGNALS, junk_signals

MATCHING = "matching"


class Matching(NamedTuple):
    network: Premise
    weight: float  # of its logit in the score
    mean: float  # of its logit on dev. No score uses it; explanations count from it


@dataclass(frozen=True)
class TopicAxes:
    """The principal axes of the reviews' mean word vectors. After format 2 there are none."""

    mean: np.ndarray
    axes: np.ndarray

    def columns(self, examples: Examples) -> np.ndarray:
        # In double precision, so that the batch's size cannot move a value across a tree's threshold.
        return ((_mean_vectors(examples, len(self.mean)) - self.mean) @ self.axes).astype(np.float32)


class ExpertsWithTopics(Experts):
    @property
    def dense_names(self) -> tuple[str, ...]:
        topics = len(self.scaling.mean) - len(STAR_NAMES) - len(NAMES)
        return (*NAMES, *(f"topic {number}" for number in range(topics)))


@dataclass(frozen=True)
class OlderPlusRanker:
    reader: Reader
    topics: TopicAxes
    experts: Experts
    matching: Matching | None
    priors: Network | None
    context = None

    @property
    def match_scorer(self) -> Network | None:
        return self.priors

    @property
    def signal_names(self) -> tuple[str, ...]:
        return (*self.experts.signal_names, MATCHING, *(JUNK_SIGNALS if self.priors else ()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        summary = json.loads((folder / SUMMARY).read_text())
        matching = None
        if weight := summary["matching_weight"]:
            network = cast(Premise, PremiseRanker.load(folder).network)
            matching = Matching(network, weight, summary.get("matching_mean", 0))
        priors = load_arrays(Network, folder / NETWORK) if summary.get("has_start") else None
        topics = load_arrays(TopicAxes, folder / "topics.safetensors")
        return cls(Reader.load(folder), topics, ExpertsWithTopics.load(folder), matching, priors)

    def signals(self, examples: Examples) -> Signals:
        reading = self.reader.read(examples)
        reading = reading._replace(dense=np.column_stack([reading.dense, self.topics.columns(examples)]))
        logits = np.zeros(len(examples.reviews), np.float32)
        if self.matching:
            logits = logits_of(self.matching.network, examples)
        signals = self.experts.signals(reading).with_column(MATCHING, logits)
        return signals.joined(junk_signals(examples.reviews)) if self.priors else signals

    def added_terms(self, signals: Signals) -> dict[str, np.ndarray]:
        """Returns what is added to the experts' score, by the name of its reason."""
        terms = self.priors.cheap_terms(signals) if self.priors else {}
        if self.matching:
            _, weight, mean = self.matching
            terms["base"] = np.full(len(signals.values), weight * mean)
            terms[MATCHING] = weight * (signals[MATCHING] - mean)
        return terms

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        scores = self.experts.scores(signals, stars)
        if self.matching:
            scores += self.matching.weight * signals[MATCHING]
        if self.priors:
            scores += sum(self.priors.cheap_terms(signals).values())
        return scores.astype(np.float32)


def _mean_vectors(examples: Examples, size: int) -> np.ndarray:
    """Returns [reviews, size]: the mean direction of each review's word vectors, shorter for a short review."""
    sentences = pc.list_flatten(examples.reviews["sentences"])
    rows = owners_of(pc.list_value_length(examples.reviews["sentences"]).to_numpy())
    rows = np.repeat(rows, pc.list_value_length(sentences).to_numpy())
    words, columns = np.unique(pc.list_flatten(sentences).to_numpy(), return_inverse=True)
    if len(words) == 0 or size == 0:
        return np.zeros((len(examples.reviews), size))
    vectors = examples.word_vectors[words].astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(examples.reviews), len(words))).log1p()
    return counts @ vectors / (counts.sum(axis=1)[:, None] + 2)
