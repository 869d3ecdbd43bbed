"""The topics that a model keeps in its folder topics/."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Self

from model.topics.topic_model import TopicModel
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.fitted import FitCard, Fitted
from pipelines.registry.models import TOPICS, Model

FORMAT = 2
ARRAYS = [field.name for field in fields(TopicModel) if field.name != "labels"]
# Stands for the categories that are too small to have topics of their own, and for products without a category.
SHARED = ""


class TopicCard(FitCard):
    """The content of topics.json. There is a set of topics for each of the categories, and the first is SHARED."""

    format: int = FORMAT
    categories: list[str]
    labels: list[list[str]]  # empty for a category whose reviews said too little

    @property
    def facts(self) -> object:
        return self.categories, self.labels


class StoredTopics(Fitted[TopicCard]):
    name = TOPICS
    card_type = TopicCard

    @classmethod
    def write(cls, model: Model, sets: Mapping[str, TopicModel | None], catalogue: Catalogue) -> Self:
        numbered = [(number, topics) for number, topics in enumerate(sets.values()) if topics]
        arrays = {f"{number}.{name}": getattr(topics, name) for number, topics in numbered for name in ARRAYS}
        labels = [list(topics.labels) if topics else [] for topics in sets.values()]
        card = TopicCard(categories=list(sets), labels=labels, catalogue=catalogue.id, reviews=catalogue.size)
        return cls.written(model.folder, card, arrays, catalogue)

    def load(self) -> list[TopicModel | None]:
        arrays = self.arrays()
        return [
            TopicModel(tuple(labels), *(arrays[f"{number}.{name}"] for name in ARRAYS)) if labels else None
            for number, labels in enumerate(self.card.labels)
        ]
