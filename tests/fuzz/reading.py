"""Hands a case's files to the reader that a run would give them to."""

import tempfile
from pathlib import Path

import pyarrow as pa

from model.study.lexicon_files import read_lexicon
from model.vectors.files import read_vectors
from pipelines.catalogue.sources import open_sources
from pipelines.publishing.overrides_file import read_overrides
from pipelines.sources.digests import Digests
from pipelines.sources.settings import SourceSettings
from pipelines.sources.values.month_names import dates_in_words
from pipelines.sources.values.review_texts import with_review_texts
from pipelines.workspace.workspace import Workspace
from tests.files import ingested
from tests.fuzz.cases import Case


def read_case(case: Case) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [folder / file for file in case.files]
        for path, content in zip(paths, case.files.values(), strict=True):
            path.write_bytes(content)
        sources = [path for path in paths if ".rel." not in path.name]
        if case.kind == "overrides":
            read_overrides(paths[0])
        elif case.kind == "vectors":
            read_vectors(paths[0]).lookup(pa.array(["lid", "kettle"]))
        elif case.kind == "lexicon":
            read_lexicon(paths[0].name, paths[0])
        elif case.is_ingested:
            ingested(Workspace(folder / "workspace"), *sources, buckets=1)
        else:
            _read_and_map(sources, folder)


def _read_and_map(paths: list[Path], scratch: Path) -> None:
    sources = open_sources(SourceSettings(reviews=list(map(str, paths))), None, scratch, scratch)
    for columns in (sources.reviews, sources.products):
        columns.digests(Digests())
        for _, (batch, _, _) in columns.read():
            batch.validate(full=True)  # DuckDB would refuse text that is not UTF-8.
            if "posted_at" in batch.column_names and len(batch):
                with_review_texts(batch).validate(full=True)
                dates_in_words(batch["posted_at"].drop_null().to_pylist())
