"""Runs those stages whose output a ranker reads."""

from flows.embed_flow import embed_step, vectors_step
from flows.regions_flow import regions_step
from flows.runtime.run import Run
from flows.tasks.choice import review_photos
from flows.tokenize_flow import tokenize_step
from model.rankers.specs import RANKERS
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model
from pipelines.registry.vectors import VectorTable
from pipelines.stages.features import Features


def features_for(run: Run, catalogue: Catalogue, model: Model) -> Features:
    if "text" not in model.spec.tables:
        return Features(catalogue)
    tokens = tokenize_step(run, catalogue, model)
    words = embed_step(run, tokens, model.vectors) if model.vectors else None
    # Also where every photo failed in training, so that they are tried again and the failure stays in sight.
    photos = regions_step(run, catalogue, model) if model.card.recipe and model.card.recipe.photos else None
    return Features(catalogue, tokens, words, photos if model.card.uses_photos else None)


def training_features(run: Run, catalogue: Catalogue, ranker: str) -> tuple[Features, VectorTable | None]:
    """By the run's own settings. Hold the lock `train`."""
    tables = RANKERS[ranker].tables
    if "text" not in tables:
        return Features(catalogue), None
    tokens = tokenize_step(run, catalogue, None)
    photos = regions_step(run, catalogue, None) if "photos" in tables else None
    vectors = vectors_step(run, catalogue, tokens) if "embedding" in tables else None
    words = embed_step(run, tokens, vectors) if vectors else None
    if photos and photos.statuses and not review_photos(run.settings, catalogue):
        run.summary.notes.append("No review has a photo at hand to match the product photos with.")
    return Features(catalogue, tokens, words, photos if review_photos(run.settings, catalogue) else None), vectors
