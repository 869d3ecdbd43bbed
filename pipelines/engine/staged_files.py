"""Local files that workers need. Where the shards lie in an object store, they travel through it."""

import tempfile
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pipelines.engine.caches import kept
from pipelines.shards.folder import ShardFolder

STAGED_FILES = "parcels"
SETS_KEPT = 4


class _Opened(threading.local):
    """A folder is removed with its last reference. These keep a thread's own while others push them from the cache."""

    def __init__(self) -> None:
        self.folders: deque[tempfile.TemporaryDirectory[str]] = deque(maxlen=SETS_KEPT)


_OPENED = _Opened()


@dataclass(frozen=True)
class StagedFiles:
    root: Path
    copy: ShardFolder | None = None  # None if the workers see `root` itself

    @classmethod
    def send(cls, copy: ShardFolder, root: Path, files: Iterable[Path]) -> "StagedFiles":
        """Uploads the files to `copy`. That folder is named for their content, so a complete one is not sent again."""
        if copy.manifest() is None:
            names = [str(file.relative_to(root)) for file in files]
            for number, name in enumerate(names):
                copy.upload(str(number), root / name)
            copy.write_manifest({"files": names})
        return cls(root, copy)

    def opened(self) -> Path:
        """Returns this worker's copy of `root`. It lasts until the item ends, or has opened a few other sets."""
        if self.copy is None:
            return self.root
        folder = _fetched(self.copy)
        if folder not in _OPENED.folders:
            _OPENED.folders.append(folder)
        return Path(folder.name)


def release_opened() -> None:
    """Says that this thread's item has ended."""
    _OPENED.folders.clear()


@kept(SETS_KEPT)
def _fetched(copy: ShardFolder) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="premise-")
    for number, name in enumerate((copy.manifest() or {})["files"]):
        target = Path(folder.name, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        copy.download(str(number), target)
    return folder
