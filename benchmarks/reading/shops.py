"""A workspace whose word vectors were fitted on its present catalogue."""

import shutil
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.catalogues import workspace_for
from flows.runtime.direct_runs import run_directly
from flows.settings import settings_file
from flows.settings.settings import Settings
from model.reading.reader import Reader
from model.reading.record import Passages
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.snapshots import Catalogues
from pipelines.registry.models import Models
from pipelines.registry.reading import StoredReader
from pipelines.shards.store import Store
from pipelines.stages.embed import Embed, store_name
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.sentence_encoding import encoded
from pipelines.workspace.workspace import Workspace


@dataclass(frozen=True)
class Shop:
    workspace: Workspace
    settings: Settings
    catalogue: Catalogue
    stored: StoredReader

    @classmethod
    def within(cls, folder: Path) -> Self:
        workspace, settings = settings_file.opened(folder, None)
        catalogue, models = Catalogues(workspace.shard_folder).current(), Models(workspace)
        parents = [model.folder for model in (models.current(), *models.all()) if model]
        encoder = EncoderSource.of_text(settings.encoders, workspace)
        for stored in filter(None, map(StoredReader.within, [*parents, workspace.root])):
            if catalogue and (stored.card.catalogue, stored.card.encoder) == (catalogue.id, encoder.id):
                return cls(workspace, settings, catalogue, stored)
        raise SystemExit(
            f"{folder} has no word vectors that were fitted on its present catalogue, with its present encoder. "
            "Run `premise embed` in a new workspace."
        )

    @classmethod
    def of_reviews(cls, reviews: pa.Table, folder: Path) -> Self:
        """Runs `premise embed` with default settings. It runs in this process, so that shops share one encoder."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        pq.write_table(reviews, folder / "reviews.parquet")
        workspace = workspace_for(folder / "workspace", [folder / "reviews.parquet"], None)
        run_directly("embed", {"workspace": str(workspace.root)})
        return cls.within(workspace.root)

    @property
    def encoder(self) -> EncoderSource:
        return EncoderSource.of_text(self.settings.encoders, self.workspace)

    @property
    def share(self) -> float:
        return self.stored.share_with(self.settings.encoders)

    @property
    def record(self) -> Store:
        return Store.open(self.workspace.shard_folder / Embed.store / store_name(self.stored, self.share))

    @cached_property
    def reader(self) -> Reader:
        return self.stored.load()

    def from_word_vectors(self, documents: pa.Array) -> Passages:
        return self.reader.read(documents, 0, partial(encoded, self.encoder))
