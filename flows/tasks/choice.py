"""Which model a run ranks with, and why."""

from dataclasses import replace
from typing import NamedTuple

from flows.runtime.run import Run
from flows.settings.settings import Settings
from model.errors import UserError
from model.metrics.dev import selection_metric
from model.photos.detector import PhotoSettings
from model.rankers.specs import RANKERS
from model.text import TextSettings
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model, Recipe
from pipelines.training.data_split import DataSplit
from pipelines.training.train import fixed_model
from pipelines.training.windows import judged_products

AUTO_TRAINS = "premise-plus"
# With fewer judged products than these, `auto` can neither learn nor tell whether it has.
LEAST_TRAIN_PRODUCTS = 10
LEAST_DEV_PRODUCTS = 5


class Choice(NamedTuple):
    model: Model
    reason: str


def wanted_ranker(settings: Settings) -> str:
    return AUTO_TRAINS if settings.ranker == "auto" else settings.ranker


def review_photos(settings: Settings, catalogue: Catalogue) -> int:
    """How many photos of reviews these settings would read."""
    contents, photos = catalogue.contents, settings.photos
    return (
        0 if photos.detector == "none" else contents.local_review_photos + photos.download * contents.review_photo_urls
    )


def recipe_of(settings: Settings, catalogue: Catalogue) -> Recipe:
    photos = settings.photos.detection if review_photos(settings, catalogue) else None
    tables = {name: getattr(settings, name) for name in Recipe.model_fields.keys() - {"photos", "synthetic"}}
    return Recipe(**tables, photos=photos, synthetic=settings.sources.synthetic)


def standing_choice(run: Run, catalogue: Catalogue, may_train: bool = False) -> Choice | None:
    """The model to use without training, or None if one must be trained."""
    ranker, wanted, pin = run.settings.ranker, wanted_ranker(run.settings), run.settings.model
    if not RANKERS[wanted].learns:
        return untrained_choice(run, catalogue)
    if pin.pinned:
        model, pinner = run.models.get(pin.pinned), "--model" if pin.copied_from else "`premise models`"
        if ranker not in ("auto", model.card.ranker):
            raise UserError(
                f"ranker is {ranker}, but {pinner} pinned a {model.card.ranker} model. "
                "Set ranker=auto to use it, or run `premise train` to replace it."
            )
        return Choice(model, f"pinned by {pinner}")

    recipe = recipe_of(run.settings, catalogue)
    last = _last_trained(run, recipe)
    if last and last[1] and ranker == "auto":
        return Choice(last[0], "named in the last `premise train`")

    def standing(name: str) -> Model | None:
        return last[0] if last and last[0].card.ranker == name else run.models.newest(name, recipe)

    if model_of_ranker := standing(wanted):
        return trained_choice(run, model_of_ranker)
    # In model format 1, `auto` trained plain PREMISE. One that it accepted stays until `premise train`, and where it
    # fell back on length, that lasts until a run that may train.
    if ranker == "auto" and (plain := standing("premise")) and plain.card.format == 1:
        choice = trained_choice(run, plain)
        return None if may_train and choice.model != plain else choice
    return None


def _last_trained(run: Run, recipe: Recipe) -> tuple[Model, bool] | None:
    """What `premise train` last made, if it still stands for the settings, and whether the user named its ranker."""
    if last := run.models.last_trained():
        model = run.models.get(last.model)
        if last.stands_for.shaping(model.card.ranker) == recipe.shaping(model.card.ranker):
            return model, last.named
    return None


def newest_trained(run: Run, catalogue: Catalogue) -> Model | None:
    """The last training that stands for the settings, whether or not dev let its model rank."""
    recipe = recipe_of(run.settings, catalogue)
    last, newest = _last_trained(run, recipe), run.models.newest(wanted_ranker(run.settings), recipe)
    return max(filter(None, [last and last[0], newest]), key=lambda model: model.card.created_at, default=None)


def untrained_choice(run: Run, catalogue: Catalogue) -> Choice | None:
    """A ranker that needs no votes, if it was asked for or if the votes are too few for anything else."""
    settings, wanted = run.settings, wanted_ranker(run.settings)
    if not RANKERS[wanted].learns:
        return Choice(fixed_model(run.models, wanted), "named in the setting ranker")
    if settings.ranker != "auto":
        require_votes(settings, wanted, DataSplit(catalogue))
        return None
    least = settings.labels.relevant
    train, dev = (len(judged_products(DataSplit(catalogue), split, least)) for split in ("train", "dev"))
    if train >= LEAST_TRAIN_PRODUCTS and dev >= LEAST_DEV_PRODUCTS:
        return None
    reason = (
        f"too few votes to train on: {train} train and {dev} dev products have {_judged(least)}, "
        f"where {LEAST_TRAIN_PRODUCTS} and {LEAST_DEV_PRODUCTS} are needed; --model can borrow a model"
    )
    return Choice(fixed_model(run.models), reason)


def require_votes(settings: Settings, ranker: str, data_split: DataSplit) -> None:
    least = settings.training.least_positive(settings.labels.relevant)
    if not judged_products(data_split, "train", least):
        raise UserError(
            f"Cannot train {ranker}: no train product has {_judged(least)}. Name the votes with "
            "--map votes=COLUMN, lower labels.relevant, borrow a model with --model, or set ranker=auto."
        )


def _judged(least: int) -> str:
    return f"both a review with {2**least} or more votes and a voted one with fewer"


def trained_choice(run: Run, model: Model) -> Choice:
    """Under `auto`, the best on dev of the new model, the one before it and the baselines. A tie goes to the new."""
    if run.settings.ranker != "auto":
        return Choice(model, "named in the setting ranker")
    name, dev = model.card.ranker, model.card.dev
    if not dev:
        return Choice(fixed_model(run.models), f"no dev product was judged, so {name} could not be checked")
    candidates = {name: model}
    if (rival := run.models.find(model.card.rival)) and rival.id != model.id:
        candidates[rival.id] = rival
    merits = {who: selection_metric(dev[who]) for who in (*candidates, "length", "random")}
    best = max(merits, key=lambda who: merits[who])
    figures = ", ".join(f"{100 * value:.1f} for {who}" for who, value in merits.items())
    measures = "MAP, NDCG@5 and neighbour accuracy" if "neighbour_accuracy" in dev[name] else "MAP and NDCG@5"
    reason = f"on dev, the mean of {measures} was {figures}"
    if best == name:
        return Choice(model, reason)
    return Choice(candidates.get(best) or fixed_model(run.models), f"kept in place of the new {model.id}, as {reason}")


def champion_of(run: Run, catalogue: Catalogue) -> Model | None:
    """The trained model that a new one must match before `auto` uses it, in this run or a later one."""
    if wanted_ranker(run.settings) != AUTO_TRAINS:
        return None
    model = (standing_model(run, catalogue) if run.settings.ranker == "auto" else None) or run.models.current()
    return model if model and model.spec.learns and model.suits(run.settings.sources.synthetic) else None


def feature_settings(settings: Settings, model: Model | None) -> tuple[TextSettings, PhotoSettings]:
    """A trained model brings its own, save that photos can always be switched off."""
    if model is None or model.card.recipe is None or "text" not in model.spec.tables:
        return settings.text, settings.photos.detection
    photos = model.card.recipe.photos or settings.photos.detection
    return model.card.recipe.text, replace(photos, detector="none") if settings.photos.detector == "none" else photos


def standing_model(run: Run, catalogue: Catalogue) -> Model | None:
    choice = standing_choice(run, catalogue)
    return choice.model if choice else None
