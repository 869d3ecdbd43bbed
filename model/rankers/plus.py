"""premise-plus as a ranker."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from model.examples import Examples, TrainingData
from model.plus.experts import Experts
from model.plus.matching import fit_matching
from model.plus.reading import Reader
from model.rankers.interface import Hyperparameters
from model.rankers.networks import PremiseRanker
from model.signals.stacking import Stack, slices_of

SUMMARY = "plus.json"


@dataclass(frozen=True)
class PlusRanker:
    reader: Reader
    experts: Experts
    matching: PremiseRanker | None
    matching_weight: float
    uses_photos: bool
    matching_mean: float = 0  # on dev. It is no part of a score: reasons count from it

    @property
    def pairs(self) -> list[str]:
        return self.matching.pairs if self.matching else []

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        train, dev = Stack(), Stack()
        reader, reading = Reader.fit(slices_of(data.train, train, "train: reading"), data.inputs.word_size)
        if not hyperparameters.plus.exposure:
            train.exposure[:] = 0
        experts, unexplained = Experts.fit(reading, train, data.relevant, hyperparameters.training.seed)
        del reading  # By far the largest thing in memory.
        signals = [experts.signals(reader.read(examples)) for examples in slices_of(data.dev, dev, "train: on dev")]
        on_dev = experts.unexplained(np.concatenate(signals), dev) if signals else np.zeros(0)
        network, weight, mean = fit_matching(data, hyperparameters, unexplained, on_dev) or (None, 0.0, 0.0)
        matching = None if network is None else PremiseRanker(network)
        return cls(reader, experts, matching, weight, uses_photos=data.inputs.region_size > 0, matching_mean=mean)

    @classmethod
    def load(cls, folder: Path) -> Self:
        summary = json.loads((folder / SUMMARY).read_text())
        matching = PremiseRanker.load(folder) if summary["matching_weight"] else None
        return cls(Reader.load(folder), Experts.load(folder), matching, **summary)

    def save(self, folder: Path) -> None:
        summary = {name: getattr(self, name) for name in ("matching_weight", "uses_photos", "matching_mean")}
        (folder / SUMMARY).write_text(json.dumps(summary, indent=2))
        for part in (self.reader, self.experts, self.matching):
            if part is not None:
                part.save(folder)

    def score(self, examples: Examples) -> np.ndarray:
        """The experts' signals, then the network's logit."""
        logits = self.matching.score(examples) if self.matching else np.zeros(len(examples.reviews), np.float32)
        return np.column_stack([self.experts.signals(self.reader.read(examples)), logits])

    def finish(self, signals: np.ndarray, stars: np.ndarray) -> np.ndarray:
        return (self.experts.scores(signals[:, :-1], stars) + self.matching_weight * signals[:, -1]).astype(np.float32)
