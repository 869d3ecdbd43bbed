"""premise-plus as a ranker: its network, the experts beside it, and context where dev shows a gain."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from model.context.context import Context
from model.context.trees import ContextTrees
from model.examples import Examples, Matches, TrainingData
from model.plus.context import fit_context, shows_gain
from model.plus.experts import Experts
from model.plus.network import Network
from model.plus.reading import NAMES, Reader
from model.rankers.interface import Hyperparameters
from model.signals.arrays import load_arrays, save_arrays
from model.signals.record import Signals
from model.signals.stacking import Stack, slices_of
from model.zero.matching import unmatched
from model.zero.scores import JUNK_SIGNALS, junk_signals

SUMMARY = "plus.json"
NETWORK = "start.safetensors"
# A column of zeros. Shards store the signals by position, so without it every review would have to be scored again.
UNUSED = "unused"


@dataclass(frozen=True)
class PlusRanker:
    reader: Reader
    experts: Experts
    match_scorer: Network
    uses_photos: bool
    context: ContextTrees | None = None

    @property
    def pairs(self) -> list[str]:
        return []

    @property
    def signal_names(self) -> tuple[str, ...]:
        return (*self.experts.signal_names, UNUSED, *JUNK_SIGNALS)

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        from model.plus.training import train_network  # Scoring does without torch.

        train, checks, seed = Stack(), [], hyperparameters.training.seed

        def slices() -> Iterator[Examples]:
            for examples in slices_of(data.train, train, "train: reading"):
                checks.append(junk_signals(examples.reviews))
                yield examples

        reader, reading = Reader.fit(slices())
        if not hyperparameters.plus.exposure:
            train.exposure[:] = 0
        experts, held_out = Experts.fit(reading, train, data.relevant, seed)
        signals = Signals(NAMES, reading.dense).joined(Signals.concatenate(checks))
        matches = _matches_of(train)
        network, trust = train_network(train, signals, matches, held_out, seed, hyperparameters.plus.network)
        ranker = cls(reader, experts.times(trust), network, uses_photos=bool(signals["photos"].any()))

        context = None if data.known is None else Context.fit(data.known, hyperparameters.signals)
        if not (context and context.names and data.dev):
            return ranker
        explained = trust * held_out.scores + sum(ranker.added_terms(signals).values()) + network.terms(matches).sum(1)
        trees = fit_context(context, train, held_out.votes - explained, seed)
        return replace(ranker, context=trees) if ranker._gains_on_dev(trees, data) else ranker

    def _gains_on_dev(self, trees: ContextTrees, data: TrainingData) -> bool:
        dev = Stack()
        signals = Signals.concatenate(list(map(self.signals, slices_of(data.dev, dev, "train: context on dev"))))
        scores = self.finish(signals, dev.stars) + self.match_scorer.terms(_matches_of(dev)).sum(1)
        return shows_gain(dev, scores, trees.added(signals, dev.stars, pa.concat_tables(dev.known)), data.relevant)

    @classmethod
    def load(cls, folder: Path) -> Self:
        uses_photos = json.loads((folder / SUMMARY).read_text())["uses_photos"]
        network = load_arrays(Network, folder / NETWORK)
        return cls(Reader.load(folder), Experts.load(folder), network, uses_photos, ContextTrees.load(folder))

    def save(self, folder: Path) -> None:
        (folder / SUMMARY).write_text(json.dumps({"uses_photos": self.uses_photos}, indent=2))
        self.reader.save(folder)
        self.experts.save(folder)
        save_arrays(self.match_scorer, folder / NETWORK)
        if self.context:
            self.context.save(folder)

    def signals(self, examples: Examples) -> Signals:
        zeros = np.zeros(len(examples.reviews), np.float32)
        signals = self.experts.signals(self.reader.read(examples)).with_column(UNUSED, zeros)
        return signals.joined(junk_signals(examples.reviews))

    def added_terms(self, signals: Signals) -> dict[str, np.ndarray]:
        """Returns what is added to the experts' score, by the name of its reason."""
        return self.match_scorer.cheap_terms(signals)

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        return (self.experts.scores(signals, stars) + sum(self.added_terms(signals).values())).astype(np.float32)


def _matches_of(stack: Stack) -> Matches:
    return Matches.concatenate(stack.matches) if stack.matches else unmatched(len(stack.products))
