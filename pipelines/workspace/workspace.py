"""Where everything lies in a workspace."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from model.errors import UserError
from model.progress import log

if TYPE_CHECKING:
    from pipelines.shards.folder import ShardFolder

SETTINGS_FILE = "premise.toml"
OWNER = "owner.lock"


def is_same_file(one: Path, other: Path) -> bool:
    """Sees through links, and through case on a disk that ignores it. Neither file need exist."""
    with suppress(OSError):
        return one.samefile(other)
    return one.resolve() == other.resolve()


class Workspace:
    def __init__(self, root: str | Path, shards_url: str | None = None) -> None:
        self.root = Path(root).expanduser().resolve()
        # DuckDB takes a backslash for a slash, and opens no path that is not UTF-8.
        if re.search(r"[\\\ud800-\udfff]", str(self.root)):
            raise UserError(
                f"The path of a workspace must be UTF-8 and have no backslash, unlike {self.root}. "
                "Name another folder with --workspace."
            )
        self.settings = self.root / SETTINGS_FILE
        self.state = self.root / "state.json"
        self.overrides = self.root / "overrides.csv"
        self.topics = self.root / "topics.csv"
        self.revisions = self.root / "revisions.json"
        self.reviewer_key = self.root / "reviewers.key"
        self.shards = self.root / "shards"
        self.shards_url = shards_url
        self.vectors = self.root / "vectors"
        self.statistics = self.root / "statistics"
        self.reading = self.root / "reading"
        self.downloads = self.root / "downloads"
        self.copies = self.root / "copies"  # of database tables
        self.models = self.root / "models"
        self.checkpoints = self.root / "checkpoints"
        self.warehouse = self.root / "warehouse.duckdb"
        self.report = self.root / "report.html"
        self.studies = self.root / "studies"
        self.prefect = self.root / "prefect"
        self.locks = self.root / "locks"
        self.notes = self.root / "notes"  # what one run leaves for the next

    @property
    def shard_folder(self) -> "ShardFolder":
        from pipelines.shards.folder import ShardFolder

        return ShardFolder.at_url(self.shards_url) if self.shards_url else ShardFolder.at(self.shards)

    def local(self, name: str) -> Path:
        """Resolves a path from a setting. A relative one starts at the workspace."""
        return self.root / Path(name).expanduser()

    def owns(self, path: Path) -> bool:
        """Tells whether the path is among the files that the workspace works with. Its pages and reports are not."""
        files = [self.warehouse, self.settings, self.state, self.overrides, self.topics, self.revisions]
        files += [self.root / f"{self.warehouse.name}.wal", self.root / f"{SETTINGS_FILE}.bak", self.reviewer_key]
        folders = [self.shards, self.vectors, self.statistics, self.reading, self.downloads, self.copies, self.models]
        folders += [self.checkpoints, self.prefect, self.locks, self.notes, self.root / "scratch"]
        path = path.resolve()
        return any(is_same_file(own, place) for own in (*files, *folders) for place in (path, *path.parents))

    def require_replaceable(self, out: Path | None, option: str = "--out") -> None:
        """Refuses an output that names a folder or a device, or one of this or another workspace's own files."""
        if out is None:
            return
        others = [Workspace(folder) for folder in out.resolve().parents if (folder / SETTINGS_FILE).exists()]
        if (out.exists() and not out.is_file()) or any(workspace.owns(out) for workspace in (self, *others)):
            raise UserError(f"{option} names {out}, which must not be replaced. Name a new file.")

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """One run at a time does the named work, and the others wait. A killed holder's lock frees itself."""
        lock = FileLock(self.locks / f"{name}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another run in this workspace to finish: %s", name)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def is_busy(self, name: str) -> bool:
        with suppress(Timeout), FileLock(self.locks / f"{name}.lock", timeout=0):
            return False
        return True

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yields a temporary folder. It lies in the workspace, because the system's is often small or in memory."""
        with ExitStack() as held:
            with FileLock(self.locks / "scratch.lock"):
                self.sweep_scratch()
                folder = Path(tempfile.mkdtemp(dir=self.root / "scratch"))
                held.callback(shutil.rmtree, folder, ignore_errors=True)
                held.enter_context(FileLock(folder / OWNER))
            yield folder

    def sweep_scratch(self) -> None:
        """Removes the scratch folders that killed runs left."""
        (self.root / "scratch").mkdir(parents=True, exist_ok=True)
        for folder in (self.root / "scratch").iterdir():
            with suppress(Timeout, OSError), FileLock(folder / OWNER, timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
