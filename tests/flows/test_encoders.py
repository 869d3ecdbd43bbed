"""When the encoders run, and what becomes of a night and of its shards when they do not."""

import json
import shutil
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from pipelines.registry.models import Models
from pipelines.registry.reading import StoredReader
from pipelines.workspace.workspace import Workspace
from tests.invented_reviews import CHEAP_JUNK
from tests.processes import query

VECTORS = {"passages", "sentence-vectors", "photo-vectors"}
SCORES = "SELECT product_id, review_id, score FROM top_reviews ORDER BY ALL"
MASH = "SELECT flag FROM review_flags WHERE review_id = 'mash'"


@pytest.fixture
def shop(shop, tiny_encoders):
    shop.add_photos()
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "mash", "text": CHEAP_JUNK["gibberish"]}])
    shop.set({"ranker": "premise-zero"} | tiny_encoders)
    return shop


@pytest.fixture
def unloadable(tmp_path):
    (tmp_path / "empty").mkdir()
    return dict.fromkeys(["encoders.text", "encoders.photos"], str(tmp_path / "empty"))


def reader_of(shop):
    return StoredReader.within(Models(shop.workspace).current().folder).card


def stored_rows(shop, stage):
    return sum(pq.read_metadata(file).num_rows for file in (shop.workspace.shards / stage).rglob("*.parquet"))


@pytest.mark.parametrize("ranker", ["premise-zero", "premise-plus"])
def test_without_its_encoders_a_night_is_published_with_the_cheap_checks_and_flagged(shop, unloadable, ranker):
    shop.set({"ranker": ranker})
    assert shop.flow("nightly-rank", settings=unloadable).name == "Flagged"
    (flags,) = shop.last("flags")
    assert all(remedy in flags for remedy in ("encoders.text", "encoders.photos", "encoders.enabled = false"))
    assert shop.query(MASH) == [("gibberish",)]
    degraded = shop.scores()
    assert len(degraded) == len(shop.rows)

    assert shop.night(settings=unloadable | {"encoders.enabled": False}).flags == []
    assert shop.query(MASH) == [("gibberish",)]
    assert shop.scores() == degraded
    assert not any("encoder" in flag for flag in shop.night().flags)
    assert shop.scores() != degraded


def test_one_encoder_works_without_the_other_and_a_stored_reader_without_both(shop, unloadable):
    summary = shop.night("2025-03-01", settings={"encoders.photos": unloadable["encoders.photos"]})
    (flag,) = summary.flags
    assert "photo encoder" in flag
    assert summary.counts["texts_embedded"] > summary.counts.get("photos_encoded", 0) == 0
    reader = reader_of(shop)

    shop.set(unloadable)
    done = shop.command("draft", "synthetic-000", "The lid came loose once.")
    assert ("would rank" in done.stdout, "encoders.text" in done.stderr) == (True, True)

    summary = shop.night("2025-03-02")
    assert any("encoders.text" in flag for flag in summary.flags)
    assert (reader_of(shop), summary.counts["texts_embedded"] > 0) == (reader, True)
    assert shop.query("FROM reasons WHERE reason = 'substance'")
    assert "not accounted for" not in shop.command("explain", "synthetic-000").stdout


def test_the_reader_travels_with_its_model_and_pages_load_no_encoder(shop, tmp_path, monkeypatch):
    shop.night("2025-03-01")
    other, day = tmp_path / "other", ["--as-of", "2025-03-01"]
    other.mkdir()
    settings = shop.workspace.settings.read_text().replace("../files", str(shop.reviews_file.parent))
    (other / "premise.toml").write_text(settings)
    assert "word vectors" not in shop.premise("rank", "--model", shop.root, *day, workspace=other).stderr
    assert StoredReader.within(Models(Workspace(other)).current().folder).card == reader_of(shop)
    assert query(other, SCORES) == shop.query(SCORES)

    monkeypatch.setattr("pipelines.stages.sentence_encoding._loaded", None)
    monkeypatch.setattr("pipelines.stages.photo_vectors.photo_encoder", None)
    summary = shop.night("2025-03-02", settings={"display.balanced": False})
    assert (summary.flags, summary.counts["products_reranked"]) == ([], 12)
    assert query(other, SCORES) == shop.query(SCORES)


@pytest.mark.parametrize("changes", [{"ranker": "length"}, {"ranker": "random"}, {"encoders.enabled": False}])
def test_length_random_and_the_switch_load_no_encoder(shop, unloadable, changes):
    shop.set(unloadable | changes)
    summary = shop.night()
    assert (summary.flags, summary.warnings) == ([], [])
    assert not VECTORS & shop.stages()
    assert shop.query(MASH) == ([] if "ranker" in changes else [("gibberish",)])
    assert "Cannot load" not in shop.command("explain", "synthetic-000").stderr


