"""No changed byte in a stored file is read as something else, and no passing error is taken for damage."""

import json
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.services import AWS_VARIABLES
from model.errors import StageError, UserError
from model.photos.detector import PhotoSettings
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.registry.card import Card
from pipelines.registry.models import CARD, LABELS, Models
from pipelines.registry.recipe import Recipe
from pipelines.registry.retraining import new_label_share, note_labels
from pipelines.registry.statistics import FILE, prepare_statistics
from pipelines.shards.folder import MANIFEST, DamagedShardError, ShardFolder
from pipelines.stages.regions import regions_folder
from pipelines.upgrade.upgrade import upgrade
from tests.files import ingested, saved
from tests.web import answer, png, web_server


def with_each_byte_changed(path):
    content = path.read_bytes()
    for at in range(len(content)):
        path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        yield
    path.write_bytes(content)


@pytest.fixture
def catalogue(workspace, tmp_path):
    return ingested(workspace, saved(tmp_path, "r.csv", "sku,body,votes\np,The lid leaks,9\np,Fine words,1\n"))


def test_a_shard_and_its_manifest(tmp_path):
    folder, table = ShardFolder.at(tmp_path), pa.table({"key": ["a", "b"], "score": [0.5, 2]})
    folder.write("part.parquet", table)
    for _ in with_each_byte_changed(tmp_path / "part.parquet"):
        with suppress(DamagedShardError):
            assert folder.read("part.parquet", ["key", "score"]) == table
    folder.write_manifest({"parts": [[1, "part.parquet", 2]]})
    for _ in with_each_byte_changed(tmp_path / MANIFEST):
        manifest = folder.manifest()
        assert manifest is None or manifest["parts"] == [[1, "part.parquet", 2]]


def test_a_models_card_even_if_it_was_stored_without_a_checksum(workspace):
    models = Models(workspace)
    model = models.add(SimpleNamespace(save=lambda _: None), Card(ranker="length", dev={"length": {"map": 0.5}}))
    path = model.folder / CARD
    path.write_text(model.card.model_copy(update={"format": 3}).model_dump_json())
    upgrade(workspace)
    path.write_text(path.read_text().replace("0.5", "0.7"))
    with pytest.raises(UserError, match=r"model\.json is damaged.*checksum"):
        models.get(model.id)


def test_the_labels_that_a_model_saw(workspace, catalogue):
    model = Models(workspace).untrained("length")
    note_labels(model, catalogue)
    path = model.folder / LABELS
    assert {new_label_share(model, catalogue) for _ in with_each_byte_changed(path)} == {1}
    assert new_label_share(model, catalogue) == 0
    np.save(path, np.load(path))  # As it was stored before it had a checksum.
    upgrade(workspace)
    assert new_label_share(model, catalogue) == 0


def test_the_statistics_for_the_next_model(workspace, catalogue):
    sound = prepare_statistics(workspace, catalogue)
    content = (sound.folder / FILE).read_bytes()
    (sound.folder / FILE).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert prepare_statistics(workspace, catalogue) == sound


def test_a_downloaded_photo(workspace, tmp_path):
    settings = PhotoSection(download=True, allowed_networks=("127.0.0.1",))
    with web_server() as site:
        site.answers["/a.png"] = [answer(content=png())]
        catalogue = ingested(workspace, saved(tmp_path, "r.csv", f"sku,body,photos\np,Red,{site.url}/a.png\n"))
        photo_files(workspace, catalogue, 1, settings, False)
        (file,) = workspace.downloads.glob("*/*")
        file.write_bytes(png()[:-20])
        assert [photo_files(workspace, catalogue, 1, settings, False)[1] for _ in range(2)] == [1, 0]
    assert file.read_bytes() == png()


def test_s3s_5xx_answer_to_a_head_request_is_transient(monkeypatch):
    for name, value in (AWS_VARIABLES | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    with web_server() as store:
        options = f"endpoint_override={store.url.removeprefix('http://')}&scheme=http&region=us-east-1"
        folder = ShardFolder.at_url(f"s3://bucket/shards?{options}")
        for status, kind in {502: StageError, 403: UserError}.items():
            store.answers["/bucket/shards/part"] = [answer(status)]
            with pytest.raises(kind):
                folder.has("part")


def test_a_stored_model_keeps_its_regions_and_stays_in_use(workspace):
    today = Recipe(photos=PhotoSettings("faster-rcnn"), synthetic=False)
    content = json.loads(today.model_dump_json())
    assert Recipe(**content) == today
    del content["photos"]["is_distinct"]
    stored = Recipe(**content)
    assert today.is_met_by(stored, "premise")
    names = [regions_folder(workspace.shard_folder, one.photos).name for one in (stored, today)]
    assert names[0] == "45bb8b33f552677a" != names[1]
