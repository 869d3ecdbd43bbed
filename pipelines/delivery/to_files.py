"""Delivers the pages as files, on a disk or in S3: one export, or a folder with the files of each product."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from model.errors import UserError, require_format
from model.progress import Progress
from pipelines.delivery.document_names import DOCUMENTS, FOLDERS, NOTICE, document_names, is_document, products_of
from pipelines.delivery.draft import Draft, Files
from pipelines.delivery.export_file import Format, products_in, write_file
from pipelines.delivery.folder_files import FolderFiles
from pipelines.delivery.outcome import Outcome
from pipelines.delivery.ownership import Claim
from pipelines.delivery.places import Places
from pipelines.shards.folder import ShardFolder
from pipelines.workspace import atomic
from pipelines.workspace.queries import sql

FORMAT = 2
# It lists the files that we wrote, each with its hash and size. No other file is replaced or removed.
LISTING = "premise-delivery.json"
ALL_PAGES = "pages.parquet"
WRITERS = 8
FILES_AT_ONCE = 256


class Listing(NamedTuple):
    files: Files
    owner: str | None = None  # a workspace's mark
    as_of: str | None = None  # of the rows in ALL_PAGES


def deliver_to_file(
    places: Places, claim: Claim, folder: ShardFolder, name: str, kind: Format, scratch: Path
) -> Outcome:
    shown = f"{_shown(folder)}/{name}"
    write_file(places.warehouse, kind, scratch / "export")
    content = pa.memory_map(str(scratch / "export")).read_buffer()
    digest, former = hashlib.sha256(content).hexdigest(), None
    if folder.has(name):
        stored = folder.read_bytes(name)
        former = hashlib.sha256(stored).hexdigest()
        if former not in (digest, claim.last_digest):
            claim.require(shown, (), lambda: products_in(stored, kind))
    if not folder.url:
        atomic.remove_drafts_of(Path(folder.path) / name)
    if former != digest:
        _put(folder, name, content)
    claim.note(digest)
    pages = len(places.products)
    return Outcome(shown, pages, pages if former != digest else 0, 0)


def deliver_to_folder(files: FolderFiles, claim: Claim, folder: ShardFolder, scratch: Path) -> Outcome:
    """Each file appears whole. The listing is written before and after, so that a kill loses track of nothing."""
    places, listing = files.places, _listing(folder)
    listed, products = listing.files, places.products
    marks = [listing.owner] if listing.owner else []
    claim.require(_shown(folder), marks, lambda: products_of(filter(is_document, listed), products))
    sizes = {f"{part}/{name}": size for part in FOLDERS for name, size in (folder / part).sizes().items()}
    sizes |= {NOTICE: len(folder.read_bytes(NOTICE))} if folder.has(NOTICE) else {}
    present = sizes.keys() | ({ALL_PAGES} if folder.has(ALL_PAGES) else set())
    draft = Draft(listed, sizes, scratch)
    names = document_names(products, present & listed.keys())
    # On a disk that ignores case, names that differ only in it are one file, so removing one removes the other.
    renamed = {name.lower() for name in listed.keys() - names.values() if is_document(name)}
    if not renamed.isdisjoint(map(str.lower, names.values())):
        draft.intact.clear()
    made = files.make(names, draft)
    wanted = files.notice(draft) | {name: facts for own in made.values() for name, facts in own.items()}
    changed = {name for name, facts in wanted.items() if draft.intact.get(name) != facts}
    wanted[ALL_PAGES] = list(places.warehouse.execute(sql("deliver/hash_of_all")).fetchall()[0])
    _refuse_foreign(folder, present - listed.keys(), wanted)
    _remove_drafts(folder)
    is_replaced = listing.as_of is None or listing.as_of > str(places.as_of)
    if is_replaced or ALL_PAGES not in present or listed.get(ALL_PAGES) != wanted[ALL_PAGES]:
        changed.add(ALL_PAGES)
        write_file(places.warehouse, "parquet", draft.path_of(ALL_PAGES))
    gone = listed.keys() - wanted.keys()
    if changed or gone or listing.owner != claim.mark:
        _write_listing(folder, Listing(listed | dict.fromkeys(changed | gone), claim.mark, listing.as_of))
        for name in gone:
            folder.remove(name)
        _write_files(folder, draft, changed)
        as_of = str(places.as_of) if ALL_PAGES in changed else listing.as_of
        _write_listing(folder, Listing(wanted, claim.mark, as_of))
    claim.note()
    written = sum(not changed.isdisjoint(own) for own in made.values())
    return Outcome(_shown(folder), len(products), written, sum(map(is_document, gone)))


def _refuse_foreign(folder: ShardFolder, unlisted: set[str], wanted: Files) -> None:
    folded = set(map(str.lower, wanted))
    if foreign := sorted(name for name in unlisted if name.lower() in folded):
        raise UserError(
            f"{_shown(folder)} already has {foreign[0]}, which its {LISTING} does not list as ours, and it was left "
            "as it is. Set export.to to a folder of its own."
        )


def _remove_drafts(folder: ShardFolder) -> None:
    """A killed delivery leaves them, and they may hold text that has since been erased. S3 has none."""
    if not folder.url:
        for part in FOLDERS:
            atomic.remove_drafts(Path(folder.path) / part)
        for name in (LISTING, ALL_PAGES, NOTICE):
            atomic.remove_drafts_of(Path(folder.path) / name)


def _write_files(folder: ShardFolder, draft: Draft, changed: set[str]) -> None:
    """Documents and fragments come last, after the photos and pages that they name."""

    def write(name: str) -> None:
        with pa.memory_map(str(draft.path_of(name))) as file:
            _put(folder, name, file.read_buffer())

    names = sorted(changed, key=lambda name: (name.startswith(f"{DOCUMENTS}/"), name))
    progress = Progress("deliver", "files", len(names))
    with ThreadPoolExecutor(WRITERS) as writers:
        for start in range(0, len(names), FILES_AT_ONCE):
            list(writers.map(write, names[start : start + FILES_AT_ONCE]))
            progress.reach(min(start + FILES_AT_ONCE, len(names)))


def _listing(folder: ShardFolder) -> Listing:
    if not folder.has(LISTING):
        return Listing({})
    try:
        stored = json.loads(folder.read_bytes(LISTING))
        require_format(f"{_shown(folder)}/{LISTING}", stored["format"], FORMAT)
        files = dict(stored["files"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{_shown(folder)}/{LISTING} is damaged, so our files there cannot be told from others. "
            f"Remove it, {ALL_PAGES}, {NOTICE} and our files in {', '.join(FOLDERS)}, or deliver to a new folder."
        ) from error
    # Only such names are ever removed, whatever the listing has been made to say.
    files = {name: files[name] for name in files if name in (ALL_PAGES, NOTICE) or name.rpartition("/")[0] in FOLDERS}
    return Listing(files, *(str(stored[key]) if stored.get(key) else None for key in ("owner", "as_of")))


def _write_listing(folder: ShardFolder, listing: Listing) -> None:
    _put(folder, LISTING, json.dumps({"format": FORMAT, **listing._asdict()}).encode())


def _put(folder: ShardFolder, name: str, content: bytes | pa.Buffer) -> None:
    if folder.url:
        folder.write_bytes(name, content)
    else:  # Unlike a shard, it is forced to disk, since nothing would compute it again.
        atomic.write_bytes(Path(folder.path) / name, content)


def _shown(folder: ShardFolder) -> str:
    return f"s3://{folder.path}" if folder.url else folder.path
