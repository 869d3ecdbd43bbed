"""Copies the warehouse in the background while a night does its other work, so that publishing need not wait for it."""

import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pipelines.workspace import atomic
from pipelines.workspace.stamps import is_settled, stamp_of
from pipelines.workspace.workspace import Workspace

# A smaller file is copied in a moment.
LEAST_BYTES = 2**26
# On a fuller disk, the copy could take the room that ingest needs meanwhile.
COPIES_OF_ROOM = 3


@dataclass(frozen=True)
class EarlyCopy:
    """It is made without a lock, so it serves only if the warehouse has not been written since it began."""

    source: Path
    stamp: object
    target: Path
    is_whole: Future[bool]

    def move_to(self, draft: Path) -> bool:
        """Returns False if the copy does not serve. Call it while writers are locked out."""
        if self.is_whole.result() and self.stamp == stamp_of(self.source):
            with suppress(OSError):
                self.target.replace(draft)
                return True
        self.target.unlink(missing_ok=True)
        return False


@contextmanager
def copying_early(workspace: Workspace) -> Iterator[EarlyCopy | None]:
    """Whatever goes wrong here, publishing makes the copy itself, and then says what is wrong."""
    source = workspace.warehouse
    with ExitStack() as held:
        copy = None
        with suppress(OSError):
            stamp = stamp_of(source)
            if _is_worth_copying_early(source):
                target = held.enter_context(workspace.scratch()) / "warehouse"
                target.touch()  # Or it would take the source's mode, which may forbid writing.
                # With a low priority, it takes the moments in which the night leaves a core idle.
                process = held.enter_context(
                    subprocess.Popen(["nice", "cp", source, target], stderr=subprocess.DEVNULL)
                )
                is_whole = held.enter_context(ThreadPoolExecutor(1)).submit(_reaches_the_disk, process, target)
                held.callback(process.kill)
                copy = EarlyCopy(source, stamp, target, is_whole)
        yield copy


def _is_worth_copying_early(source: Path) -> bool:
    """A link's target lies in another folder, whose disk or group the copy would not have."""
    size = source.stat().st_size
    has_room = shutil.disk_usage(source.parent).free >= COPIES_OF_ROOM * size
    return size >= LEAST_BYTES and has_room and not source.is_symlink() and is_settled(source)


def _reaches_the_disk(copying: subprocess.Popen[bytes], target: Path) -> bool:
    """Flushes the finished copy. Otherwise publishing's commit would wait for the disk."""
    with suppress(OSError):
        if copying.wait() == 0:
            atomic.flush(target)
            return True
    target.unlink(missing_ok=True)
    return False
