"""premise-plus as a ranker: the experts' score, premise-zero's junk terms and matches, and on request a network."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from model.examples import Examples, TrainingData
from model.plus.experts import Experts
from model.plus.reading import NAMES, Reader
from model.plus.start import Start
from model.rankers.interface import Hyperparameters
from model.signals.arrays import load_arrays, save_arrays
from model.signals.record import Signals
from model.signals.stacking import Stack, slices_of
from model.zero.matching import MatchWeights
from model.zero.scores import JUNK_SIGNALS, junk_signals

# The network needs torch, which takes seconds to import. Most models have none.
if TYPE_CHECKING:
    from model.plus.matching import Matching

SUMMARY = "plus.json"
START = "start.safetensors"
MATCHING = "matching"


@dataclass(frozen=True)
class PlusRanker:
    reader: Reader
    experts: Experts
    matching: "Matching | None"
    uses_photos: bool
    start: Start | None  # None up to model format 2. Such a model reads whole texts, and has no matches

    @property
    def match_weights(self) -> MatchWeights | None:
        return self.start.match_weights if self.start else None

    @property
    def pairs(self) -> list[str]:
        return self.matching.network.pairs if self.matching else []

    @property
    def signal_names(self) -> tuple[str, ...]:
        return (*self.experts.signal_names, MATCHING, *(JUNK_SIGNALS if self.start else ()))

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        train = Stack()
        reader, reading = Reader.fit(slices_of(data.train, train, "train: reading"))
        if not hyperparameters.plus.exposure:
            train.exposure[:] = 0
        experts, train_residuals = Experts.fit(reading, train, data.relevant, hyperparameters.training.seed)
        has_photos = bool(reading.dense[:, NAMES.index("photos")].any())
        del reading  # It is by far the largest thing in memory.
        start = Start.with_unit(experts.spread_of(train, train_residuals))
        if not hyperparameters.plus.trains_network:
            return cls(reader, experts, None, has_photos, start)

        from model.plus.matching import fit_matching

        dev = Stack()
        signals = [experts.signals(reader.read(examples)) for examples in slices_of(data.dev, dev, "train: on dev")]
        dev_residuals = experts.residuals(Signals.concatenate(signals), dev) if signals else np.zeros(0)
        matching = fit_matching(
            data,
            train_residuals,
            dev_residuals,
            hyperparameters.plus,
            hyperparameters.network,
            hyperparameters.training,
            hyperparameters.checkpoint,
        )
        return cls(reader, experts, matching, has_photos, start)

    @classmethod
    def load(cls, folder: Path) -> Self:
        summary = json.loads((folder / SUMMARY).read_text())
        matching = None
        if summary["matching_weight"]:
            from model.plus.matching import Matching
            from model.premise.network import Premise
            from model.rankers.networks import PremiseRanker

            network = PremiseRanker.load(folder).network
            assert isinstance(network, Premise)
            matching = Matching(network, summary["matching_weight"], summary.get("matching_mean", 0))
        start = load_arrays(Start, folder / START) if summary.get("has_start") else None
        return cls(Reader.load(folder), Experts.load(folder), matching, summary["uses_photos"], start)

    def save(self, folder: Path) -> None:
        summary = {
            "matching_weight": self.matching.weight if self.matching else 0.0,
            "uses_photos": self.uses_photos,
            "matching_mean": self.matching.mean if self.matching else 0.0,
            "has_start": self.start is not None,
        }
        (folder / SUMMARY).write_text(json.dumps(summary, indent=2))
        self.reader.save(folder)
        self.experts.save(folder)
        if self.start:
            save_arrays(self.start, folder / START)
        if self.matching:
            from model.rankers.networks import PremiseRanker

            PremiseRanker(self.matching.network).save(folder)

    def signals(self, examples: Examples) -> Signals:
        logits = self.matching.logits(examples) if self.matching else np.zeros(len(examples.reviews), np.float32)
        signals = self.experts.signals(self.reader.read(examples)).with_column(MATCHING, logits)
        return signals.joined(junk_signals(examples.reviews)) if self.start else signals

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        scores = self.experts.scores(signals, stars)
        if self.matching:
            scores += self.matching.weight * signals[MATCHING]
        if self.start:
            scores += sum(self.start.junk_terms(signals).values())
        return scores.astype(np.float32)
