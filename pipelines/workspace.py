"""Where everything lies in a workspace."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from model.progress import log

SETTINGS_FILE = "premise.toml"


class Workspace:
    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).expanduser().resolve()
        self.settings = self.root / SETTINGS_FILE
        self.shards = self.root / "shards"
        self.vectors = self.root / "vectors"
        self.downloads = self.root / "downloads"
        self.models = self.root / "models"
        self.warehouse = self.root / "warehouse.duckdb"
        self.prefect = self.root / "prefect"

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """One run at a time does the named work, and the others wait. A killed holder's lock frees itself."""
        lock = FileLock(self.root / "locks" / f"{name}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another run in this workspace to finish: %s", name)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Inside the workspace, because the system's temporary folder is often small or in memory."""
        parent = self.root / "scratch"
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            yield Path(folder)
