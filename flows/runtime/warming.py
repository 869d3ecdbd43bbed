"""Starts the local pool ahead of a night's work, so that its processes import their libraries on an idle core."""

from contextlib import suppress
from pathlib import Path

from model.errors import UserError
from pipelines.catalogue.snapshots import Catalogues
from pipelines.engine.local_pool import LocalPool
from pipelines.engine.runner import Engine

# In a catalogue of so many reviews, a usual night has work for the pool.
LEAST_REVIEWS = 100_000
MODULES = "pipelines.stages.screen", "pipelines.publishing.page_work", "model.explanation.of_trees"

_waiting: dict[Path, LocalPool] = {}  # by workspace


def warm_up(engine: Engine, most: int | None = None) -> None:
    """Takes over the pool that waits for this workspace, or starts the engine's own."""
    engine.pool = _waiting.pop(engine.workspace.root, engine.pool)
    last = Catalogues(engine.shards).last_contents()
    if last and last.rows_read >= LEAST_REVIEWS and engine.may_use_pool:
        engine.pool.start(*MODULES, most=most)


def warm_up_before_the_flow(engine: Engine, most: int | None = None) -> None:
    """For a command, which spends seconds on starting its flow."""
    with suppress(UserError, OSError):  # The flow meets the same error, and reports it.
        warm_up(engine, most)
        _waiting[engine.workspace.root] = engine.pool
