"""The train flow."""

from typing import Any

from flows import settings_file
from flows.choice import Choice, recipe_of, standing_choice, trained_choice, untrained_choice
from flows.embed_flow import embed_step, vectors_step
from flows.ingest_flow import last_catalogue
from flows.regions_flow import regions_step
from flows.run import Run, step, workspace_flow
from flows.summary import Summary
from flows.tokenize_flow import tokenize_step
from model.errors import UserError
from pipelines.catalogue import Catalogue
from pipelines.features import Features
from pipelines.models import Model
from pipelines.stages import train as stage
from pipelines.vectors import VectorTable


@step("train")
def train_step(run: Run, features: Features, vectors: VectorTable) -> Model:
    return stage.train(run.models, "premise", features, vectors, recipe_of(run.settings, features.catalogue))


def trained_model(run: Run, catalogue: Catalogue, force: bool = False) -> Model:
    """Trains, unless a model has been trained with these settings on this very catalogue."""
    with run.workspace.lock("train"):
        model = run.models.newest(recipe_of(run.settings, catalogue))
        if model and model.card.catalogue == catalogue.id and not force:
            run.summary.notes.append(f"{model.id} was trained on these sources and settings; --force trains again.")
            return model
        tokens = tokenize_step(run, catalogue, None)
        photos = regions_step(run, catalogue, None)
        vectors = vectors_step(run, catalogue, tokens)
        words = embed_step(run, tokens, vectors)
        # Product photos are matched with review photos only, so alone they are of no use.
        features = Features(catalogue, tokens, words, photos if catalogue.contents.has_local_review_photos else None)
        return train_step(run, features, vectors)


def ranking_choice(run: Run, catalogue: Catalogue, may_train: bool) -> Choice:
    """The model to rank with, which becomes the current one."""
    choice = standing_choice(run, catalogue) or untrained_choice(run, catalogue)
    if choice is None:
        if not may_train:
            raise UserError("No model has been trained with these settings. Run `premise train` first.")
        choice = trained_choice(run, trained_model(run, catalogue))
    pointer = run.models.pointer()
    for_this_run_only = run.settings.ranker == "length" != settings_file.load(run.workspace).ranker
    if pointer is None or (pointer.model != choice.model.id and not for_this_run_only):
        run.models.make_current(*choice)
    _describe(run, choice)
    return choice


def _describe(run: Run, choice: Choice) -> None:
    card = choice.model.card
    run.summary.notes.append(f"Ranker {card.ranker}, model {choice.model.id}: {choice.reason}.")
    if card.pairs:
        run.summary.notes.append(f"It matches {', and '.join(card.pairs)}.")


@workspace_flow("train")
def train(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Trains on today's votes and makes the result the current model, in place of a pinned one too."""
    run = Run(workspace, settings)
    catalogue = last_catalogue(run)
    choice, stands_for = untrained_choice(run, catalogue), None
    if choice is None:
        model = trained_model(run, catalogue, force)
        for ranker, figures in model.card.dev.items():
            points = ", ".join(f"{metric} {100 * value:.1f}" for metric, value in figures.items())
            run.summary.notes.append(f"On dev, {ranker}: {points}.")
        choice, stands_for = (
            trained_choice(run, model),
            recipe_of(settings_file.load(run.workspace), catalogue),
        )
    elif run.settings.model.pinned and run.settings.ranker == "auto":
        run.summary.notes.append(f"The pinned model stays: {choice.reason}.")
        return run.finish()
    run.models.make_current(*choice, stands_for)
    if run.settings.model.pinned:
        settings_file.save(run.workspace, {"model": None})
    _describe(run, choice)
    return run.finish()