@pytest.mark.parametrize("ranker", ["premise-zero", "premise-plus"])
def test_no_detector_means_no_work_on_photos(shop, unloadable, ranker):
    shop.set({"ranker": ranker, "photos.detector": "none", "encoders.photos": unloadable["encoders.photos"]})
    summary = shop.night()
    assert (summary.flags, summary.warnings) == ([], [])
    assert "sentence-vectors" in shop.stages()
    assert not {"photos", "regions", "photo-vectors"} & shop.stages()


def test_premise_plus_trains_no_network_and_runs_no_detector_by_default(shop, tmp_path, caplog):
    shop.set({"ranker": "premise-plus", "photos.weights": str(tmp_path / "no such weights")})
    summary = shop.night()
    model = Models(shop.workspace).current()
    assert (model.has_network, model.card.uses_photos, summary.flags, summary.warnings) == (False, True, [], [])
    assert "train: step" not in caplog.text
    assert shop.stages() & {*VECTORS, "tokens", "words", "regions"} == VECTORS
    assert shop.query("SELECT DISTINCT status, regions FROM photos") == [("ok", None)]


def test_a_bad_photo_costs_only_itself(shop):
    folder = shop.reviews_file.parent
    whole = (folder / shop.products[0]["photos"]).read_bytes()
    (folder / "cut.png").write_bytes(whole[: len(whole) // 2])
    (folder / "page.jpg").write_text("<html>404</html>")
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "bad", "photos": "cut.png|page.jpg|gone.jpg"}])
    assert shop.night().flags == []
    assert len(shop.scores()) == len(shop.rows)
    assert "not accounted for" not in shop.command("explain", "synthetic-000", "bad").stdout
    statuses = shop.query("SELECT status FROM photos WHERE review_id = 'bad' AND position > 1 ORDER BY position")
    assert statuses == [("not an image",), ("missing",)]


def test_status_shows_the_stages_and_clean_keeps_only_what_is_in_use(shop, tiny_encoders, tmp_path):
    def states():
        facts = json.loads(shop.command("status", "--format", "json").stdout)
        return {row["stage"]: row["state"] for row in facts["stages"] if row["state"] != "not run"}

    other = shutil.copytree(tiny_encoders["encoders.text"], tmp_path / "other", copy_function=shutil.copyfile)
    shop.night("2025-03-01", settings={"encoders.text": str(other)})
    of_other = reader_of(shop)
    photo = shop.reviews_file.with_name("gone.png")
    photo.write_bytes(Path(photo.parent, shop.products[0]["photos"]).read_bytes() + b"\0")
    text = (
        "Zyxwvut is what my niece calls it, and she carries it all around the house with her. " + shop.rows[1]["text"]
    )
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "gone", "text": text, "photos": photo.name}])
    shop.night("2025-03-02")
    assert reader_of(shop).encoder != of_other.encoder
    shop.export(shop.rows[:-1])
    shop.night()
    stages = ["ingest", "screen", "score", "tokenize", "embed", "encode-photos", "topics", "publish"]
    assert states() == dict.fromkeys(stages, "fresh")

    photos, scores = stored_rows(shop, "photo-vectors"), shop.scores()
    assert len((shop.workspace.shard_folder / "sentence-vectors").folders()) == 2
    shop.clean()
    assert len((shop.workspace.shard_folder / "sentence-vectors").folders()) == 1
    assert stored_rows(shop, "photo-vectors") == photos - 1
    stored = [pq.read_table(file).to_pylist() for file in shop.workspace.shards.rglob("*.parquet")]
    assert "zyxwvut" not in str(stored).lower()
    counts = shop.night().counts
    assert (counts["texts_screened"], counts["photos_encoded"], shop.scores()) == (0, 0, scores)

    shop.clean()
    assert shop.night().counts["texts_embedded"] == 0


def test_lost_and_damaged_vectors_are_computed_again(shop):
    shop.night("2025-03-01")
    scores = shop.scores()
    for stage in ("screened", *VECTORS):
        min((shop.workspace.shards / stage).rglob("*.parquet")).unlink()
    counts = shop.flow("publish", as_of=date(2025, 3, 1), force=True).result().counts
    assert min(counts["texts_screened"], counts["texts_embedded"], counts["photos_encoded"]) > 0
    assert shop.scores() == pytest.approx(scores, abs=1e-4)

    part = max((shop.workspace.shards / "sentence-vectors").rglob("*.parquet"))
    part.write_bytes(bytes(part.stat().st_size))
    shop.command("publish", "--force", "--as-of", "2025-03-01")
    assert (shop.scores(), shop.last("flags")) == (pytest.approx(scores, abs=1e-4), (None,))
