"""Forgets the photos that the catalogue no longer names."""

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.catalogue.catalogue import Catalogue
from pipelines.photos import statuses
from pipelines.photos.cache import cached_path
from pipelines.photos.files import LAST_SEEN, addresses_in
from pipelines.workspace.workspace import Workspace


def clean_photos(workspace: Workspace, catalogue: Catalogue) -> pa.Array | None:
    """The keys of the photos that remain.

    None where most could not be read or have not been looked at: an unmounted disk must not cost days of detection.
    """
    addresses = addresses_in(catalogue)
    if workspace.downloads.exists():
        wanted = {cached_path(workspace.downloads, url) for url in addresses.to_pylist()}
        for file in set(workspace.downloads.glob("*/*")) - wanted:
            file.unlink()

    folder, tables = workspace.shard_folder / "photos", {}
    for name in (LAST_SEEN, statuses.FILE):
        if folder.rows_in(name) is not None:
            rows = folder.read(name)
            tables[name] = rows.filter(pc.is_in(rows["address"], addresses))
            folder.write(name, tables[name])
    if LAST_SEEN not in tables:
        return None
    keys = tables[LAST_SEEN]["key"].drop_null().combine_chunks()
    return None if 2 * len(keys) < len(tables[LAST_SEEN]) or (len(addresses) and not len(keys)) else keys
