"""The train flow."""

from typing import Any

from flows import settings_file
from flows.choice import Choice, recipe_of, standing_choice, trained_choice, untrained_choice
from flows.embed_flow import embed_step, vectors_step
from flows.ingest_flow import ingest_step
from flows.regions_flow import regions_step
from flows.run import Run, step, workspace_flow
from flows.summary import Summary
from flows.tokenize_flow import tokenize_step
from model.errors import UserError
from pipelines.catalogue import Catalogue
from pipelines.features import Features
from pipelines.models import Model, Trained
from pipelines.stages import train as stage
from pipelines.vectors import VectorTable


@step("train")
def train_step(run: Run, features: Features, vectors: VectorTable, force: bool) -> Model:
    recipe = recipe_of(run.settings, features.catalogue)
    model = run.models.newest(recipe)
    if model and model.card.trained_on == stage.material(features) and not force:
        run.summary.notes.append(f"{model.id} was trained on these sources and settings; --force trains again.")
        return model
    return stage.train(run.models, "premise", features, vectors, recipe)


def trained_model(run: Run, catalogue: Catalogue, force: bool = False) -> Model:
    with run.workspace.lock("train"):
        tokens = tokenize_step(run, catalogue, None)
        photos = regions_step(run, catalogue, None)
        vectors = vectors_step(run, catalogue, tokens)
        words = embed_step(run, tokens, vectors)
        if photos and photos.statuses and not catalogue.contents.local_review_photos:
            run.summary.notes.append("No review has a local photo to match the product photos with.")
        features = Features(catalogue, tokens, words, photos if catalogue.contents.local_review_photos else None)
        return train_step(run, features, vectors, force)


def ranking_choice(run: Run, catalogue: Catalogue, may_train: bool) -> Choice:
    """The model to rank with, which becomes the current one."""
    choice = standing_choice(run, catalogue) or untrained_choice(run, catalogue)
    if choice is None:
        if not may_train:
            raise UserError("No model has been trained with these settings. Run `premise train` first.")
        choice = trained_choice(run, trained_model(run, catalogue))
    for_this_run_only = run.settings.ranker == "length" != settings_file.saved(run.workspace).get("ranker")
    if not for_this_run_only or run.models.current() is None:
        run.models.make_current(choice.model)
    _describe(run, catalogue, choice)
    return choice


def _describe(run: Run, catalogue: Catalogue, choice: Choice) -> None:
    card = choice.model.card
    run.summary.notes.append(f"Ranker {card.ranker}, model {choice.model.id}: {choice.reason}.")
    if card.pairs:
        run.summary.notes.append(f"It matches {', and '.join(card.pairs)}.")
        photos = catalogue.contents.local_review_photos
        if photos and not card.uses_photos and run.settings.photos.detector != "none":
            run.warn(f"Reviews name {photos:,} photos, but the model learned from none. `premise train` tries anew.")


@workspace_flow("train")
def train(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Trains on today's votes and makes the result the current model, in place of a pinned one too."""
    run = Run(workspace, settings)
    catalogue = ingest_step(run)
    choice = untrained_choice(run, catalogue)
    if choice and run.settings.ranker == "auto":
        run.summary.notes.append(f"Nothing was trained: {choice.reason}.")
        return run.finish()

    model = choice.model if choice else trained_model(run, catalogue, force)
    for ranker, figures in model.card.dev.items():
        points = ", ".join(f"{metric} {100 * value:.1f}" for metric, value in figures.items())
        run.summary.notes.append(f"On dev, {ranker}: {points}.")
    try:
        saved = settings_file.load(run.workspace)
    except UserError:  # The saved settings are whole only with this run's, as a preset is with its vectors.
        saved = run.settings
    named = saved.ranker != run.settings.ranker != "auto"
    run.models.note_trained(Trained(model=model.id, stands_for=recipe_of(saved, catalogue), named=named))
    choice = choice or trained_choice(run, model)
    run.models.make_current(choice.model)
    if saved.model.pinned:
        settings_file.save(run.workspace, {"model": None})
    _describe(run, catalogue, choice)
    return run.finish()
