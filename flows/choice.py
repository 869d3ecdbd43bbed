"""Which model a run ranks with, and why."""

from dataclasses import replace
from typing import NamedTuple

from flows.run import Run
from flows.settings import Settings
from model.errors import UserError
from model.metrics.dev import merit
from model.photos.detector import PhotoSettings
from model.text import TextSettings
from pipelines.catalogue import Catalogue
from pipelines.models import Model, Recipe
from pipelines.stages.train import length_model
from pipelines.windows import judged_products

# With fewer judged products than these, `auto` can neither learn nor tell whether it has.
LEAST_TRAIN_PRODUCTS = 10
LEAST_DEV_PRODUCTS = 5


class Choice(NamedTuple):
    model: Model
    reason: str


def recipe_of(settings: Settings, catalogue: Catalogue) -> Recipe:
    detects = settings.photos.detector != "none" and catalogue.contents.local_review_photos > 0
    return Recipe(
        text=settings.text,
        embedding=settings.embedding,
        photos=settings.photos if detects else None,
        network=settings.network,
        training=settings.training,
        labels=settings.labels,
        synthetic=settings.sources.synthetic,
    )


def standing_choice(run: Run, catalogue: Catalogue) -> Choice | None:
    """The model to use without training, or None if one must be trained."""
    ranker = run.settings.ranker
    if ranker == "length":
        return untrained_choice(run, catalogue)
    if run.settings.model.pinned:
        model = run.models.get(run.settings.model.pinned)
        if ranker not in ("auto", model.card.ranker):
            raise UserError(
                f"ranker is {ranker}, but --model pinned a {model.card.ranker} model. "
                "Set ranker=auto to use it, or run `premise train` to replace it."
            )
        return Choice(model, "pinned by --model")

    recipe = recipe_of(run.settings, catalogue)
    if (last := run.models.last_trained()) and last.stands_for == recipe:
        model = run.models.get(last.model)
        if last.named and ranker == "auto":
            return Choice(model, "named in the last `premise train`")
        if model.card.ranker != "length":
            return trained_choice(run, model)
    trained = run.models.newest(recipe)
    return trained_choice(run, trained) if trained else None


def untrained_choice(run: Run, catalogue: Catalogue) -> Choice | None:
    """Longest first, if it was asked for or if the votes are too few for anything else."""
    settings = run.settings
    if settings.ranker == "length":
        return Choice(length_model(run.models), "named in the setting ranker")
    least = settings.training.least_positive(settings.labels.relevant)
    train = len(judged_products(catalogue, "train", least))
    judged = f"both a review with {2**least} or more votes and a voted one with fewer"
    if settings.ranker == "auto":
        dev = len(judged_products(catalogue, "dev", settings.labels.relevant))
        if train < LEAST_TRAIN_PRODUCTS or dev < LEAST_DEV_PRODUCTS:
            reason = (
                f"too few votes to train on: {train} train and {dev} dev products have {judged}, "
                f"where {LEAST_TRAIN_PRODUCTS} and {LEAST_DEV_PRODUCTS} are needed; --model can borrow a model"
            )
            return Choice(length_model(run.models), reason)
    elif not train:
        raise UserError(
            f"Cannot train {settings.ranker}: no train product has {judged}. Name the votes with "
            "--map votes=COLUMN, lower labels.relevant, borrow a model with --model, or set ranker=auto."
        )
    return None


def trained_choice(run: Run, model: Model) -> Choice:
    if run.settings.ranker != "auto":
        return Choice(model, "named in the setting ranker")
    name, dev = model.card.ranker, model.card.dev
    if not dev:
        return Choice(length_model(run.models), f"no dev product was judged, so {name} could not be checked")
    ours, longest = merit(dev[name]), merit(dev["length"])
    figures = f"on dev, the mean of MAP and NDCG@5 was {100 * ours:.1f} for {name} and {100 * longest:.1f} for length"
    return Choice(model if ours >= longest else length_model(run.models), figures)


def feature_settings(run: Run, model: Model | None) -> tuple[TextSettings, PhotoSettings]:
    """A trained model brings its own, save that photos can always be switched off."""
    settings = run.settings
    if model is None or model.card.recipe is None:
        return settings.text, settings.photos
    photos = model.card.recipe.photos or settings.photos
    return model.card.recipe.text, replace(photos, detector="none") if settings.photos.detector == "none" else photos


def standing_model(run: Run, catalogue: Catalogue) -> Model | None:
    choice = standing_choice(run, catalogue)
    return choice.model if choice else None
