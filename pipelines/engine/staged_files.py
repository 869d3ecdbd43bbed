"""Local files that workers need. Where the shards lie in an object store, they travel through it."""

import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pipelines.shards.folder import ShardFolder

STAGED_FILES = "parcels"
# Of two threads that fetched at once, one would get a folder that the cache does not keep alive.
_ONE_FETCH = threading.Lock()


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
        """Returns this worker's copy of `root`. A fetched copy lasts until a few other sets have been opened."""
        with _ONE_FETCH:
            return Path(_fetched(self.copy).name) if self.copy else self.root


@lru_cache(maxsize=4)
def _fetched(copy: ShardFolder) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="premise-")
    for number, name in enumerate((copy.manifest() or {})["files"]):
        target = Path(folder.name, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        copy.download(str(number), target)
    return folder
