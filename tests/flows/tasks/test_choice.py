from datetime import datetime
from types import SimpleNamespace

import pytest

from flows.cli.model_list import manage_models
from flows.settings import settings_file
from flows.settings.recipe import policy_of, recipe_of, text_settings
from flows.settings.settings import combine
from flows.tasks.choice import Choice
from flows.tasks.selection import accepted, decide, model_of
from flows.tasks.train import champion_model
from model.errors import UserError
from model.photos.detector import PhotoSettings
from model.rankers.fixed import LengthRanker
from pipelines.demo.synthetic import write_catalogue
from pipelines.registry.card import Card, Trained
from pipelines.registry.choice import Purpose, Train
from pipelines.registry.models import Models
from pipelines.registry.recipe import Recipe
from tests.files import ingested, write_csv


@pytest.fixture
def catalogue(workspace, tmp_path):
    write_catalogue(tmp_path / "shop", reviews=12, photos=False)
    return ingested(workspace, tmp_path / "shop")


def run(workspace, **overrides):
    return SimpleNamespace(settings=combine({}, overrides), models=Models(workspace), started_at=datetime.now())


def chosen(run, catalogue, purpose=Purpose.RANK):
    """The model that the run would rank with and the reason, or None if it would train first."""
    decision = accepted(decide(run, catalogue, purpose))
    return None if isinstance(decision, Train) else Choice(model_of(run, catalogue, decision, purpose), decision.reason)


def champion_of(run, catalogue):
    return champion_model(run, catalogue, policy_of(run.settings, catalogue, Purpose.TRAIN))


def stored(workspace, catalogue, dev, made="premise-plus", champion=None, format=3, length=0.5, zero=0.5, **overrides):
    """Choosing reads a model's card alone, so it needs no weights. `champion` is a model and its figure."""
    values = {made: dev, "length": length, "random": 0.3} | ({champion[0].id: champion[1]} if champion else {})
    if format >= 3:
        values["premise-zero"] = zero
    figures = {name: {"map": value, "ndcg@5": value} for name, value in values.items()}
    recipe = recipe_of(combine({"ranker": made}, overrides), catalogue).for_ranker(made)
    card = Card(ranker=made, recipe=recipe, dev=figures, features=f"{recipe} {dev}", format=format)
    return Models(workspace).add(LengthRanker(), card.model_copy(update={"champion": champion and champion[0].id}))


@pytest.mark.parametrize(
    ("ranker", "dev", "used"),
    [
        ("auto", 0.6, "premise-plus"),
        ("auto", 0.5, "premise-plus"),
        ("auto", 0.4, "premise-zero"),
        ("premise-plus", 0.4, "premise-plus"),
        ("premise-zero", 0.6, "premise-zero"),
        ("length", 0.6, "length"),
        ("random", 0.6, "random"),
    ],
)
def test_auto_follows_dev_and_a_named_ranker_is_obeyed(workspace, catalogue, ranker, dev, used):
    Models(workspace).make_current(stored(workspace, catalogue, dev))
    assert chosen(run(workspace, ranker=ranker), catalogue).model.card.ranker == used


def test_a_model_that_beats_length_but_not_chance_is_refused(workspace, catalogue):
    stored(workspace, catalogue, 0.2, length=0.1, zero=0.1)
    assert chosen(run(workspace), catalogue).model.card.ranker == "premise-zero"


def test_a_model_that_beats_length_but_not_premise_zero_is_refused(workspace, catalogue):
    stored(workspace, catalogue, 0.6, zero=0.7)
    assert chosen(run(workspace), catalogue).model.card.ranker == "premise-zero"


@pytest.mark.parametrize(("dev", "used"), [(0.6, "premise-plus"), (0.4, "premise-zero")])
def test_a_model_of_format_2_is_still_judged_against_length(workspace, catalogue, dev, used):
    stored(workspace, catalogue, dev, format=2)
    assert chosen(run(workspace), catalogue).model.card.ranker == used


