"""train: fits a ranker on the shards and saves it with its dev figures, beside the baselines' and its rival's."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from model.keys import fingerprint
from model.metrics.baselines import BASELINES
from model.metrics.evaluation import mean_figures
from model.rankers.interface import Ranker
from model.rankers.kinds import KINDS
from pipelines.division import Division
from pipelines.features import Features
from pipelines.judging import Scoring, judge, scoring_by
from pipelines.models import Card, Model, Models, Recipe
from pipelines.retraining import note_labels
from pipelines.vectors import VectorTable
from pipelines.windows import first_products, judged_products, training_data
from pipelines.workspace import Workspace


class Rival(NamedTuple):
    id: str
    scoring: Scoring


def material(features: Features) -> str:
    return fingerprint(features.catalogue.id, features.fingerprint, features.photos and features.photos.usable)


def fit(
    name: str,
    features: Features,
    division: Division,
    recipe: Recipe,
    workspace: Workspace,
    checkpoint: Path | None = None,
) -> Ranker:
    kind, design = KINDS[name], recipe.design._replace(checkpoint=checkpoint)
    if (local := workspace.local(design.encoder.name)).is_dir():
        design = design._replace(encoder=replace(design.encoder, name=str(local)))
    return kind.ranker.fit(training_data(features, division, kind, recipe.training, recipe.labels.relevant), design)


def train(
    models: Models,
    name: str,
    features: Features,
    vectors: VectorTable | None,
    recipe: Recipe,
    rival: Rival | None = None,
    by_policy: bool = False,
) -> Model:
    """Hold the lock `train`. The same training, once interrupted, resumes from its checkpoint."""
    division, relevant = Division(features.catalogue), recipe.labels.relevant
    checkpoints = models.workspace.checkpoints
    checkpoint = checkpoints / fingerprint(name, recipe.model_dump(), material(features))
    for other in set(checkpoints.glob("*")) - {checkpoint}:
        shutil.rmtree(other)
    ranker = fit(name, features, division, recipe, models.workspace, checkpoint)
    products = first_products(judged_products(division, "dev", relevant), recipe.training.dev_reviews)
    dev = {}
    if ids := [product.product_id for product in products]:
        figures = judge(scoring_by(ranker, features), division, "dev", relevant, ids).figures
        dev = {name: mean_figures(figures, "value"), **{who: mean_figures(figures, who) for who in BASELINES}}
        if rival:
            figures = judge(rival.scoring, division, "dev", relevant, ids).figures
            dev[rival.id] = mean_figures(figures, "value")
    card = Card(
        ranker=name,
        recipe=recipe.shaping(name),
        trained_on=material(features),
        catalogue=features.catalogue.id,
        vectors=vectors.id if vectors else None,
        features=features.fingerprint,
        uses_photos=ranker.uses_photos,
        pairs=ranker.pairs,
        dev=dev,
        rival=rival.id if rival and dev else None,
        by_policy=by_policy,
    )
    model = models.add(ranker, card, vectors)
    note_labels(model, features.catalogue)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return model


def fixed_model(models: Models, name: str = "length") -> Model:
    return models.add(KINDS[name].ranker.load(models.folder), Card(ranker=name))
