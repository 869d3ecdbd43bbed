"""Discards a damaged shard, so that the next attempt computes it again. Reading a shard never deletes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from model.progress import Progress, log
from pipelines.shards.folder import DamagedShardError
from pipelines.workspace.workspace import Workspace

# Files that are staged for workers may be a user's own.
NOT_TABLES = ("parcels/", "jobs/")


@contextmanager
def discarding_damaged_shards(workspace: Workspace) -> Iterator[None]:
    """If the work inside meets a damaged shard, discards it and lets the error go on. Hold no stage's lock.

    Damage seldom comes alone, so every shard of the workspace is checked, and one more attempt mends them all.
    """
    try:
        yield
    except DamagedShardError as error:
        shards = workspace.shard_folder
        if error.path and PurePosixPath(error.path).is_relative_to(shards.path):
            log.warning("A shard is damaged, so all of them are checked")
            _discard_damaged(workspace)
        raise


def _discard_damaged(workspace: Workspace) -> None:
    shards = workspace.shard_folder
    names = [name for name in shards.sizes() if name.endswith(".parquet") and not name.startswith(NOT_TABLES)]
    progress = Progress("check", "shards", len(names))
    for done, name in enumerate(names):
        progress.reach(done)
        if shards.is_damaged(name):
            # Another run may have written the file anew meanwhile, so it is checked again under its writer's lock.
            with workspace.lock(_writers_lock(PurePosixPath(name))):
                if shards.is_damaged(name):
                    shards.remove(name)


def _writers_lock(name: PurePosixPath) -> str:
    from pipelines.stages.all_stages import STAGES  # A delivery needs no stage.

    store = name.parts[0]
    for stage in STAGES:
        if stage.store == store:
            return stage.lock_name(name.parts[1])
    return "ingest" if store == "catalogue" else store
