"""Moves the state out of premise.toml, and removes the settings that are gone without changing what a night does."""

from contextlib import suppress
from typing import Any

from model.errors import UserError
from model.progress import log
from pipelines.workspace.state import STATE_KEYS, edit_state
from pipelines.workspace.toml_file import edit_toml, read_toml
from pipelines.workspace.workspace import Workspace

RETIRED_KEYS = ("sources.rules", "plus.matching", "plus.matching_steps", "plus.matching_size", "encoders.top")


def saved_tables(workspace: Workspace) -> dict[str, dict[str, Any]]:
    """A mistake in premise.toml is left to the command, which explains it."""
    with suppress(UserError):
        return {name: table for name, table in read_toml(workspace.settings).items() if isinstance(table, dict)}
    return {}


def older_keys(workspace: Workspace) -> dict[str, Any]:
    """Returns those in premise.toml, with their values."""
    tables = saved_tables(workspace)
    places = {key: key.split(".") for key in (*STATE_KEYS, *RETIRED_KEYS)}
    found = {key: tables[table][name] for key, (table, name) in places.items() if name in tables.get(table, {})}
    return {key: value for key, value in found.items() if isinstance(value, dict) or "recognised" not in key}


def upgrade(workspace: Workspace) -> None:
    """premise.toml is written last, since its older keys are what marks the work as undone."""
    with workspace.lock("settings"):
        older = older_keys(workspace)
        state = {key: value for key, value in older.items() if key in STATE_KEYS}
        # One by one, beside the fields that are kept empty.
        columns = state.pop("sources.recognised", {})
        edit_state(workspace.state, state | {f"sources.recognised.{field}": name for field, name in columns.items()})
        edit_toml(workspace.settings, dict.fromkeys(older) | _pin_of_format_1(workspace))
    if retired := [key for key in older if key in RETIRED_KEYS]:
        log.info("These settings no longer exist, and were removed: %s", ", ".join(retired))


def _pin_of_format_1(workspace: Workspace) -> dict[str, Any]:
    """Under model format 1, `auto` trained plain PREMISE. Pinned, such a model ranks until `premise train`."""
    from pipelines.registry.models import Models

    is_auto = read_toml(workspace.settings).get("ranker", "auto") == "auto"
    with suppress(UserError):
        model = Models(workspace).current()
        if is_auto and model and (model.card.ranker, model.card.format) == ("premise", 1):
            return {"model.pinned": saved_tables(workspace).get("model", {}).get("pinned", model.id)}
    return {}
