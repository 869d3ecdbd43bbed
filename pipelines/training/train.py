"""train: fits a ranker on the shards and saves it with its dev metrics, beside the baselines' and its champion's."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from model.keys import fingerprint
from model.metrics.baselines import BASELINES
from model.metrics.evaluation import mean_metrics
from model.rankers.interface import Ranker
from model.rankers.specs import RANKERS
from model.rankers.zero import ZeroRanker
from pipelines.matching.checker import Checker
from pipelines.registry.card import Card
from pipelines.registry.models import ZERO, Model, Models
from pipelines.registry.recipe import Recipe
from pipelines.registry.retraining import note_labels
from pipelines.registry.statistics import StoredStatistics
from pipelines.registry.vector_table import VectorTable
from pipelines.stages.features import Features
from pipelines.training.data_split import DataSplit
from pipelines.training.evaluation import Scoring, evaluate, scoring_by
from pipelines.training.windows import first_products, judged_products, training_data
from pipelines.workspace.workspace import Workspace


class Champion(NamedTuple):
    """The model in use, which a new one must match on dev."""

    id: str
    scoring: Scoring


class Prepared(NamedTuple):
    """A new model's input, and what the model keeps in order to make the same input later."""

    features: Features
    vectors: VectorTable | None = None
    statistics: StoredStatistics | None = None
    checker: Checker | None = None  # for a ranker that reads screened texts


def data_fingerprint(features: Features) -> str:
    """Returns a hash of all the data that a training reads."""
    return fingerprint(features.catalogue.id, features.fingerprint, features.photos and features.photos.usable)


def fit(
    name: str,
    prepared: Prepared,
    data_split: DataSplit,
    recipe: Recipe,
    workspace: Workspace,
    checkpoint: Path | None = None,
) -> Ranker:
    """Fits a ranker on the train products of the split, and stores nothing."""
    spec = RANKERS[name]
    if name == ZERO:
        return ZeroRanker()
    features = prepared.features
    hyperparameters = recipe.hyperparameters._replace(checkpoint=checkpoint)
    encoder = hyperparameters.encoder
    if (local := workspace.local(encoder.name)).is_dir():
        hyperparameters = hyperparameters._replace(encoder=replace(encoder, name=str(local)))
    besides = prepared.checker, recipe.signals.columns
    data = training_data(features, data_split, spec, recipe.training, recipe.labels.relevant, *besides)
    return spec.ranker.fit(data, hyperparameters)


def train(
    models: Models,
    name: str,
    prepared: Prepared,
    recipe: Recipe,
    champion: Champion | None = None,
    by_policy: bool = False,
) -> Model:
    """Trains and stores a model. An interrupted training resumes from its checkpoint. Hold the lock `train`."""
    features, vectors, statistics, checker = prepared
    data_split = DataSplit(features.catalogue)
    relevant = recipe.labels.relevant
    checkpoints = models.workspace.checkpoints
    checkpoint = checkpoints / fingerprint(name, recipe.model_dump(), data_fingerprint(features))
    for other in set(checkpoints.glob("*")) - {checkpoint}:
        shutil.rmtree(other)
    ranker = fit(name, prepared, data_split, recipe, models.workspace, checkpoint)
    products = first_products(judged_products(data_split, "dev", relevant), recipe.training.dev_reviews)
    dev = {}
    if ids := [product.product_id for product in products]:
        metrics = evaluate(scoring_by(ranker, features, checker), data_split, "dev", relevant, ids).metrics
        dev = {name: mean_metrics(metrics, "value"), **{who: mean_metrics(metrics, who) for who in BASELINES}}
        if checker:
            metrics = evaluate(scoring_by(ZeroRanker(), features, checker), data_split, "dev", relevant, ids).metrics
            dev[ZERO] = mean_metrics(metrics, "value")
        if champion:
            metrics = evaluate(champion.scoring, data_split, "dev", relevant, ids).metrics
            dev[champion.id] = mean_metrics(metrics, "value")
    card = Card(
        ranker=name,
        recipe=recipe.for_ranker(name),
        trained_on=data_fingerprint(features),
        catalogue=features.catalogue.id,
        vectors=vectors.id if vectors else None,
        statistics=statistics.id if statistics else None,
        features=features.fingerprint,
        uses_photos=ranker.uses_photos,
        pairs=ranker.pairs,
        context=ranker.context.context.names if ranker.context else [],
        dev=dev,
        rival=champion.id if champion and dev else None,
        by_policy=by_policy,
    )
    model = models.add(ranker, card, vectors, statistics)
    if checker and checker.reading:
        # If another run has replaced the reader meanwhile, the model gets that one when it first ranks.
        with models.workspace.lock("reading"), suppress(FileNotFoundError):
            checker.reading.reader.copied_to(model.folder)
    note_labels(model, features.catalogue)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return model
