"""premise-plus as a ranker: the experts' score, plus the matching network's where that helps."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from model.examples import Examples, TrainingData
from model.plus.experts import Experts
from model.plus.matching import Matching, fit_matching
from model.plus.reading import Reader
from model.premise.network import Premise
from model.rankers.interface import Hyperparameters
from model.rankers.networks import PremiseRanker
from model.signals.record import Signals
from model.signals.stacking import Stack, slices_of

SUMMARY = "plus.json"
MATCHING = "matching"


@dataclass(frozen=True)
class PlusRanker:
    reader: Reader
    experts: Experts
    matching: Matching | None
    uses_photos: bool

    @property
    def pairs(self) -> list[str]:
        return self.matching.network.pairs if self.matching else []

    @property
    def signal_names(self) -> tuple[str, ...]:
        return (*self.experts.signal_names, MATCHING)

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        train = Stack()
        reader, reading = Reader.fit(slices_of(data.train, train, "train: reading"), data.inputs.word_size)
        if not hyperparameters.plus.exposure:
            train.exposure[:] = 0
        experts, train_residuals = Experts.fit(reading, train, data.relevant, hyperparameters.training.seed)
        del reading  # It is by far the largest thing in memory.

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
        return cls(reader, experts, matching, uses_photos=data.inputs.region_size > 0)

    @classmethod
    def load(cls, folder: Path) -> Self:
        summary = json.loads((folder / SUMMARY).read_text())
        matching = None
        if summary["matching_weight"]:
            network = PremiseRanker.load(folder).network
            assert isinstance(network, Premise)
            matching = Matching(network, summary["matching_weight"], summary.get("matching_mean", 0))
        return cls(Reader.load(folder), Experts.load(folder), matching, summary["uses_photos"])

    def save(self, folder: Path) -> None:
        summary = {
            "matching_weight": self.matching.weight if self.matching else 0.0,
            "uses_photos": self.uses_photos,
            "matching_mean": self.matching.mean if self.matching else 0.0,
        }
        (folder / SUMMARY).write_text(json.dumps(summary, indent=2))
        self.reader.save(folder)
        self.experts.save(folder)
        if self.matching:
            PremiseRanker(self.matching.network).save(folder)

    def signals(self, examples: Examples) -> Signals:
        logits = self.matching.logits(examples) if self.matching else np.zeros(len(examples.reviews), np.float32)
        return self.experts.signals(self.reader.read(examples)).with_column(MATCHING, logits)

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        scores = self.experts.scores(signals, stars)
        if self.matching:
            scores += self.matching.weight * signals[MATCHING]
        return scores.astype(np.float32)
