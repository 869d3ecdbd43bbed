"""premise-plus and lambdamart, on synthetic catalogues with a planted cause of votes."""

import logging
import random
import subprocess
import sys
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from flows.settings.recipe import recipe_of
from flows.settings.settings import combine
from model.labels import split_of
from model.metrics.evaluation import mean_metrics
from model.progress import log
from model.rankers.specs import RANKERS
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.matching.checker import Checker
from pipelines.matching.finishing import finished
from pipelines.registry.models import Models
from pipelines.registry.statistics import prepare_statistics
from pipelines.stages.features import WITH_TEXT, Features
from pipelines.stages.score import score
from pipelines.stages.screen import screen
from pipelines.training.data_split import DataSplit
from pipelines.training.evaluation import evaluate, scoring_by
from pipelines.training.train import Champion, Prepared, fit, train
from pipelines.training.windows import training_data
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, write_csv

SETTINGS = {"preset": "tiny"}
FILLER = ("the", "box", "came", "on", "time", "and", "it", "is", "fine", "so", "far", "we", "like", "this", "one")


def review(draw, product, number):
    """Votes come from the word `sturdy`, from dissent and from age. Old reviews happen to say `launch`."""
    age = draw.randrange(1000)
    useful, launch, rating = draw.random() < 0.3, draw.random() < age / 1000, draw.choice([1, 5, 5, 5])
    words = [*draw.choices(FILLER, k=draw.randint(3, 12)), "sturdy" if useful else "simple"]
    return {
        "product_id": f"p{product}",
        "review_id": f"r{number}",
        "text": " ".join([*words, "launch" if launch else "lately"]),
        "rating": rating,
        "posted_at": date(2025, 1, 1) - timedelta(days=age),
        "votes": int(2 ** (2 * useful + (rating == 1) + age / 300 + draw.gauss(-1, 0.5))),
    }


def rows_of(products=70, reviews=30):
    draw = random.Random(0)
    return [review(draw, product, number) for product in range(products) for number in range(reviews)]


def prepared(workspace, rows, like=None):
    """`like` is a shop whose statistics are used."""
    workspace.root.mkdir(exist_ok=True)
    engine = Engine(workspace, EngineSettings())
    catalogue = ingested(workspace, write_csv(workspace.root / "reviews.csv", rows))
    statistics = like.statistics if like else prepare_statistics(workspace, catalogue)
    features = Features(catalogue, screened=screen(engine, catalogue, statistics)[0])
    return SimpleNamespace(workspace=workspace, engine=engine, features=features, statistics=statistics)


def input_of(shop, name):
    """What a flow gives this ranker when the encoders are off."""
    if name == "lambdamart":
        return Prepared(Features(shop.features.catalogue))
    return Prepared(shop.features, None, shop.statistics, Checker(shop.features))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return prepared(Workspace(tmp_path_factory.mktemp("shop")), rows_of())


def recipe(shop, **changes):
    return recipe_of(combine({}, SETTINGS | changes), shop.features.catalogue)


def fitted(shop, name="premise-plus", **changes):
    return fit(name, input_of(shop, name), DataSplit(shop.features.catalogue), recipe(shop, **changes), shop.workspace)


def scores_of(shop, model):
    features = input_of(shop, model.card.ranker).features
    scores, catalogue, found = score(shop.engine, features, model, date(2030, 1, 1)), features.catalogue, {}
    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, [*WITH_TEXT, "rating"])
        keys = zip(*(reviews[name].to_pylist() for name in ("product_id", "text", "rating")), strict=True)
        own = finished(scores.ranker, scores.signals_of(bucket, reviews), reviews, None).scores
        found.update(zip(keys, own.tolist(), strict=True))
    return found, scores.scored


def worth(shop, ranker):
    """What each planted mark adds to a test review's score."""
    reviews = DataSplit(shop.features.catalogue).reviews(0, "test", [*WITH_TEXT, "rating"])
    marks = [("sturdy" in r["text"], "launch" in r["text"], r["rating"] == 1, 1) for r in reviews.to_pylist()]
    weights = np.linalg.lstsq(np.array(marks, float), scoring_by(ranker, shop.features)({0: reviews}))[0]
    return dict(zip(("sturdy", "launch", "dissent"), weights, strict=False))