@pytest.mark.parametrize(
    ("ranker", "change", "serves"),
    [
        ("premise-plus", {"network.top_k": 5}, True),
        ("premise-plus", {"text.max_tokens": 5}, True),
        ("premise-plus", {"embedding.size": 5}, True),
        ("premise-plus", {"training.learning_rate": 0.1}, True),
        ("premise-plus", {"training.seed": 1}, False),
        ("premise-plus", {"plus.exposure": False}, False),
        ("lambdamart", {"training.max_steps": 5}, True),
        ("lambdamart", {"training.max_reviews": 5}, False),
        ("premise", {"training.max_reviews": 5}, True),
        ("premise", {"network.precision": "bfloat16"}, False),
        ("premise-bert", {"network.precision": "bfloat16"}, True),
        ("gru", {"network.top_k": 5}, True),
        ("gru", {"network.text_size": 8}, False),
    ],
)
def test_only_a_setting_that_the_ranker_reads_asks_for_a_training(workspace, catalogue, ranker, change, serves):
    model = stored(workspace, catalogue, 0.6, made=ranker)
    choice = chosen(run(workspace, ranker=ranker, **change), catalogue)
    assert (choice and choice.model) == (model if serves else None)


def test_premise_plus_reads_how_many_photos_count_but_not_how_they_are_detected():
    def recipe(**photos):
        return Recipe(photos=PhotoSettings(**photos), synthetic=False)

    assert recipe(detector="faster-rcnn", size=800).is_met_by(recipe(), "premise-plus")
    assert not recipe(max_photos=1).is_met_by(recipe(), "premise-plus")
    assert not Recipe(synthetic=False).is_met_by(recipe(), "premise-plus")
    assert not recipe(size=800).is_met_by(recipe(), "premise")


@pytest.mark.parametrize("key", ["plus.matching", "plus.matching_steps", "plus.matching_size"])
def test_a_setting_of_the_dropped_network_is_refused_by_name(key):
    with pytest.raises(UserError, match=f"no setting {key} any more.*CHANGELOG"):
        combine({}, {key: 1})


@pytest.mark.parametrize(
    ("ranker", "new", "old", "used"),
    [
        ("auto", 0.7, 0.6, "new"),
        ("auto", 0.6, 0.7, "old"),
        ("auto", 0.4, 0.45, "premise-zero"),
        ("premise-plus", 0.4, 0.7, "new"),
    ],
)
def test_a_new_model_must_match_the_one_before_it(workspace, catalogue, ranker, new, old, used):
    before = stored(workspace, catalogue, 0.9)
    Models(workspace).make_current(before)
    assert champion_of(run(workspace, ranker=ranker), catalogue) == before
    after = stored(workspace, catalogue, new, champion=(before, old))
    model, reason = chosen(run(workspace, ranker=ranker), catalogue)
    assert {before.id: "old", after.id: "new"}.get(model.id, model.card.ranker) == used
    assert (f"kept in place of the new {after.id}" in reason) == (used != "new")


def test_each_ranker_has_its_own_model_and_minds_only_its_own_settings(workspace, catalogue):
    trees, plain = (stored(workspace, catalogue, 0.6, made=name) for name in ("lambdamart", "premise"))
    assert chosen(run(workspace), catalogue) is None
    assert chosen(run(workspace, ranker="lambdamart", network={"top_k": 5}), catalogue).model == trees
    assert chosen(run(workspace, ranker="premise", plus={"exposure": False}), catalogue).model == plain
    assert chosen(run(workspace, ranker="premise", network={"top_k": 5}), catalogue) is None


def test_only_settings_that_shape_the_model_call_for_training(workspace, catalogue):
    model = stored(workspace, catalogue, 0.6)
    unrelated = {"engine": {"workers": 3}, "photos": {"detector": "none"}, "schedule": {"hour": 5}}
    unrelated["encoders"] = {"enabled": False, "share": 0.5}
    assert chosen(run(workspace, **unrelated), catalogue).model.id == model.id
    assert chosen(run(workspace, plus={"exposure": False}), catalogue) is None


