"""The workspace knows a local photo by its absolute path, which a storefront cannot use and must not show."""

import os
from functools import cache
from pathlib import Path

import duckdb

from pipelines.connections import urls
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.queries import sql


def make_photos_relative(warehouse: duckdb.DuckDBPyConnection, sources: SourceSettings, base: Path) -> None:
    """Makes the paths in the table `places` start at the folder of the sources."""
    paths = [address for (address,) in warehouse.execute(sql("deliver/local_photos")).fetchall()]
    if not paths:
        return
    import pyarrow as pa

    roots = source_folders(sources, base)
    shown_folder = cache(lambda folder: _shown(folder, roots))
    shown = [str(shown_folder(path.parent) / path.name) for path in map(Path, paths)]
    warehouse.register("renamed", pa.table({"address": paths, "shown": shown})).execute(sql("deliver/rename_photos"))


def source_folders(sources: SourceSettings, base: Path) -> list[Path]:
    return [_root_of(address, base) for address in sources.reviews] or [base]


def _root_of(address: str, base: Path) -> Path:
    """Returns the folder that a source is, or lies in. For one on a server, that is the workspace."""
    path = urls.absolute(address, base).removeprefix(urls.SQLITE)
    if urls.scheme_of(path):
        return base
    root = Path(path)
    while not root.is_dir() and (root == Path(path) or any(mark in str(root) for mark in "*?[")):
        root = root.parent
    return root


def _shown(folder: Path, roots: list[Path]) -> Path:
    near = [root for root in roots if root.parts[:2] == folder.parts[:2]]
    if near:
        ways = [Path(os.path.relpath(folder, root)) for root in near]
        return min(ways, key=lambda way: (way.parts.count(".."), len(way.parts)))
    # A folder that this machine lacks is a path on the shop's site, such as /uploads.
    return Path() if os.path.isdir(folder) else folder  # noqa: PTH112