@pytest.mark.parametrize("name", ["premise-plus", "lambdamart"])
def test_wording_and_stars_are_learned(shop, name):
    ranker = fitted(shop, name)
    figures = evaluate(scoring_by(ranker, shop.features), DataSplit(shop.features.catalogue), "test", 2).metrics
    assert mean_metrics(figures, "value")["ndcg@5"] > mean_metrics(figures, "length")["ndcg@5"] + 0.2
    found = worth(shop, ranker)
    assert found["sturdy"] > found["dissent"] > 0.2 * found["sturdy"]


def test_lambdamart_learns_from_unvoted_reviews_where_only_they_show_the_cause(workspace, caplog):
    draw, rows = random.Random(2), rows_of(40, 20)
    for row in rows:
        row["votes"] = draw.choice([1, 5]) if "sturdy" in row["text"] else 0
    shop = prepared(workspace, rows)
    with caplog.at_level(logging.INFO, log.name):
        found = worth(shop, fitted(shop, "lambdamart"))
    assert "tuned to all reviews" in caplog.text
    assert found["sturdy"] > 5 * abs(found["dissent"])


def test_lambdamart_leaves_unvoted_reviews_out_where_they_mislead(workspace, caplog):
    """Most reviews that say `sturdy` were never seen, and those that were have the most votes."""
    draw, rows = random.Random(2), rows_of(40, 40)
    for row in rows:
        row["posted_at"] = ""
        row["votes"] = draw.choice([0, 0, 0, 0, 0, 4]) if "sturdy" in row["text"] else 2
    shop = prepared(workspace, rows)
    with caplog.at_level(logging.INFO, log.name):
        found = worth(shop, fitted(shop, "lambdamart"))
    assert "tuned to voted reviews" in caplog.text
    assert found["sturdy"] > 0


def test_the_exposure_term_keeps_a_sign_of_age_out_of_the_score(shop):
    corrected, naive = worth(shop, fitted(shop)), worth(shop, fitted(shop, **{"plus.exposure": False}))
    assert abs(corrected["launch"]) < 0.1 * corrected["sturdy"]
    assert naive["launch"] > 0.3 * naive["sturdy"]


@pytest.mark.parametrize("name", ["lambdamart", "premise-plus"])
def test_a_stored_model_repeats_and_its_scores_ignore_dates_votes_ids_and_row_order(shop, workspace, name):
    model = train(Models(shop.workspace), name, input_of(shop, name), recipe(shop))
    unread = {key: 0 if "blank" in key else 1 for key in RANKERS[name].unread if key.startswith("training.")}
    assert train(Models(workspace), name, input_of(shop, name), recipe(shop, **unread)).id == model.id
    assert {file.suffix for file in model.folder.glob("*.*")} == {".json", ".npy", ".safetensors", ".txt"}
    expected = scores_of(shop, model)[0]

    others = [row | {"review_id": n, "votes": n, "posted_at": "2020-01-01"} for n, row in enumerate(rows_of(9)[::-1])]
    found = scores_of(prepared(workspace, others, shop), model)[0]
    assert found == pytest.approx({key: expected[key] for key in found}, abs=1e-4)

    # New stars reach the score through the last step alone.
    again, scored = scores_of(prepared(workspace, [row | {"rating": 1} for row in others], shop), model)
    assert scored == 0
    assert np.mean(list(again.values())) != pytest.approx(np.mean(list(found.values())), abs=0.01)


def test_a_rival_is_judged_on_the_same_dev_products(shop):
    models = Models(shop.workspace)
    old = train(models, "lambdamart", input_of(shop, "lambdamart"), recipe(shop))
    rival = Champion(old.id, scoring_by(old.load(), input_of(shop, "lambdamart").features))
    new = train(models, "premise-plus", input_of(shop, "premise-plus"), recipe(shop), rival)
    assert (new.card.champion, new.card.dev[old.id]) == (old.id, old.card.dev["lambdamart"])
    assert new.card.dev.keys() == {"premise-plus", "premise-zero", old.id, "length", "random"}


