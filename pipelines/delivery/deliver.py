"""deliver: the pages of the warehouse's greatest date go to one destination."""

from pathlib import Path, PurePosixPath

from model.errors import UserError
from model.keys import fingerprint
from pipelines.catalogue.own_columns import own_columns
from pipelines.connections import urls
from pipelines.delivery.document_names import DOCUMENTS, LATER_PAGES
from pipelines.delivery.export_file import ENDINGS
from pipelines.delivery.folder_files import FolderFiles
from pipelines.delivery.outcome import Outcome
from pipelines.delivery.outputs import is_among
from pipelines.delivery.ownership import Claim
from pipelines.delivery.pages import keep_pages
from pipelines.delivery.photo_paths import make_photos_relative, source_folders
from pipelines.delivery.places import OwnColumns, Places, kept_date, places_in
from pipelines.delivery.settings import Destination
from pipelines.delivery.to_files import ALL_PAGES, LISTING, deliver_to_file, deliver_to_folder
from pipelines.shards.folder import ShardFolder
from pipelines.shards.object_store import bucket_url, split
from pipelines.sources.discovery import would_be_read
from pipelines.sources.settings import SourceSettings
from pipelines.warehouse.query import reading
from pipelines.workspace.database import spilling
from pipelines.workspace.workspace import Workspace

# A name with such an ending is meant as a file, and must not become a folder.
UNWRITTEN_ENDINGS = (".json", ".tsv", ".txt", ".xlsx", ".xml", ".gz", ".zip", ".db", ".sqlite", ".sqlite3", ".duckdb")


def deliver(
    workspace: Workspace,
    settings: Destination,
    sources: SourceSettings,
    password: str | None = None,
    sources_password: str | None = None,
    take_over: bool = False,
    is_balanced: bool = True,
) -> Outcome:
    """The passwords are those that secret blocks hold. The sources are read only for export.keep.

    `is_balanced` is the setting display.balanced, of which the notice tells.
    """
    address = destination_of(workspace, settings, sources)
    path, options = split(address) if urls.is_object_store(address) else (address, None)
    kind = None if urls.database_of(address) else ENDINGS.get(PurePosixPath(path).suffix.lower())
    names, author = list(settings.keep), None if kind or urls.database_of(address) else settings.author
    own = OwnColumns(names, own_columns(workspace, sources, names, sources_password), author) if names else None
    # The warehouse is opened under the lock, so that of two deliveries the later has the newer pages.
    with workspace.lock("deliver"), workspace.scratch() as scratch:
        if kind:
            with places_in(workspace.warehouse, None, settings.top, settings.language, own) as places:
                make_photos_relative(places.warehouse, sources, workspace.root)
                claim = Claim(workspace, places.warehouse, address, take_over)
                parent, _, name = path.rpartition("/")
                return deliver_to_file(places, claim, _folder(parent, options), name, kind, scratch)
        with reading(workspace.warehouse) as warehouse:
            # Whole pages hold every review, so those of a large catalogue spill to disk.
            spilling(warehouse, scratch)
            places = Places(warehouse, kept_date(warehouse, None))
            keep_pages(warehouse, places.as_of, settings.top, settings.language, own)
            make_photos_relative(warehouse, sources, workspace.root)
            claim = Claim(workspace, warehouse, name_of(workspace, settings), take_over)
            if urls.database_of(address):
                # Only a night that delivers to a table needs SQLAlchemy.
                from pipelines.connections.databases import Database
                from pipelines.delivery.to_table import deliver_to_table

                return deliver_to_table(places, claim, Database(address, "export", password), settings.table)
            named = [Path(urls.absolute(folder, workspace.root)) for folder in settings.photo_folders]
            photo_folders = source_folders(sources, workspace.root) + named
            memory = workspace.notes / f"made-{fingerprint(address)}.json"
            files = FolderFiles(places, settings, is_balanced, workspace.downloads, photo_folders, memory)
            return deliver_to_folder(files, claim, _folder(path, options), scratch)


def name_of(workspace: Workspace, settings: Destination) -> str:
    """Tells destinations apart."""
    address = urls.absolute(settings.to or "", workspace.root)
    return f"{address} {settings.table}" if urls.database_of(address) else address


def destination_of(workspace: Workspace, settings: Destination, sources: SourceSettings) -> str:
    """Returns export.to with any path made absolute, after the checks that need no connection."""
    if settings.to is None:
        raise UserError("There is nowhere to deliver to. Set export.to in premise.toml.")
    address = urls.absolute(settings.to, workspace.root)
    if urls.database_of(address):
        return address
    ending = PurePosixPath(split(address)[0] if urls.is_object_store(address) else address).suffix.lower()
    if ending in UNWRITTEN_ENDINGS:
        raise UserError(
            f"export.to ends in {ending}, which is not written. End it in {', '.join(ENDINGS)}, name a folder, "
            "or for SQLite write sqlite:///PATH."
        )
    if urls.is_object_store(address):
        written = address if ending in ENDINGS else f"{address.partition('?')[0].rstrip('/')}/{ALL_PAGES}"
        is_read = would_be_read(written, sources, workspace.root)
    else:
        folder = Path(address)
        names = ALL_PAGES, LISTING, f"{DOCUMENTS}/1.json", f"{LATER_PAGES}/1.2.json"
        files = [folder] if ending in ENDINGS else [folder / name for name in names]
        workspace.require_replaceable(files[0], "export.to")
        addresses = list(filter(None, (*sources.reviews, sources.products)))
        is_read = is_among(files, addresses, workspace)
    if is_read:
        raise UserError(
            f"export.to, {address}, lies among the sources, so it would be read as reviews. Deliver elsewhere."
        )
    return address


def _folder(path: str, options: str | None) -> ShardFolder:
    """`options` are those of an address in S3, and None for a path on a disk."""
    if options is None:
        return ShardFolder.at(Path(path))
    return ShardFolder(path, bucket_url(path, options), "export.to")
