from types import SimpleNamespace

import pytest

from flows.choice import feature_settings, recipe_of, standing_choice, untrained_choice
from flows.settings import combine
from model.errors import UserError
from model.rankers.length import LengthRanker
from pipelines.models import Card, Models, Trained
from pipelines.synthetic import write_catalogue
from tests.files import ingested, write_csv


@pytest.fixture
def catalogue(workspace, tmp_path):
    write_catalogue(tmp_path / "shop", reviews=8, photos=False)
    return ingested(workspace, tmp_path / "shop")


def run(workspace, **overrides):
    return SimpleNamespace(settings=combine({}, overrides), models=Models(workspace))


def stored(workspace, catalogue, dev, **overrides):
    """Choosing reads a model's card alone, so it needs no weights."""
    figures = {name: {"map": value, "ndcg@5": value} for name, value in {"premise": dev, "length": 0.5}.items()}
    recipe = recipe_of(combine({}, overrides), catalogue)
    return Models(workspace).add(
        LengthRanker(), Card(ranker="premise", recipe=recipe, dev=figures, features=str(recipe))
    )


@pytest.mark.parametrize(
    ("ranker", "dev", "used"),
    [("auto", 0.6, "premise"), ("auto", 0.4, "length"), ("premise", 0.4, "premise"), ("length", 0.6, "length")],
)
def test_auto_follows_dev_and_a_named_ranker_is_obeyed(workspace, catalogue, ranker, dev, used):
    Models(workspace).make_current(stored(workspace, catalogue, dev))
    assert standing_choice(run(workspace, ranker=ranker), catalogue).model.card.ranker == used


def test_only_settings_that_shape_the_model_call_for_training(workspace, catalogue):
    model = stored(workspace, catalogue, 0.6)
    unrelated = {"engine": {"workers": 3}, "photos": {"detector": "none"}, "schedule": {"hour": 5}}
    assert standing_choice(run(workspace, **unrelated), catalogue).model.id == model.id
    assert standing_choice(run(workspace, text={"max_tokens": 64}), catalogue) is None


def test_a_model_trained_on_the_demo_never_ranks_real_reviews(workspace, catalogue):
    Models(workspace).make_current(stored(workspace, catalogue, 0.9, sources={"synthetic": True}))
    assert standing_choice(run(workspace), catalogue) is None


def test_a_pinned_model_brings_its_feature_settings(workspace, catalogue):
    model = stored(workspace, catalogue, 0.1, text={"max_tokens": 64})
    pinned = run(workspace, model={"pinned": model.id})
    assert standing_choice(pinned, catalogue).model.id == model.id
    assert feature_settings(pinned, model)[0].max_tokens == 64


def test_without_votes_auto_ranks_by_length_and_premise_says_why_it_cannot(workspace, tmp_path):
    catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", [{"product_id": "p", "text": "hi"}]))
    model, reason = untrained_choice(run(workspace), catalogue)
    assert (model.card.ranker, reason[:13]) == ("length", "too few votes")
    with pytest.raises(UserError, match="--map votes=COLUMN"):
        untrained_choice(run(workspace, ranker="premise"), catalogue)


@pytest.mark.parametrize(
    ("dev", "named", "ranker", "used"),
    [(0.6, False, "auto", True), (0.4, False, "auto", False), (0.4, True, "auto", True), (0.4, False, "premise", True)],
)
def test_what_train_made_with_set_outlasts_other_runs(workspace, catalogue, dev, named, ranker, used):
    models, saved = Models(workspace), recipe_of(combine({}, {}), catalogue)
    stored(workspace, catalogue, 0.9)
    trained = stored(workspace, catalogue, dev, training={"max_steps": 5000})
    models.note_trained(Trained(model=trained.id, stands_for=saved, named=named))
    models.make_current(stored(workspace, catalogue, 0.9, text={"max_tokens": 64}))
    model = standing_choice(run(workspace, ranker=ranker), catalogue).model
    assert model.id == trained.id if used else model.card.ranker == "length"