def test_a_small_noisy_catalogue_ends_up_near_longest_first(workspace):
    draw, rows = random.Random(1), rows_of(30, 10)
    # Single words in a random order would be junk, so the texts are made of set phrases.
    phrases = [" ".join(f"{word}{number}" for word in draw.sample(FILLER, 2)) for number in range(70)]
    for row in rows:
        row["text"] = " ".join(draw.sample(phrases, int(2 ** draw.uniform(0, 6))))
        row["votes"] = int(len(row["text"]) ** 0.4 * 2 ** draw.gauss(-1, 1))
    shop = prepared(workspace, rows)
    ranker = fitted(shop)
    reviews = shop.features.catalogue.reviews(0, [*WITH_TEXT, "rating"])
    scores = scoring_by(ranker, shop.features)({0: reviews})
    assert np.corrcoef(scores.argsort().argsort(), reviews["length"].to_numpy().argsort().argsort())[0, 1] > 0.9


def test_two_reviews_of_one_product_are_enough_to_train_and_any_text_can_be_scored(workspace, shop):
    texts = ["Sturdy.", "!", "\u200b", "字" * 1_000_000]
    rows = [{"product_id": "p1", "text": text, "votes": votes} for text, votes in zip(texts, (9, 1, 0, 0), strict=True)]
    small = prepared(workspace, [row | {"split": "train"} for row in rows], shop)
    (bucket,) = small.features.catalogue.buckets
    reviews = small.features.catalogue.reviews(bucket, [*WITH_TEXT, "rating"])
    for name in ("premise-plus", "lambdamart"):
        assert np.isfinite(scoring_by(fitted(small, name), small.features)({bucket: reviews})).all()


def test_training_holds_a_bounded_number_of_reviews_and_keeps_the_voted_ones(shop, monkeypatch):
    monkeypatch.setattr("pipelines.training.windows.MOST_OF_A_PRODUCT", 10)
    settings = recipe(shop, **{"training.max_reviews": 95}).training
    (window,) = training_data(
        shop.features, DataSplit(shop.features.catalogue), RANKERS["premise-plus"], settings, 2
    ).train
    sample = window.load()
    assert window.reviews == len(sample.grades) == len(sample.exposure) == 100
    assert (sample.votes > 0).all()


def test_a_text_that_a_folds_training_saw_stays_out_of_its_figures(workspace, tmp_path):
    texts = {"everywhere": "x" * 64, "short": "Fine"}
    rows = [
        {"product_id": p, "review_id": name, "title": f"{name} {p}", "text": text}
        for p in range(40)
        for name, text in texts.items()
    ]
    catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", rows))
    tables = [DataSplit(catalogue, fold, 4).reviews(b, "test", ["review_id"]) for fold in range(4) for b in (0, 1)]
    found = pa.concat_tables(tables).to_pylist()
    assert len(found) == 80
    assert {(row["review_id"], row["split"]) for row in found} == {("everywhere", None), ("short", "test")}

    choosing = [DataSplit(catalogue, fold, 4, for_choosing=True) for fold in range(4)]
    used = [one.reviews(b, split, []) for one in choosing for b in (0, 1) for split in ("train", "dev", "test")]
    assert {
        split_of(product) for product in pa.concat_tables(used, promote_options="default")["product_id"].to_pylist()
    } == {"train", "dev"}


@pytest.mark.parametrize("name", ["premise-plus", "lambdamart"])
def test_lightgbm_runs_on_torchs_openmp_so_the_system_needs_none(name):
    code = f"from model.rankers.specs import RANKERS; RANKERS[{name!r}].ranker; print(open('/proc/self/maps').read())"
    libraries = {
        line for line in subprocess.check_output([sys.executable, "-c", code], text=True).split() if "libgomp" in line
    }
    assert libraries
    assert all("site-packages" in library for library in libraries)


def test_the_trees_load_without_torch_and_scikit_learn_and_both_can_follow():
    code = (
        "import sys, model.rankers.plus; print(sorted({'lightgbm', 'sklearn', 'torch'} & sys.modules.keys())); "
        "import sklearn, torch; print(torch.ones(10**6).sum().item())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['lightgbm']\n1000000.0\n"
