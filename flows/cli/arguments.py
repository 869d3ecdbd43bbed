"""The command line's options, and their translation into settings."""

import functools
import inspect
import os
import re
import tomllib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from flows.settings.keys import PATH_SETTINGS, is_destination
from model.errors import UserError
from pipelines.connections.urls import absolute, without_password
from pipelines.workspace.workspace import Workspace


def _upgraded(folder: Path) -> Path:
    from pipelines.upgrade.upgrade import upgrade

    upgrade(Workspace(folder))
    return folder


WORKSPACE_HELP = "Settings, shards and results."
WorkspaceOption = Annotated[Path, typer.Option("--workspace", metavar="DIR", help=WORKSPACE_HELP, callback=_upgraded)]
# For a command that changes nothing, even in an older workspace.
WorkspaceAsItIs = Annotated[Path, typer.Option("--workspace", metavar="DIR", help=WORKSPACE_HELP)]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a setting for this run. Repeatable."),
]
ForceOption = Annotated[bool, typer.Option("--force", help="Redo finished work.")]
HERE = Path("workspace")
SkipGuardsOption = Annotated[
    bool, typer.Option("--skip-guards", help="Publish even if the sources shrank, went stale or hold many rejects.")
]
AsOfOption = Annotated[
    str | None, typer.Option("--as-of", metavar="DATE", help="The ranking's date. Default: today, UTC.")
]
ReviewsArgument = Annotated[
    list[str] | None,
    typer.Argument(help="Files, folders, globs, s3:// or a database's URL. Saved for later runs.", show_default=False),
]
ProductsOption = Annotated[
    str | None, typer.Option("--products", metavar="FILE", help="Titles, descriptions and photos. Saved.")
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=COLUMN", help="Name a column or a SQL expression; products.FIELD for products. Saved."
    ),
]
WhereOption = Annotated[str | None, typer.Option("--where", metavar="SQL", help="Keep only these rows. Saved.")]
EncodingOption = Annotated[str | None, typer.Option("--encoding", metavar="NAME", help="If not UTF-8. Saved.")]
DatesOption = Annotated[
    str | None,
    typer.Option("--dates", metavar="ORDER", help="day-first or month-first, if the dates cannot tell. Saved."),
]
TableOption = Annotated[
    str | None,
    typer.Option("--table", metavar="NAME", help="A workbook's sheet, or a database's table or query. Saved."),
]
ProductsTableOption = Annotated[
    str | None, typer.Option("--products-table", metavar="NAME", help="Likewise, for the products. Saved.")
]
ChangedAtOption = Annotated[
    str | None,
    typer.Option("--changed-at", metavar="COLUMN", help="A table's change times, to read only what changed. Saved."),
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="Copy and pin another workspace's model. Saved.")
]

SOURCE_OPTIONS = {
    "reviews": ReviewsArgument,
    "products": ProductsOption,
    "mapping": MapOption,
    "where": WhereOption,
    "encoding": EncodingOption,
    "dates": DatesOption,
    "table": TableOption,
    "products_table": ProductsTableOption,
    "changed_at": ChangedAtOption,
}
Sources = dict[str, Any]


def with_source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the SOURCE_OPTIONS. Its first parameter receives the changes to the settings that they make."""

    @functools.wraps(command)
    def expanded(**given: Any) -> None:
        command(sources_of(**{name: given.pop(name) for name in SOURCE_OPTIONS}), **given)

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    options = [inspect.Parameter(name, kind, default=None, annotation=hint) for name, hint in SOURCE_OPTIONS.items()]
    others = list(inspect.signature(command).parameters.values())[1:]
    expanded.__signature__ = inspect.Signature([*options, *others])  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in (*options, *others)}
    return expanded


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    found = {}
    for pair in given or []:
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise UserError(f"{option} takes NAME=VALUE, and {without_password(pair)!r} is not of that form.")
        found[key.strip()] = value.strip()
    return found


def overrides_of(given: list[str] | None) -> dict[str, Any]:
    """Parses --set. TOML lists and quoted strings are decoded; other values stay text, for pydantic to convert."""
    overrides: dict[str, Any] = {}
    for key, value in pairs("--set", given).items():
        if value.startswith(("[", '"')):
            try:
                overrides[key] = tomllib.loads(f"value = {value}")["value"]
            except tomllib.TOMLDecodeError as error:
                raise UserError(
                    f'--set {key}={without_password(value)} is not valid TOML. Write a list as ["a", "b"].'
                ) from error
        else:
            overrides[key] = value or None
        if key in PATH_SETTINGS and isinstance(overrides[key], str) and Path(overrides[key]).exists():
            overrides[key] = absolute(overrides[key])
        if is_destination(key) and isinstance(overrides[key], str):
            overrides[key] = absolute(overrides[key])
    return overrides


def check_out(out: Path | None, workspace: Path, settings: list[str] | None, *changes: dict[str, Any]) -> None:
    """`changes` are those that the command's other options make to the settings."""
    if out:
        from flows.settings.outputs import require_free

        require_free(Workspace(workspace), out, overrides_of(settings), *changes)


def sweeps_of(given: list[str] | None) -> dict[str, list[Any]]:
    """Parses --sweep. Commas separate the values, except within a list's brackets."""
    sweeps: dict[str, list[Any]] = {}
    for sweep in given or []:
        ((key, values),) = pairs("--sweep", [sweep]).items()
        for value in re.split(r",(?![^\[]*\])", values):
            sweeps.setdefault(key, []).append(overrides_of([f"{key}={value}"])[key])
    return sweeps


def sources_of(
    reviews: list[str] | None, products: str | None, mapping: list[str] | None, **options: str | None
) -> dict[str, Any]:
    """Returns the changes to premise.toml that these arguments ask for. An empty value forgets a saved one."""
    changes: dict[str, Any] = {f"sources.{key}": value or None for key, value in options.items() if value is not None}
    if reviews:
        changes["sources.reviews"] = [absolute(pattern) for pattern in reviews]
    if products is not None:
        changes["sources.products"] = absolute(products) if products else None
    for field, column in pairs("--map", mapping).items():
        table = "products_map" if field.startswith("products.") else "map"
        changes[f"sources.{table}.{field.removeprefix('products.')}"] = column or None
    return changes


def top_of(text: str) -> int | str:
    if text == "all":
        return text
    if not text.strip().isdecimal() or int(text) < 1:
        raise typer.BadParameter(f"{text!r} is neither `all` nor a number from 1 up.", param_hint="--top")
    return int(text)


def date_of(text: str | None, option: str = "--as-of") -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError as error:
        raise UserError(f"{option} takes a date as YYYY-MM-DD, and {text!r} is not one.") from error


def utf8(given: str | bytes, what: str) -> str:
    try:
        return os.fsencode(given).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{what} is not UTF-8 ({error.reason} at byte {error.start}). Save it as UTF-8.") from error
