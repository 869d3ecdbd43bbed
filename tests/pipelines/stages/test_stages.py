"""The networks' stages, on threads and on Beam, with real DETR and a small synthetic catalogue."""

import json
import os
import random
import shutil
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from flows.settings.recipe import recipe_of
from flows.settings.settings import combine
from model.errors import UserError
from model.rankers.networks import PremiseRanker
from model.rankers.specs import RANKERS
from pipelines.demo.synthetic import write_catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.matching.finishing import finished
from pipelines.registry.models import Models
from pipelines.registry.vectors import prepare_vectors
from pipelines.shards.folder import ShardFolder
from pipelines.shards.store import Store
from pipelines.stages.embed_words import embed_words
from pipelines.stages.features import COLUMNS, WITH_TEXT, Features
from pipelines.stages.regions import regions
from pipelines.stages.score import score, score_table
from pipelines.stages.tokenize_words import tokenize_words
from pipelines.training.data_split import DataSplit
from pipelines.training.train import Prepared, train
from pipelines.training.windows import training_data
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, read_csv, write_csv
from tests.on_beam import on_beam

# K is large, so that every photo is sure to reach the features.
SETTINGS = combine({"preset": "tiny"}, {"training.max_steps": 20, "photos.size": 64, "network.top_k": 6000})
TODAY = date(2025, 6, 1)

pytestmark = pytest.mark.slow


def night(workspace, shop, model=None, **layout):
    engine = Engine(workspace, EngineSettings())
    catalogue = ingested(workspace, shop, **layout)
    tokens, texts = tokenize_words(engine, catalogue, SETTINGS.text)
    photos = regions(engine, catalogue, SETTINGS.photos.detection, SETTINGS.photos)
    vectors = model.vectors if model else prepare_vectors(workspace, catalogue, tokens, SETTINGS.embedding)
    words, new_words = embed_words(engine, tokens, vectors)
    features = Features(catalogue, tokens, words, photos)
    model = model or train(Models(workspace), "premise", Prepared(features, vectors), recipe_of(SETTINGS, catalogue))
    scores, by_key = score(engine, features, model, TODAY), {}
    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, [*COLUMNS, "review_id", "rating"])
        keys = zip(reviews["product_id"].to_pylist(), reviews["review_id"].to_pylist(), strict=True)
        own = finished(scores.ranker, scores.signals_of(bucket, reviews), reviews, None).scores
        by_key.update(zip(keys, own.tolist(), strict=True))
    new = {"texts": texts, "words": new_words, "photos": photos.detected, "scores": scores.scored}
    return SimpleNamespace(workspace=workspace, shop=shop, model=model, features=features, scores=by_key, new=new)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    write_catalogue(folder / "shop", products=14, reviews=12)
    return night(Workspace(folder / "workspace"), folder / "shop")


@pytest.fixture
def copy(first, tmp_path):
    """The first night's workspace and files, free to change."""
    shutil.copytree(first.workspace.root, tmp_path / "workspace")
    return Workspace(tmp_path / "workspace"), shutil.copytree(first.shop, tmp_path / "shop")


def test_the_model_uses_all_three_pairs_and_is_saved_without_pickles(first):
    assert len(first.model.card.pairs) == 3
    assert len(set(first.scores.values())) > 150
    suffixes = {file.suffix for file in first.model.folder.rglob("*") if file.is_file()}
    assert suffixes == {".json", ".safetensors", ".npy", ".parquet", ""}


def test_a_score_does_not_depend_on_row_order_votes_dates_parts_or_workers(first, workspace, copy):
    _, shop = copy
    rows = read_csv(shop / "reviews.csv")
    random.Random(0).shuffle(rows)
    write_csv(shop / "reviews.csv", [row | {"votes": n, "posted_at": "2020-01-01"} for n, row in enumerate(rows)])
    with on_beam("tokenize-words", "embed-words", "regions", "score"):
        again = night(workspace, shop, first.model, buckets=5, part_rows=17)
    assert again.new["scores"] == len(rows)
    assert again.scores == pytest.approx(first.scores, abs=1e-4)


def test_new_votes_compute_nothing(first, copy):
    workspace, shop = copy
    write_csv(shop / "reviews.csv", [row | {"votes": 99} for row in read_csv(shop / "reviews.csv")])
    again = night(workspace, shop, first.model)
    assert again.new == {"texts": 0, "words": 0, "photos": 0, "scores": 0}
    assert again.scores == first.scores


