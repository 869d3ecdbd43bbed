"""Starts the local pool ahead of a night's work, while ingest leaves a core idle."""

from flows.runtime.run import Run
from pipelines.catalogue.snapshots import Catalogues

# In a catalogue of so many reviews, a usual night has work for the pool.
LEAST_REVIEWS = 100_000
MODULES = "pipelines.stages.screen", "pipelines.publishing.page_work", "model.explanation.of_trees"


def warm_up(run: Run) -> None:
    last = Catalogues(run.engine.shards).last_contents()
    if last and last.rows_read >= LEAST_REVIEWS and run.engine.may_use_pool:
        run.engine.pool.start(*MODULES)
