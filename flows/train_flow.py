"""The train flow."""

from typing import Any

from flows.ingest_flow import ingest_step
from flows.runtime.pools import elsewhere, is_for_policy, is_handed_over
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.settings import settings_file
from flows.tasks.choice import (
    AUTO_TRAINS,
    Choice,
    champion_of,
    recipe_of,
    review_photos,
    standing_choice,
    trained_choice,
    untrained_choice,
    wanted_ranker,
)
from flows.tasks.preparation import features_for, training_features
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model, Trained
from pipelines.registry.vectors import VectorTable
from pipelines.stages.features import Features
from pipelines.training import train as stage
from pipelines.training.evaluation import scoring_by


@step("train")
def train_step(
    run: Run, features: Features, vectors: VectorTable | None, rival: stage.Champion | None, by_policy: bool
) -> Model:
    recipe = recipe_of(run.settings, features.catalogue)
    return stage.train(run.models, wanted_ranker(run.settings), features, vectors, recipe, rival, by_policy)


def trained_model(run: Run, catalogue: Catalogue, force: bool = False, by_policy: bool = False) -> Model:
    ranker = wanted_ranker(run.settings)
    if in_pool := elsewhere(run, "train", {}, force, by_policy):
        in_pool()
        model = run.models.newest(ranker, recipe_of(run.settings, catalogue))
        if model is None:
            raise UserError("The other work pool made no model here. Mount this workspace on its workers at this path.")
        return model
    with run.workspace.lock("train"):
        features, vectors = training_features(run, catalogue, ranker)
        model, rival = run.models.newest(ranker, recipe_of(run.settings, catalogue)), _rival(run, catalogue)
        if model and model.card.trained_on == stage.data_fingerprint(features) and not force:
            has_met_rival = rival is None or rival.id in (model.id, model.card.rival)
            if has_met_rival or run.settings.ranker != "auto":
                run.summary.notes.append(f"{model.id} was trained on these sources and settings; --force trains again.")
                return model
        return train_step(run, features, vectors, rival, by_policy or is_for_policy())


def _rival(run: Run, catalogue: Catalogue) -> stage.Champion | None:
    """Training is the remedy for a lost or damaged model, so that must not stop it."""
    try:
        model = champion_of(run, catalogue)
        return (
            stage.Champion(model.id, scoring_by(model.load(), features_for(run, catalogue, model))) if model else None
        )
    except UserError as error:
        run.warn(f"The new model is judged against the baselines alone, since the one before it is unusable. {error}")
        return None


def ranking_choice(run: Run, catalogue: Catalogue, may_train: bool) -> Choice:
    """The model to rank with, which becomes the current one."""
    choice = standing_choice(run, catalogue, may_train) or untrained_choice(run, catalogue)
    if choice is None:
        if not may_train:
            raise UserError("No model has been trained with these settings. Run `premise train` first.")
        choice = trained_choice(run, trained_model(run, catalogue))
    ranker, saved = run.settings.ranker, settings_file.saved(run.workspace).get("ranker")
    for_this_run_only = "ranker" in run.overrides and ranker not in ("auto", saved)
    if not for_this_run_only or choice.model.spec.learns or run.models.current() is None:
        run.models.make_current(choice.model, passing=for_this_run_only)
    _describe(run, catalogue, choice)
    return choice


def _describe(run: Run, catalogue: Catalogue, choice: Choice) -> None:
    card = choice.model.card
    run.summary.notes.append(f"Ranker {card.ranker}, model {choice.model.id}: {choice.reason}.")
    if card.pairs:
        run.summary.notes.append(f"It matches {', and '.join(card.pairs)}.")
    elif card.ranker == AUTO_TRAINS:
        run.summary.notes.append("It was trained to rank without PREMISE's matching scores: see plus.matching.")
    photos = review_photos(run.settings, catalogue)
    if photos and not card.uses_photos and "photos" in choice.model.spec.tables:
        run.warn(f"Reviews name {photos:,} photos, but the model learned from none. `premise train` tries anew.")


@workspace_flow("train")
def train(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Trains on today's votes, and ends a pin. Under ranker=auto, dev decides whether the result becomes current."""
    run = Run(workspace, settings)
    catalogue = ingest_step(run)
    choice = untrained_choice(run, catalogue)
    if choice and run.settings.ranker == "auto":
        run.summary.notes.append(f"Nothing was trained: {choice.reason}.")
        return run.finish()

    model = choice.model if choice else trained_model(run, catalogue, force)
    if is_handed_over():  # The run that asked for the model chooses what to do with it.
        return run.finish()
    for ranker, figures in model.card.dev.items():
        points = ", ".join(f"{metric} {100 * value:.1f}" for metric, value in figures.items())
        run.summary.notes.append(f"On dev, {ranker}: {points}.")
    saved = run.saved_settings
    named = saved.ranker != run.settings.ranker != "auto"
    run.models.note_trained(Trained(model=model.id, stands_for=recipe_of(saved, catalogue), named=named))
    choice = choice or trained_choice(run, model)
    run.models.make_current(choice.model)
    if saved.model.pinned:
        settings_file.save(run.workspace, {"model": None})
    _describe(run, catalogue, choice)
    return run.finish()
