"""How a review's context is read: who wrote it, and its cells in the shop's own columns."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from model.errors import UserError
from model.keys import key_of
from pipelines.workspace import atomic

KEY_BYTES = 32


def reviewer_key(path: Path) -> bytes:
    """Returns the key with which reviewers' ids are hashed. The first call draws it. Hold the lock `ingest`."""
    if not path.exists():
        atomic.write_bytes(path, secrets.token_bytes(KEY_BYTES))
    key = path.read_bytes()
    if len(key) != KEY_BYTES:
        raise UserError(f"{path} is damaged. Restore it, or delete it and run `premise train` to make new records.")
    return key


@dataclass(frozen=True)
class ContextReading:
    key: bytes = field(default=b"", repr=False)
    wanted: tuple[str, ...] = ()  # signals.columns
    of_model: tuple[str, ...] = ()  # the columns that the model in use has learned from. A source may lack them
    suggests: bool = False  # The mappings are to name the likely columns.

    @property
    def key_id(self) -> str:
        return key_of(self.key).hex()[:16]

    @property
    def facts(self) -> object:
        """What decides which cells are stored, and which sources are refused."""
        return self.columns, sorted(self.wanted)

    @property
    def columns(self) -> list[str]:
        return sorted({name.casefold() for name in (*self.wanted, *self.of_model)})
