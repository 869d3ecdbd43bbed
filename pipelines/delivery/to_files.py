"""Delivers the pages as files, on a disk or in S3: one export, or a folder with a JSON document for each product."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from model.errors import UserError, require_format
from model.progress import Progress
from pipelines.delivery.document_names import DOCUMENTS, document_names, products_of
from pipelines.delivery.export_file import Format, products_in, write_file
from pipelines.delivery.outcome import Outcome
from pipelines.delivery.ownership import Claim
from pipelines.delivery.places import Places
from pipelines.shards.folder import ShardFolder
from pipelines.workspace import atomic
from pipelines.workspace.queries import sql

FORMAT = 1
# It lists the files that we wrote, each with its hash and size. No other file is replaced or removed.
LISTING = "premise-delivery.json"
ALL_PAGES = "pages.parquet"
WRITERS = 8
DOCUMENTS_AT_ONCE = 256

Files = dict[str, list[str | int] | None]  # None for a file that may be in either its old or its new state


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
    pages = places.warehouse.execute(sql("deliver/count_pages")).fetchall()[0][0]
    return Outcome(shown, pages, pages if former != digest else 0, 0)


def deliver_to_folder(places: Places, claim: Claim, folder: ShardFolder, scratch: Path) -> Outcome:
    """Each file appears whole. The listing is written before and after, so that a kill loses track of nothing."""
    warehouse = places.warehouse
    warehouse.execute(sql("deliver/make_documents"))
    facts = warehouse.execute(sql("deliver/document_facts")).fetchall()
    listing = _listing(folder)
    listed = listing.files
    marks = [listing.owner] if listing.owner else []
    claim.require(_shown(folder), marks, lambda: products_of(listed.keys() - {ALL_PAGES}, (row[0] for row in facts)))
    sizes = {f"{DOCUMENTS}/{name}": size for name, size in (folder / DOCUMENTS).sizes().items()}
    present = sizes.keys() | ({ALL_PAGES} if folder.has(ALL_PAGES) else set())
    names = document_names([product_id for product_id, _, _ in facts], present & listed.keys())
    wanted: Files = {names[product_id]: [digest, size] for product_id, digest, size in facts}
    wanted[ALL_PAGES] = list(warehouse.execute(sql("deliver/hash_of_all")).fetchall()[0])
    # On a disk that ignores case, names that differ only in it are one file.
    folded = {name.lower(): name for name in wanted}
    if foreign := sorted(name for name in present - listed.keys() if name.lower() in folded):
        raise UserError(
            f"{_shown(folder)} already has {foreign[0]}, which its {LISTING} does not list as ours, and it was left "
            "as it is. Set export.to to a folder of its own."
        )
    _remove_drafts(folder)
    gone = listed.keys() - wanted.keys()
    changed = {name for name, now in wanted.items() if listed.get(name) != now or name not in present}
    changed |= {name for name, size in sizes.items() if (now := wanted.get(name)) and now[1] != size}
    changed |= {folded[name.lower()] for name in gone if name.lower() in folded}
    if listing.as_of is None or listing.as_of > str(places.as_of):  # That date has since been replaced.
        changed.add(ALL_PAGES)
    if changed or gone or listing.owner != claim.mark:
        _write_listing(folder, Listing(listed | dict.fromkeys(changed | gone), claim.mark, listing.as_of))
        for name in gone:
            folder.remove(name)
        _write_documents(places, folder, {product_id: name for product_id, name in names.items() if name in changed})
        if ALL_PAGES in changed:
            write_file(warehouse, "parquet", scratch / ALL_PAGES)
            _put(folder, ALL_PAGES, pa.memory_map(str(scratch / ALL_PAGES)).read_buffer())
        as_of = str(places.as_of) if ALL_PAGES in changed else listing.as_of
        _write_listing(folder, Listing(wanted, claim.mark, as_of))
    claim.note()
    return Outcome(_shown(folder), len(facts), len(changed - {ALL_PAGES}), len(gone))


def _remove_drafts(folder: ShardFolder) -> None:
    """A killed delivery leaves them, and they may hold text that has since been erased. S3 has none."""
    if not folder.url:
        atomic.remove_drafts(Path(folder.path) / DOCUMENTS, "*.json")
        for name in (LISTING, ALL_PAGES):
            atomic.remove_drafts_of(Path(folder.path) / name)


def _write_documents(places: Places, folder: ShardFolder, names: dict[str, str]) -> None:
    places.warehouse.register("changed", pa.table({"product_id": pa.array(list(names), pa.string())}))
    result = places.warehouse.execute(sql("deliver/changed_documents"))
    progress = Progress("deliver", "documents", len(names))
    done = 0
    with ThreadPoolExecutor(WRITERS) as writers:
        while rows := result.fetchmany(DOCUMENTS_AT_ONCE):
            list(writers.map(lambda row: _put(folder, names[row[0]], row[1].encode()), rows))
            done += len(rows)
            progress.reach(done)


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
            f"Remove it, {ALL_PAGES} and {DOCUMENTS}/, or set export.to to a new folder."
        ) from error
    # Only such names are ever removed, whatever the listing has been made to say.
    files = {name: facts for name, facts in files.items() if name == ALL_PAGES or name.rpartition("/")[0] == DOCUMENTS}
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