def test_a_night_computes_what_changed_and_a_bad_photo_costs_only_itself(first, copy):
    workspace, shop = copy
    rows, products = read_csv(shop / "reviews.csv"), read_csv(shop / "products.csv")
    pictured = next(row for row in rows if row["photos"] and row["product_id"] != products[-1]["product_id"])
    shutil.copy(shop / pictured["photos"], shop / "renamed.png")
    (shop / "page.jpg").write_text("<html>404</html>")
    os.mkfifo(shop / "pipe.jpg")
    bad_photos = "page.jpg|pipe.jpg|gone.jpg|http://127.0.0.1:9/a.jpg"
    added = {
        "edited": {"text": "Zingy.", "photos": ""},
        "renamed": {"photos": "renamed.png"},
        "bare": {"photos": ""},
        "bad": {"photos": bad_photos},
        "photo only": {"text": ""},
    }
    write_csv(shop / "reviews.csv", rows + [pictured | {"review_id": name} | change for name, change in added.items()])
    products[-1]["description"] = "The lid."
    write_csv(shop / "products.csv", products)

    again = night(workspace, shop, first.model)
    assert again.new == {"texts": 3, "words": 1, "photos": 1, "scores": 12 + 4}
    moved = {key[0] for key, value in first.scores.items() if again.scores[key] != value}
    assert moved == {products[-1]["product_id"]}
    of = {name: again.scores[pictured["product_id"], name] for name in (*added, pictured["review_id"])}
    assert of["renamed"] == of[pictured["review_id"]] != of["bare"] == of["bad"]
    failures = {status: count for status, count in again.features.photos.statuses.items() if status != "ok"}
    assert failures == {"not an image": 2, "missing": 1, "URL, not fetched": 1}


def test_a_part_of_reviews_with_no_token_at_all_is_scored(first, copy):
    workspace, shop = copy
    (shop / "products.csv").unlink()
    photo = next(row["photos"] for row in read_csv(shop / "reviews.csv") if row["photos"])
    write_csv(shop / "reviews.csv", [{"product_id": "p", "text": "", "photos": photo}])
    engine, catalogue = Engine(workspace, EngineSettings()), ingested(workspace, shop)
    tokens, photos = (
        tokenize_words(engine, catalogue, SETTINGS.text)[0],
        regions(engine, catalogue, SETTINGS.photos.detection, SETTINGS.photos),
    )
    (bucket,) = catalogue.buckets
    features, ranker = Features(catalogue, tokens, first.features.words, photos), PremiseRanker.load(first.model.folder)
    scored = score_table(features, ranker, bucket, catalogue.reviews(bucket, WITH_TEXT))
    assert np.isfinite(scored["score"]).tolist() == [True]


def test_a_date_before_every_review_scores_nothing(first):
    engine = Engine(first.workspace, EngineSettings())
    assert score(engine, first.features, first.model, date(2000, 1, 1)).scored == 0


def test_a_changed_setting_reuses_no_row_and_force_redoes_them(first, copy):
    workspace, shop = copy
    engine, catalogue = Engine(workspace, EngineSettings()), ingested(workspace, shop)
    short, new = tokenize_words(engine, catalogue, replace(SETTINGS.text, max_tokens=2))
    assert new == first.new["texts"]
    assert {sum(map(len, text)) for text in short.folder.read(short.parts[0].name)["sentences"].to_pylist()} == {2}
    forced, new = tokenize_words(engine, catalogue, SETTINGS.text, force=True)
    assert (new, forced.parts) == (first.new["texts"], first.features.tokens.parts)


def test_words_are_stored_once_each_in_half_precision(first):
    store = first.features.words
    words = pa.concat_tables(store.folder.read(part.name) for part in store.parts)
    assert len(set(words["key"].to_pylist())) == len(words)
    assert words["vector"].type.value_type == pa.float16()


def test_training_again_gives_the_same_model(first, workspace):
    again = train(Models(workspace), "premise", Prepared(first.features, first.model.vectors), first.model.card.recipe)
    assert again.id == first.model.id


def test_small_windows_hold_the_same_train_reviews_as_one_large(first):
    def reviews(megabytes):
        settings = replace(SETTINGS.training, window_megabytes=megabytes)
        data = training_data(first.features, DataSplit(first.features.catalogue), RANKERS["premise"], settings, 2)
        loaded = [window.load()[:2] for window in data.train]
        return len(loaded), sorted(
            p for e, labels in loaded for p in zip(e.reviews["text_seed"].to_pylist(), labels, strict=True)
        )

    (one, expected), (several, found) = reviews(1000), reviews(1)
    assert one == 1 < several
    assert found == expected


def test_newer_formats_are_refused(first, copy):
    workspace, _ = copy
    manifest, card = (
        next(workspace.shards.glob("tokens/*/manifest.json")),
        workspace.models / first.model.id / "model.json",
    )
    for path in (manifest, card):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(UserError, match="format version 99"):
        Store.open(ShardFolder.at(manifest.parent))
    with pytest.raises(UserError, match="format version 99"):
        Models(workspace).get(first.model.id)
