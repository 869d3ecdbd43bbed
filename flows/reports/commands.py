"""The commands that a page offers, ready to be pasted into a shell."""

import shlex
from collections.abc import Sequence

from pipelines.workspace.workspace import Workspace


def command(workspace: Workspace, *words: str, ids: Sequence[str] = ()) -> str:
    dashes = ["--"] if any(one.startswith("-") for one in ids) else []
    return " ".join(map(_quoted, ["premise", *words, "--workspace", str(workspace.root), *dashes, *ids]))


def _quoted(word: str) -> str:
    """A terminal acts on a pasted control character, even within quotes, and a browser may drop it. So spell it."""
    if word.isprintable():
        return shlex.quote(word)
    spelled = (chr(byte) if bytes([byte]).isalnum() else f"\\{byte:03o}" for byte in word.encode())
    return f"$'{''.join(spelled)}'"
