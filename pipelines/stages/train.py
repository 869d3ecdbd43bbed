"""train: fits a ranker on the shards and saves it with its dev figures beside the baselines'."""

from collections.abc import Callable

import numpy as np

from model.examples import Examples
from model.keys import fingerprint
from model.metrics.dev import dev_figures
from model.rankers.interface import ranker_named
from model.rankers.length import LengthRanker
from pipelines.features import Features
from pipelines.models import Card, Model, Models, Recipe
from pipelines.vectors import VectorTable
from pipelines.windows import training_data


def material(features: Features) -> str:
    return fingerprint(features.catalogue.id, features.fingerprint, features.photos and features.photos.usable)


def train(models: Models, name: str, features: Features, vectors: VectorTable, recipe: Recipe) -> Model:
    data = training_data(features, recipe.training, recipe.labels.relevant)
    ranker = ranker_named(name).fit(data, recipe.network, recipe.training)
    scorers: dict[str, Callable[[Examples], np.ndarray]] = {
        name: ranker.score,
        "length": LengthRanker().score,
        "random": lambda examples: np.zeros(len(examples.reviews)),
    }
    card = Card(
        ranker=name,
        recipe=recipe,
        trained_on=material(features),
        vectors=vectors.id,
        features=features.fingerprint,
        uses_photos=ranker.uses_photos,
        pairs=ranker.pairs,
        dev={who: dev_figures(score, data.dev, data.relevant) for who, score in scorers.items() if data.dev},
    )
    return models.add(ranker, card, vectors)


def length_model(models: Models) -> Model:
    return models.add(LengthRanker(), Card(ranker=LengthRanker.name))
