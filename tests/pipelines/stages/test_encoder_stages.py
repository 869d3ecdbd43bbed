"""The encoders, on real Beam workers and in the process of a small night."""

import numpy as np
import pytest
from pipelines.matching.vectors import StoredVectors, UnstoredVectors, VectorSources
from pipelines.stages.sentence_vectors import sentence_encoder

from model.encoders.settings import FrozenEncoderSettings
from model.keys import key_of
from pipelines.demo.synthetic import FINDINGS, write_catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.photos.files import last_seen
from pipelines.photos.settings import PhotoSection
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.usable_photos import found_photos
from tests.files import ingested
from tests.on_beam import on_beam

pytestmark = pytest.mark.slow


def test_beam_workers_store_the_vectors_that_this_process_computes(workspace, tmp_path, tiny_encoders, caplog):
    caplog.set_level("INFO")
    write_catalogue(tmp_path / "shop", products=3, reviews=8)
    engine, catalogue = Engine(workspace, EngineSettings(workers=1)), ingested(workspace, tmp_path / "shop")
    found_photos(workspace, catalogue, 4, PhotoSection())
    photos, passages = set(last_seen(workspace.shard_folder)["key"].to_pylist()), dict.fromkeys(FINDINGS, key_of(b""))
    settings = FrozenEncoderSettings(text=tiny_encoders["encoders.text"], photos=tiny_encoders["encoders.photos"])
    here, stored = (
        UnstoredVectors(VectorSources.of(workspace, settings, "cpu")),
        StoredVectors(engine, catalogue.id, settings, "cpu"),
    )
    for vectors in (here, stored):
        with on_beam():
            vectors.prepare({1: passages}, photos)
        assert vectors.failures == {}
    assert caplog.text.count("on 1 Beam worker") == 2
    for passage in passages:
        np.testing.assert_allclose(*(one.of_passages(1, {passage})[passage] for one in (here, stored)), atol=1e-3)
    for photo in photos:
        np.testing.assert_allclose(*(one.of_photos({photo})[photo] for one in (here, stored)), atol=1e-3)


@pytest.mark.parametrize("at_once", [1, 3, 1000])
def test_passages_of_several_buckets_are_encoded_together_and_each_keeps_its_vector(
    workspace, tiny_encoders, monkeypatch, at_once
):
    monkeypatch.setattr("pipelines.stages.sentence_vectors.PASSAGES_IN_AN_ITEM", at_once)
    settings = FrozenEncoderSettings(text=tiny_encoders["encoders.text"])
    buckets = {1: FINDINGS[:2], 2: FINDINGS[2:3], 5: FINDINGS[1:]}
    stored = StoredVectors(Engine(workspace, EngineSettings()), "catalogue", settings, "cpu")
    stored.prepare({bucket: dict.fromkeys(passages, key_of(b"")) for bucket, passages in buckets.items()}, set())

    encoder = sentence_encoder(EncoderSource.of_text(settings, workspace))
    for bucket, passages in buckets.items():
        found = stored.of_passages(bucket, set(FINDINGS))
        assert set(found) == set(passages)
        for passage in passages:
            np.testing.assert_array_equal(found[passage], encoder.encode([passage])[0])


def test_each_precision_has_its_own_stores_and_an_older_workspace_keeps_its_own(workspace):
    def stores(precision):
        sources = VectorSources.of(workspace, FrozenEncoderSettings(precision=precision), "cpu")
        return sources.sentences.folder.name, sources.photos.folder.name

    assert len({name for precision in (None, "float32", "bfloat16") for name in stores(precision)}) == 6
    assert stores(None)[0] == "55cb48ef823b9fdb"
