"""Discards a damaged shard, so that the next attempt computes it again. Reading a shard never deletes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from pipelines.shards.folder import DamagedShardError
from pipelines.stages.all_stages import STAGES
from pipelines.workspace.workspace import Workspace


@contextmanager
def discarding_damaged_shards(workspace: Workspace) -> Iterator[None]:
    """If the work inside meets a damaged shard, discards that shard and lets the error go on. Hold no stage's lock."""
    try:
        yield
    except DamagedShardError as error:
        shards = workspace.shard_folder
        if error.path and PurePosixPath(error.path).is_relative_to(shards.path):
            name = PurePosixPath(error.path).relative_to(shards.path)
            # Another run may have written the file anew meanwhile, so it is checked again under its writer's lock.
            with workspace.lock(_writers_lock(name)):
                if shards.is_damaged(str(name)):
                    shards.remove(str(name))
        raise


def _writers_lock(name: PurePosixPath) -> str:
    store = name.parts[0]
    for stage in STAGES:
        if stage.store == store:
            return stage.lock_name(name.parts[1])
    return "ingest" if store == "catalogue" else store