def test_a_model_trained_on_the_demo_never_ranks_real_reviews(workspace, catalogue):
    Models(workspace).make_current(stored(workspace, catalogue, 0.9, sources={"synthetic": True}))
    assert champion_of(run(workspace), catalogue) is None
    assert chosen(run(workspace), catalogue) is None


def test_a_pinned_model_brings_its_feature_settings(workspace, catalogue):
    model = stored(workspace, catalogue, 0.1, made="premise", text={"max_tokens": 64})
    pinned = run(workspace, model={"pinned": model.id})
    assert chosen(pinned, catalogue).model.id == model.id
    assert text_settings(pinned.settings, model).max_tokens == 64


def test_without_votes_auto_ranks_by_premise_zero_and_premise_says_why_it_cannot(workspace, tmp_path):
    catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", [{"product_id": "p", "text": "hi"}]))
    model, reason = chosen(run(workspace), catalogue)
    assert (model.card.ranker, reason[:13]) == ("premise-zero", "too few votes")
    with pytest.raises(UserError, match="--map votes=COLUMN"):
        chosen(run(workspace, ranker="premise"), catalogue)


@pytest.mark.parametrize(
    ("dev", "named", "ranker", "used"),
    [
        (0.6, False, "auto", True),
        (0.4, False, "auto", False),
        (0.4, True, "auto", True),
        (0.4, False, "premise-plus", True),
    ],
)
def test_what_train_made_with_set_outlasts_other_runs(workspace, catalogue, dev, named, ranker, used):
    models, saved = Models(workspace), recipe_of(combine({}, {}), catalogue)
    stored(workspace, catalogue, 0.9)
    trained = stored(workspace, catalogue, dev, training={"max_reviews": 5000})
    models.note_trained(Trained(model=trained.id, stands_for=saved, named=named))
    models.make_current(stored(workspace, catalogue, 0.9, training={"seed": 1}))
    model = chosen(run(workspace, ranker=ranker), catalogue).model
    assert model.id == trained.id if used else model.card.ranker == "premise-zero"


def test_rolling_back_pins_each_earlier_model_in_turn(workspace, catalogue, capsys):
    models = Models(workspace)
    first, second, third = (stored(workspace, catalogue, dev) for dev in (0.6, 0.7, 0.8))
    for model in (stored(workspace, catalogue, 0.9, sources={"synthetic": True}), first, second, third, third):
        models.make_current(stored(workspace, catalogue, 0.6, made="lambdamart"), passing=True)
        models.make_current(model)
    for expected in (second, first):
        manage_models(workspace, {}, rollback=True, use=None)
        night = SimpleNamespace(settings=settings_file.load(workspace), models=models, started_at=datetime.now())
        assert chosen(night, catalogue) == (expected, "pinned by `premise models`")
        assert models.current() == expected
    with pytest.raises(UserError, match="No model was current before"):
        manage_models(workspace, {}, rollback=True, use=None)
    (line,) = [
        line for line in capsys.readouterr().out.rpartition("premise publish")[2].splitlines() if "pinned" in line
    ]
    assert first.id in line
    assert "60.0 (50.0)" in line


def test_using_a_model_of_another_ranker_removes_the_named_one(workspace, catalogue):
    trees = stored(workspace, catalogue, 0.6, made="lambdamart")
    settings_file.save(workspace, {"preset": "amazon-home-bert"})
    with pytest.raises(UserError, match="There is no model"):
        manage_models(workspace, {}, rollback=False, use="../x")
    manage_models(workspace, {}, rollback=False, use=trees.id)
    settings = settings_file.load(workspace)
    assert (settings.ranker, settings.model.pinned) == ("auto", trees.id)
