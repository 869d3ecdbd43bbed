"""encode-photos: the vectors of each photo that is matched. One that cannot be decoded gets a status."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost
from pipelines.photos.files import last_seen
from pipelines.photos.statuses import OK
from pipelines.shards.store import Store
from pipelines.stages.encoder_source import SECONDS_TO_LOAD_AN_ENCODER, EncoderSource
from pipelines.stages.photo_stage import PHOTOS_IN_A_PART, PhotoStage
from pipelines.stages.stage import InUse, Retention, Task, run_stage
from pipelines.workspace.workspace import Workspace

if TYPE_CHECKING:
    from model.encoders.photo_encoder import PhotoEncoder

VERSION = 2
# The vector of the whole photo comes first, and then those of its cells.
PHOTO_VECTORS = pa.schema({"key": KEY, "status": pa.string(), "vectors": pa.list_(pa.float16())})
# The threads of a process share one loaded encoder.
_ONE_ENCODER = threading.Lock()


@dataclass(frozen=True)
class EncodePhotos(PhotoStage):
    encoder: EncoderSource

    name = "encode-photos"
    store = "photo-vectors"

    @property
    def fingerprint(self) -> str:
        return fingerprint(VERSION, self.encoder.id)

    @property
    def rows_per_second(self) -> float:
        return 4

    def cost(self, rows: int) -> Cost:
        return Cost(rows / self.rows_per_second, SECONDS_TO_LOAD_AN_ENCODER, self.device, is_encoding=True)

    def with_staged_weights(self, engine: Engine, job: str) -> Self:
        return replace(self, encoder=self.encoder.staged(engine))

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        with _ONE_ENCODER:
            found = photo_encoder(self.encoder, self.device).encode(self.paths(task, rows))
        stored = [
            {"key": key, "status": one} if isinstance(one, str) else {"key": key, "status": OK, "vectors": one.ravel()}
            for key, one in zip(rows["key"].to_pylist(), found, strict=True)
        ]
        return pa.Table.from_pylist(stored, PHOTO_VECTORS)

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        for settings in in_use.encoders:
            stage = cls(in_use.catalogue.id, None, "cpu", EncoderSource.of_photos(settings, in_use.workspace))
            yield Retention(stage.fingerprint, lambda bucket: in_use.photo_keys, PHOTOS_IN_A_PART[1] // 4)


def encode_photos(engine: Engine, catalogue: Catalogue, keys: pa.Array, encoder: EncoderSource, device: str) -> int:
    """Returns how many of the photos with these keys were new to the store."""
    files = last_seen(engine.shards)
    stage = EncodePhotos(catalogue.id, files.filter(pc.is_in(files["key"], keys)), device, encoder)
    return run_stage(engine, stage)[1].rows


def photo_store(workspace: Workspace, encoder: EncoderSource) -> Store:
    return Store.open(EncodePhotos("", None, "cpu", encoder).folder(workspace.shard_folder))


@kept(1)
def photo_encoder(source: EncoderSource, device: str) -> "PhotoEncoder":
    from model.device import best_device
    from model.encoders.photo_encoder import PhotoEncoder

    return PhotoEncoder(source.opened(), best_device(device), source.precision)
