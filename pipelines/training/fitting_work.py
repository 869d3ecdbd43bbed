"""Fits a reader or topics as one work item, so that it runs wherever the engine sends the encoder's work."""

import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.work import Item
from pipelines.registry.fitted import Fitted
from pipelines.shards.folder import Part, ShardFolder
from pipelines.stages.sentence_encoding import encoding_cost

F = TypeVar("F", bound=Fitted[Any])
# A fit has a bounded sample. It takes about as long as the encoder needs for so many passages.
PASSAGES_OF_A_FIT = 15_000


def fitted(engine: Engine, stage: str, kind: type[F], fit: Callable[[Path], F], on: Catalogue, parent: Path) -> F:
    """`fit` must pickle, and writes its result under the folder that it is given. That is brought to `parent`."""
    with engine.job_folder() as job, engine.workspace.scratch() as scratch:
        items, cost = [Item(job, on.size)], encoding_cost(PASSAGES_OF_A_FIT)
        (scratch / kind.name).mkdir()
        for part in engine.map(stage, partial(_fit, fit), items, "reviews to draw a sample from", cost):
            job.download(part.name, scratch / kind.name / Path(part.name).name)
        stored = kind.within(scratch)
        assert stored is not None
        return stored.copied_to(parent)


def _fit(fit: Callable[[Path], Fitted[Any]], job: ShardFolder) -> list[Part]:
    # The order of a sum depends on the number of threads, and a fit would then depend on its machine.
    import_module("sklearn.linear_model")  # Only the libraries that are loaded can be limited.
    with threadpool_limits(1, "blas"), tempfile.TemporaryDirectory(prefix="premise-") as folder:
        files = sorted(fit(Path(folder)).folder.iterdir())
        for file in files:
            job.upload(file.name, file)
    return [Part(0, file.name, 0) for file in files]
