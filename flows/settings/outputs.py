"""Checks a file that the user has asked for with --out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from flows.settings import settings_file
from flows.settings.keys import is_destination
from flows.settings.settings import flattened
from model.errors import StageError, UserError
from pipelines.catalogue.snapshots import Catalogues
from pipelines.connections import urls
from pipelines.delivery.outputs import is_among
from pipelines.workspace.workspace import Workspace

INPUTS = ("sources.reviews", "sources.products", "control.outcomes", "embedding.path", "photos.weights")


def require_free(workspace: Workspace, out: Path | None, *changes: Mapping[str, Any]) -> None:
    """Refuses a workspace's own files, and what is read or would be: by the saved settings, or by these changes."""
    if out is None:
        return
    workspace.require_replaceable(out)
    addresses = list(_last_read(workspace))
    for values in (_saved(workspace), *changes):
        for key in INPUTS:
            value = values.get(key)
            addresses += [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        destinations = (str(value) for key, value in flattened(values) if is_destination(key))
        addresses += filter(urls.database_of, destinations)
    if is_among([out], list(dict.fromkeys(filter(None, addresses))), workspace):
        raise UserError(
            f"--out names {out}, which is one of the sources or lies among them, so it must not be replaced or "
            "written. Name a file elsewhere."
        )


def _saved(workspace: Workspace) -> dict[str, Any]:
    """The values are not validated, since an export goes on after a mistake in premise.toml."""
    with suppress(UserError):
        tables = {name: table for name, table in settings_file.saved(workspace).items() if isinstance(table, dict)}
        return {f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()}
    return {}


def _last_read(workspace: Workspace) -> Iterator[str]:
    """Sources that were named with --set are known only from here."""
    with suppress(UserError, StageError, OSError):
        if contents := Catalogues(workspace.shard_folder).last_read():
            yield from (file.origin or file.path for file in (*contents.review_files, *contents.product_files))
