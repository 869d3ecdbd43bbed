"""Whose pages a destination holds. A delivery removes the pages that its workspace lacks, so only one may deliver."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa

from model.errors import UserError
from model.keys import fingerprint
from pipelines.workspace import atomic
from pipelines.workspace.database import connect
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

DIGITS = 7


class Claim:
    """A workspace's claim to one destination.

    Its `mark` is left there: a hash of the warehouse's birth, which a move and a backup keep, and one of the
    workspace's path, which a warehouse that is made anew keeps. A note in the workspace says from where it last
    delivered. A copy has that note too, and so finds its original.
    """

    def __init__(
        self, workspace: Workspace, warehouse: duckdb.DuckDBPyConnection, destination: str, takes_over: bool
    ) -> None:
        self._workspace, self._warehouse, self._takes_over = workspace, warehouse, takes_over
        self._note = workspace.notes / f"delivered-{fingerprint(destination)}"
        self._birth, self._place = _birth_of(warehouse), fingerprint(str(workspace.root))[:DIGITS]
        self.mark = self._birth + self._place
        self._last_root = self.last_digest = ""
        with suppress(OSError, ValueError):
            self.last_digest, self._last_root = self._note.read_text(encoding="utf-8").split(" ", 1)

    def require(self, shown: str, marks: Collection[str], products: Callable[[], Collection[str]]) -> None:
        """Refuses a destination with these marks and products, unless it is ours. An older delivery left no mark."""
        if self._takes_over:
            return
        others = set(marks) - {self.mark}
        if marks and not others:
            return
        if why := next(filter(None, (self._objection(mark, products) for mark in others or [None])), None):
            raise UserError(
                f"{shown} holds the pages of another workspace ({why}), and was left as it is. Give each workspace a "
                "destination of its own. To replace those pages with this one's, run `premise deliver --take-over`"
            )

    def note(self, digest: str = "") -> None:
        """Call it after a delivery. A single file can hold no mark, and is known by its `digest`."""
        if (digest, str(self._workspace.root)) != (self.last_digest, self._last_root):
            atomic.write_text(self._note, f"{digest} {self._workspace.root}")

    def _objection(self, mark: str | None, products: Callable[[], Collection[str]]) -> str | None:
        has_our_birth = mark is not None and mark[:DIGITS] == self._birth
        if mark is not None and not has_our_birth and mark[DIGITS:] != self._place:
            return "it has that workspace's mark"
        if has_our_birth and self._last_root == str(self._workspace.root):
            return "a copy of this one has delivered there since"
        if has_our_birth and self._last_root and _birth_at(Path(self._last_root)) == self._birth:
            return f"{self._last_root}, of which this one is a copy"
        found = pa.table({"product_id": pa.array(set(products()), pa.string())})
        ((now, ever),) = self._warehouse.register("found", found).execute(sql("deliver/known_products")).fetchall()
        # A copy that was given other sources still has the dates of its original.
        known = now if has_our_birth else ever
        if 2 * known < len(found):
            return f"this one lacks {len(found) - known:,} of the {len(found):,} products there"
        return None


def _birth_of(warehouse: duckdb.DuckDBPyConnection) -> str:
    return fingerprint(warehouse.execute(sql("deliver/warehouse_birth")).fetchall())[:DIGITS]


def _birth_at(root: Path) -> str | None:
    with suppress(duckdb.Error, OSError), connect(Workspace(root).warehouse, read_only=True) as warehouse:
        return _birth_of(warehouse)
    return None
