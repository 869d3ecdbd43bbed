"""The encoders' vectors, as the matching reads them. What the shards lack is encoded first."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.encoders.grid import CELLS
from model.encoders.settings import FrozenEncoderSettings
from model.errors import UserError
from model.keys import KEY, fingerprint
from model.zero.prototypes import PROTOTYPES
from model.zero.text_match import Space
from pipelines.engine.runner import Engine
from pipelines.photos.files import last_seen
from pipelines.shards.store import Store
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.photo_vectors import EncodePhotos, photo_encoder
from pipelines.stages.sentence_vectors import NO_TEXT, EncodeSentences, passage_keys, sentence_encoder
from pipelines.stages.stage import run_stage
from pipelines.workspace.workspace import Workspace

Passages = Mapping[int, Mapping[str, bytes]]


class ShardVectors(ABC):
    """An encoder that fails is not tried again. Its error is kept in `failures`, and stored vectors still serve."""

    def __init__(self, workspace: Workspace, settings: FrozenEncoderSettings, photo_device: str) -> None:
        self.workspace = workspace
        self.text_encoder = EncoderSource.named(settings.text, workspace)
        self.photo_encoder = EncoderSource.named(settings.photos, workspace)
        self.photo_device = photo_device
        self.failures: dict[str, str] = {}  # by stage
        self._sentences = Store.open(EncodeSentences(self.text_encoder, "", {}).folder(workspace.shard_folder))
        self._photos = Store.open(EncodePhotos("", None, "cpu", self.photo_encoder).folder(workspace.shard_folder))

    @property
    def id(self) -> str:
        """A hash of the encoders, and of which of them have failed."""
        return fingerprint(self._sentences.folder.name, self._photos.folder.name, sorted(self.failures))

    def prepare(self, passages: Passages, photos: set[bytes]) -> None:
        if any(passages.values()) and EncodeSentences.name not in self.failures:
            with self._noting_failure(EncodeSentences.name):
                self._encode_passages({**passages, 0: {**passages.get(0, {}), **dict.fromkeys(PROTOTYPES, NO_TEXT)}})
        if photos and EncodePhotos.name not in self.failures:
            files = last_seen(self.workspace.shard_folder)
            with self._noting_failure(EncodePhotos.name):
                self._encode_photos(files.filter(pc.is_in(files["key"], pa.array(photos, KEY))))

    @contextmanager
    def sentence_encoding(self) -> Iterator[Callable[[Sequence[str]], np.ndarray]]:
        """Yields a function that encodes in this process and stores nothing. If it fails, the block ends quietly."""
        with self._noting_failure(EncodeSentences.name):
            yield lambda sentences: sentence_encoder(self.text_encoder).encode(sentences)

    def space(self) -> Space | None:
        vectors = self.of_passages(0, set(PROTOTYPES))
        return Space.of(vectors) if vectors.keys() >= set(PROTOTYPES) else None

    def of_passages(self, bucket: int, passages: set[str]) -> dict[str, np.ndarray]:
        texts = pa.array(passages, pa.string())
        keys = passage_keys(texts)
        is_stored = pc.is_in(keys, self._sentences.keys(bucket, KEY))
        if not is_stored.true_count:
            return {}
        column = self._sentences.lookup(bucket, keys.filter(is_stored))["vector"].combine_chunks()
        vectors = column.flatten().to_numpy().reshape(len(column), -1)
        return dict(zip(texts.filter(is_stored).to_pylist(), vectors, strict=True))

    def of_photos(self, photos: set[bytes]) -> dict[bytes, np.ndarray]:
        keys = pa.array(photos, KEY)
        keys = keys.filter(pc.is_in(keys, self._photos.keys(0, KEY)))
        if not len(keys):
            return {}
        stored = self._photos.lookup(0, keys)["vectors"]
        return {
            key: vectors.values.to_numpy().reshape(1 + CELLS, -1)
            for key, vectors in zip(keys.to_pylist(), stored, strict=True)
            if vectors.is_valid
        }

    @abstractmethod
    def _encode_passages(self, passages: Passages) -> None: ...

    @abstractmethod
    def _encode_photos(self, files: pa.Table) -> None: ...

    @contextmanager
    def _noting_failure(self, stage: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.failures[stage] = str(error)


class StoredVectors(ShardVectors):
    """Encodes through the two stages, which add to the shards."""

    def __init__(self, engine: Engine, catalogue_id: str, settings: FrozenEncoderSettings, photo_device: str) -> None:
        super().__init__(engine.workspace, settings, photo_device)
        self.engine = engine
        self.catalogue_id = catalogue_id
        self.counts = {"passages_encoded": 0, "photos_encoded": 0}

    def _encode_passages(self, passages: Passages) -> None:
        stage = EncodeSentences(self.text_encoder, self.catalogue_id, passages)
        self._sentences, work = run_stage(self.engine, stage)
        self.counts["passages_encoded"] += work.rows

    def _encode_photos(self, files: pa.Table) -> None:
        stage = EncodePhotos(self.catalogue_id, files, self.photo_device, self.photo_encoder)
        self._photos, work = run_stage(self.engine, stage)
        self.counts["photos_encoded"] += work.rows


class UnstoredVectors(ShardVectors):
    """Encodes in this process and writes nothing, for an explanation or a draft."""

    def __init__(self, workspace: Workspace, settings: FrozenEncoderSettings, photo_device: str) -> None:
        super().__init__(workspace, settings, photo_device)
        self._new_passages: dict[str, np.ndarray] = {}
        self._new_photos: dict[bytes, np.ndarray] = {}

    def of_passages(self, bucket: int, passages: set[str]) -> dict[str, np.ndarray]:
        return self._new_passages | super().of_passages(bucket, passages)

    def of_photos(self, photos: set[bytes]) -> dict[bytes, np.ndarray]:
        return self._new_photos | super().of_photos(photos)

    def _encode_passages(self, passages: Passages) -> None:
        for bucket, wanted in passages.items():
            if new := sorted(wanted.keys() - self.of_passages(bucket, set(wanted)).keys()):
                self._new_passages |= zip(new, sentence_encoder(self.text_encoder).encode(new), strict=True)

    def _encode_photos(self, files: pa.Table) -> None:
        paths = dict(zip(files["key"].to_pylist(), files["path"].to_pylist(), strict=True))
        if new := sorted(paths.keys() - self.of_photos(set(paths)).keys()):
            found = photo_encoder(self.photo_encoder, self.photo_device).encode([Path(paths[key]) for key in new])
            self._new_photos |= {key: one for key, one in zip(new, found, strict=True) if not isinstance(one, str)}
