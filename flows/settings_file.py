"""Reads and edits premise.toml. The user's comments and layout survive."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from flows.settings import Settings, assign, combine
from model.errors import UserError
from model.progress import log
from pipelines import atomic
from pipelines.workspace import Workspace


def load(workspace: Workspace, overrides: Mapping[str, Any] | None = None) -> Settings:
    return combine(saved(workspace), overrides or {})


def saved(workspace: Workspace) -> dict[str, Any]:
    return _read(workspace).unwrap()


def save(workspace: Workspace, changes: Mapping[str, Any]) -> None:
    """Keys are dotted. A value of None removes its key."""
    with workspace.lock("settings"):
        document = _read(workspace)
        for key, value in changes.items():
            assign(document, key, value)
        atomic.write_text(workspace.settings, tomlkit.dumps(document))


def create(workspace: Workspace) -> None:
    """The detector is written down, so that a later install cannot change it."""
    if not workspace.settings.exists():
        detector = Settings().photos.detector
        save(workspace, {"photos.detector": detector})
        log.info("Made the workspace %s, with photos.detector = %s", workspace.root, detector)


def _read(workspace: Workspace) -> tomlkit.TOMLDocument:
    if not workspace.settings.exists():
        return tomlkit.document()
    try:
        return tomlkit.parse(workspace.settings.read_text(encoding="utf-8-sig"))
    except (TOMLKitError, UnicodeDecodeError) as error:
        raise UserError(f"{workspace.settings} is not valid TOML: {error}. Correct it and run again.") from error
