"""Sources that a command names. They are saved only once they have been read, so that a typo cannot break the night."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from flows.settings import settings_file
from pipelines.sources.settings import BY_WORDS
from pipelines.workspace.workspace import Workspace

DEMO_PRESET = "tiny"


class NewSources(BaseModel):
    changes: dict[str, Any]  # to premise.toml, by dotted key. None removes a key
    model_from: str | None = None  # a workspace whose model is copied and pinned


def source_changes(workspace: Workspace, options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the changes that these source options make to premise.toml, which also remove what they outdate."""
    saved = settings_file.saved(workspace)
    outdated = ["sources.recognised", "sources.products_recognised"] if options else []
    replaces_demo = saved.get("sources", {}).get("synthetic") and "sources.reviews" in options
    if replaces_demo:
        outdated += ["sources.synthetic", "sources.products"]
        if saved.get("preset") == DEMO_PRESET:
            outdated.append("preset")
    newest_rules = {"sources.rules": BY_WORDS} if "sources.reviews" in options else {}
    return dict.fromkeys(outdated) | newest_rules | dict(options)
