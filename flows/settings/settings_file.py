"""Loads and saves a workspace's settings, together with its state."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flows.settings.settings import Settings, combine, merged
from model.cpu_only import force_cpu
from model.encoders.settings import fastest_precision
from model.photos.loading import has_detectron2
from model.progress import log
from model.text.for_messages import listed
from pipelines.upgrade.settings import RETIRED_KEYS
from pipelines.workspace.state import edit_state, is_state, read_state
from pipelines.workspace.toml_file import edit_toml, read_toml
from pipelines.workspace.workspace import Workspace

RETRAIN_DAYS = 30


def load(workspace: Workspace, overrides: Mapping[str, Any] | None = None) -> Settings:
    return combine(saved(workspace), overrides or {})


def load_as_it_is(workspace: Workspace, overrides: Mapping[str, Any] | None = None) -> Settings:
    """For a workspace that is only read, and so has not been upgraded."""
    return load(workspace, {**dict.fromkeys(RETIRED_KEYS), **(overrides or {})})


def opened(folder: str | Path, overrides: Mapping[str, Any] | None) -> tuple[Workspace, Settings]:
    """Loads the settings and applies engine.device. Returns them with a workspace that knows where its shards are."""
    settings = load(Workspace(folder), overrides)
    force_cpu(settings.engine.device == "cpu")
    return Workspace(folder, settings.shards.url), settings


def saved(workspace: Workspace) -> dict[str, Any]:
    """Returns the values in premise.toml and state.json, without defaults or validation."""
    return merged(read_state(workspace.state), read_toml(workspace.settings))


def save(workspace: Workspace, changes: Mapping[str, Any]) -> None:
    """Writes each change to the file that holds its key. Keys are dotted, and a value of None removes its key."""
    with workspace.lock("settings"):
        if chosen := {key: value for key, value in changes.items() if not is_state(key)}:
            edit_toml(workspace.settings, chosen)
        edit_state(workspace.state, {key: value for key, value in changes.items() if is_state(key)})


def create(workspace: Workspace) -> None:
    """Creates premise.toml if it is missing.

    The detector, the precisions and the retraining policy are written down, so that neither a later install nor another
    machine can change them.
    """
    if not workspace.settings.exists():
        chosen = {
            "photos.detector": "faster-rcnn" if has_detectron2() else "detr",
            "encoders.precision": fastest_precision(),
            "network.precision": fastest_precision(),
            "retrain.every_days": RETRAIN_DAYS,
        }
        save(workspace, chosen)
        log.info("Made the workspace %s, with %s", workspace.root, listed([f"{k} = {v}" for k, v in chosen.items()]))
