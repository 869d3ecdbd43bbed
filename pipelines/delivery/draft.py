"""The files that a folder should get. They wait in scratch, since the listing must name them first."""

import hashlib
from pathlib import Path

# Each name has its file's hash and size, or None for a file that may be in either its old or its new state.
Files = dict[str, list[str | int] | None]


class Draft:
    def __init__(self, listed: Files, sizes: dict[str, int], scratch: Path) -> None:
        self.intact: Files = {name: facts for name, facts in listed.items() if facts and sizes.get(name) == facts[1]}
        self._scratch = scratch

    def held(self, names: list[str]) -> Files:
        """Returns these files if the folder has them all, and otherwise nothing."""
        return {name: self.intact[name] for name in names} if self.intact.keys() >= set(names) else {}

    def add(self, name: str, content: bytes) -> Files:
        facts: list[str | int] = [hashlib.md5(content, usedforsecurity=False).hexdigest(), len(content)]
        if self.intact.get(name) != facts:
            self.path_of(name).write_bytes(content)
        return {name: facts}

    def path_of(self, name: str) -> Path:
        return self._scratch / hashlib.sha256(name.encode()).hexdigest()
