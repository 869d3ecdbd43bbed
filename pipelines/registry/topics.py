"""The topics that a model keeps in its folder topics/."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from model.alerts.safety import Hazards
from model.topics.topic_model import TopicModel
from model.topics.vocabulary import Vocabulary
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.fitted import FitCard, Fitted
from pipelines.registry.models import TOPICS

FORMAT = 3
ARRAYS = ("topic_of_term", "worth_of_term", "is_fault", "is_kind", "is_capitalised", "lens", "centres")
# Stands for the categories that are too small to have topics of their own, and for products without a category.
SHARED = ""

Named = Mapping[str, np.ndarray]


class TopicCard(FitCard):
    """The content of topics.json. There is a set of topics for each of the categories, and the first is SHARED."""

    format: int = FORMAT
    categories: list[str]
    labels: list[list[str]]  # In lower case, they are the ids. Empty for a category whose reviews said too little
    # The id of the reader whose vectors they lie among. Topics without one only hand their ids on to the next fit.
    reader: str = ""

    @property
    def facts(self) -> object:
        return self.categories, self.labels, self.reader


class FittedTopics(NamedTuple):
    sets: Mapping[str, TopicModel | None]  # by category
    hazards: Hazards


class StoredTopics(Fitted[TopicCard]):
    name = TOPICS
    card_type = TopicCard

    @classmethod
    def write(cls, parent: Path, sets: Mapping[str, Named], hazards: Named, reader: str, catalogue: Catalogue) -> Self:
        """Each category has what `arrays_of` returns, or nothing."""
        groups = [("hazards", hazards), *enumerate(sets.values())]
        arrays = {f"{group}.{name}": own[name] for group, own in groups for name in own if name != "ids"}
        card = TopicCard(
            categories=list(sets),
            labels=[_lines(own["ids"]) if own else [] for own in sets.values()],
            reader=reader,
            catalogue=catalogue.id,
            reviews=catalogue.size,
        )
        return cls.written(parent, card, arrays, catalogue)

    def load(self) -> FittedTopics:
        arrays = self.arrays()
        sets: dict[str, TopicModel | None] = dict.fromkeys(self.card.categories)
        for number, (category, ids) in enumerate(zip(self.card.categories, self.card.labels, strict=True)):
            if ids:
                words = pa.array(_lines(arrays[f"{number}.words"]))
                vocabulary = Vocabulary(words, arrays[f"{number}.pairs"])
                sets[category] = TopicModel(tuple(ids), vocabulary, *(arrays[f"{number}.{name}"] for name in ARRAYS))
        return FittedTopics(sets, Hazards._make(arrays[f"hazards.{name}"] for name in Hazards._fields))


def arrays_of(topics: TopicModel) -> dict[str, np.ndarray]:
    lines = {"ids": topics.ids, "words": topics.vocabulary.words.to_pylist()}
    arrays = {name: np.frombuffer("\n".join(own).encode(), np.uint8) for name, own in lines.items()}
    return arrays | {"pairs": topics.vocabulary.pairs} | {name: getattr(topics, name) for name in ARRAYS}


def _lines(content: np.ndarray) -> list[str]:
    return content.tobytes().decode().split("\n")
