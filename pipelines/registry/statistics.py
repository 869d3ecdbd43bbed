"""The statistics of the catalogue's wording that the next model will keep."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError, first_line
from model.junk.statistics import Statistics
from model.keys import draws_of, file_key, fingerprint, key_of
from model.progress import Progress
from model.signals.arrays import load_arrays, save_arrays
from model.text.documents import documents_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace

VERSION = 1
FILE = "statistics.safetensors"
MOST_TEXTS = 30_000


class StoredStatistics(NamedTuple):
    id: str  # a hash of their content
    folder: Path

    @property
    def is_intact(self) -> bool:
        return (self.folder / FILE).is_file() and _id_of(self.folder) == self.id

    def load(self) -> Statistics:
        try:
            return load_arrays(Statistics, self.folder / FILE)
        except Exception as error:  # safetensors has errors of its own.
            raise UserError(
                f"{self.folder / FILE} is damaged ({first_line(error)}). "
                f"Restore it, or delete {self.folder.parent} and run `premise train`."
            ) from error


def prepare_statistics(workspace: Workspace, catalogue: Catalogue) -> StoredStatistics:
    """Fits them, unless some were fitted on the same texts since the last cleaning."""
    texts = _sample(catalogue)
    folder = workspace.statistics / fingerprint(VERSION, key_of(*texts["text_key"].to_pylist()).hex())
    with workspace.lock("statistics"):
        checksum = folder.with_suffix(".id")
        stored = StoredStatistics(checksum.read_text(errors="replace") if checksum.exists() else "", folder)
        if not stored.is_intact:
            statistics = Statistics.fit(_with_progress(documents_of(texts)))
            shutil.rmtree(folder, ignore_errors=True)
            with atomic.draft_folder(workspace.statistics) as draft:
                save_arrays(statistics, draft / FILE)
                draft.rename(folder)
            stored = StoredStatistics(_id_of(folder), folder)
            atomic.write_text(checksum, stored.id)
    return stored


def _id_of(folder: Path) -> str:
    return fingerprint(file_key(folder / FILE).hex())


def _sample(catalogue: Catalogue) -> pa.Table:
    """Returns about MOST_TEXTS reviews at the most, chosen and ordered by the hashes of their texts."""
    share = MOST_TEXTS / catalogue.size
    chosen = []
    for part in catalogue.contents.reviews:
        reviews = catalogue.read(part, ["text_key", "title", "text"])
        chosen.append(reviews.filter(draws_of(reviews["text_key"].combine_chunks()) <= share))
    texts = pa.concat_tables(chosen)
    return texts.take(pc.sort_indices(texts["text_key"]))


def _with_progress(documents: pa.Array) -> Iterator[str]:
    progress = Progress("statistics", "texts", len(documents))
    for done, document in enumerate(documents.to_pylist()):
        progress.reach(done)
        yield document
