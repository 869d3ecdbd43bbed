"""The encoders, on real Beam workers and in the process of a small night."""

from unittest.mock import patch

import numpy as np
import pytest

from model.encoders.settings import FrozenEncoderSettings
from model.text.documents import documents_of
from pipelines.demo.synthetic import write_catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.matching.pictured import stored_vectors
from pipelines.photos.files import last_seen
from pipelines.photos.settings import PhotoSection
from pipelines.stages.embed import Embed, passages_in
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.photo_vectors import encode_photos, photo_store
from pipelines.stages.sentence_encoding import sentence_encoder
from pipelines.stages.stage import run_stage
from pipelines.stages.tokenize import SentReader, Tokenize
from pipelines.stages.usable_photos import found_photos
from pipelines.training.reading import distilled
from pipelines.workspace.workspace import Workspace
from tests.files import ingested
from tests.on_beam import on_beam

SHARE = 0.3


@pytest.mark.slow
def test_beam_workers_store_what_this_process_computes(workspace, tmp_path, tiny_encoders, caplog):
    caplog.set_level("INFO")
    write_catalogue(tmp_path / "shop", products=3, reviews=8)
    settings = FrozenEncoderSettings(text=tiny_encoders["encoders.text"], photos=tiny_encoders["encoders.photos"])
    of_text, of_photos = EncoderSource.of_text(settings, workspace), EncoderSource.of_photos(settings, workspace)
    engine, catalogue = Engine(workspace, EngineSettings(workers=1)), ingested(workspace, tmp_path / "shop")
    with on_beam("word vectors"):
        reader = distilled(engine, catalogue, of_text, workspace.root)
    with patch("pipelines.stages.questions.PASSAGES_IN_AN_ITEM", 500):
        assert reader.card.id == distilled(engine, catalogue, of_text, tmp_path).card.id

    def photo_vectors(workspace):
        catalogue = ingested(workspace, tmp_path / "shop")
        found_photos(workspace, catalogue, 4, PhotoSection())
        keys = last_seen(workspace.shard_folder)["key"].unique()
        assert encode_photos(Engine(workspace, EngineSettings(workers=1)), catalogue, keys, of_photos, "cpu") > 0
        vectors = stored_vectors(photo_store(workspace, of_photos), keys.to_pylist())
        return [vectors[key] for key in sorted(keys.to_pylist())]

    here = photo_vectors(Workspace(tmp_path / "here"))
    tokens, _ = run_stage(engine, Tokenize(catalogue, SentReader.of(reader)))
    with on_beam("embed", "encode-photos"):
        np.testing.assert_allclose(photo_vectors(workspace), here, atol=1e-3)
        store, _ = run_stage(engine, Embed(catalogue, SentReader.of(reader), tokens, of_text, SHARE))
    assert caplog.text.count("on 1 Beam worker") == 7
    assert "passages for the encoder, on 1 Beam worker" in caplog.text

    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, ["text_key", "title", "text"])
        found = passages_in(store, bucket, reviews["text_key"])
        expected = reader.load().read(documents_of(reviews), SHARE, sentence_encoder(of_text).encode)
        assert 0 < found.is_encoded.mean() < 1
        np.testing.assert_array_equal([*found.spans, found.is_encoded], [*expected.spans, expected.is_encoded])
        np.testing.assert_allclose(found.vectors, expected.vectors, atol=1)
        np.testing.assert_allclose(found.chances, expected.chances, atol=0.01)


def test_each_precision_has_its_own_reader_and_its_own_vectors_of_photos(workspace):
    names = set()
    for precision in (None, "float32", "bfloat16"):
        settings = FrozenEncoderSettings(precision=precision)
        photos = photo_store(workspace, EncoderSource.of_photos(settings, workspace))
        names |= {EncoderSource.of_text(settings, workspace).id, photos.folder.name}
    assert len(names) == 6
