"""Delivers the pages as files, on a disk or in S3: one export, or a folder with a JSON document for each product."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa

from model.errors import UserError, require_format
from model.progress import Progress
from pipelines.delivery.export_file import Format, write_file
from pipelines.delivery.outcome import Outcome
from pipelines.delivery.places import Places
from pipelines.shards.folder import ShardFolder
from pipelines.workspace import atomic
from pipelines.workspace.queries import sql

FORMAT = 1
# It lists the files that we wrote, each with its hash and size. No other file is replaced or removed.
LISTING = "premise-delivery.json"
ALL_PAGES = "pages.parquet"
DOCUMENTS = "products"
# File systems allow 255 bytes.
LONGEST_NAME = 200
WRITERS = 8
DOCUMENTS_AT_ONCE = 256

Listing = dict[str, list[str | int] | None]  # None for a file that may be in either its old or its new state


def deliver_to_file(places: Places, folder: ShardFolder, name: str, kind: Format, scratch: Path) -> Outcome:
    write_file(places.warehouse, kind, scratch / "export")
    content = pa.memory_map(str(scratch / "export")).read_buffer()
    is_new = not folder.has(name) or not content.equals(pa.py_buffer(folder.read_bytes(name)))
    if is_new:
        _put(folder, name, content)
    pages = places.warehouse.execute(sql("deliver/count_pages")).fetchall()[0][0]
    return Outcome(f"{_shown(folder)}/{name}", pages, pages if is_new else 0, 0)


def deliver_to_folder(places: Places, folder: ShardFolder, scratch: Path) -> Outcome:
    """Each file appears whole. The listing is written before and after, so that a kill loses track of nothing."""
    warehouse = places.warehouse
    warehouse.execute(sql("deliver/make_documents"))
    facts = warehouse.execute(sql("deliver/document_facts")).fetchall()
    wanted: Listing = {document_name(product_id): [digest, size] for product_id, digest, size in facts}
    wanted[ALL_PAGES] = list(warehouse.execute(sql("deliver/hash_of_all")).fetchall()[0])
    listed = _listing(folder)
    sizes = {f"{DOCUMENTS}/{name}": size for name, size in (folder / DOCUMENTS).sizes().items()}
    present = sizes.keys() | ({ALL_PAGES} if folder.has(ALL_PAGES) else set())
    if foreign := sorted(present & wanted.keys() - listed.keys()):
        raise UserError(
            f"{_shown(folder)} already has {foreign[0]}, which its {LISTING} does not list as ours, and it was left "
            "as it is. Set export.to to a folder of its own."
        )
    changed = {name for name, now in wanted.items() if listed.get(name) != now or name not in present}
    changed |= {name for name, size in sizes.items() if (now := wanted.get(name)) and now[1] != size}
    gone = listed.keys() - wanted.keys()
    if changed or gone:
        _write_listing(folder, listed | dict.fromkeys(changed | gone))
        _write_documents(
            places, folder, [product_id for product_id, _, _ in facts if document_name(product_id) in changed]
        )
        if ALL_PAGES in changed:
            write_file(warehouse, "parquet", scratch / ALL_PAGES)
            _put(folder, ALL_PAGES, pa.memory_map(str(scratch / ALL_PAGES)).read_buffer())
        for name in gone:
            folder.remove(name)
        _write_listing(folder, wanted)
    return Outcome(_shown(folder), len(facts), len(changed - {ALL_PAGES}), len(gone))


def document_name(product_id: str) -> str:
    """Percent-encodes the id, so that no id can name another folder. A very long one is replaced with its hash."""
    name = quote(product_id, safe="")
    if len(name) > LONGEST_NAME:
        name = hashlib.sha256(product_id.encode()).hexdigest()
    return f"{DOCUMENTS}/{name}.json"


def _write_documents(places: Places, folder: ShardFolder, product_ids: list[str]) -> None:
    places.warehouse.register("changed", pa.table({"product_id": pa.array(product_ids, pa.string())}))
    result = places.warehouse.execute(sql("deliver/changed_documents"))
    progress = Progress("deliver", "documents", len(product_ids))
    done = 0
    with ThreadPoolExecutor(WRITERS) as writers:
        while rows := result.fetchmany(DOCUMENTS_AT_ONCE):
            list(writers.map(lambda row: _put(folder, document_name(row[0]), row[1].encode()), rows))
            done += len(rows)
            progress.reach(done)


def _listing(folder: ShardFolder) -> Listing:
    if not folder.has(LISTING):
        return {}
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
    return {name: facts for name, facts in files.items() if name == ALL_PAGES or name.rpartition("/")[0] == DOCUMENTS}


def _write_listing(folder: ShardFolder, files: Listing) -> None:
    _put(folder, LISTING, json.dumps({"format": FORMAT, "files": files}).encode())


def _put(folder: ShardFolder, name: str, content: bytes | pa.Buffer) -> None:
    if folder.url:
        folder.write_bytes(name, content)
    else:  # Unlike a shard, it is forced to disk, since nothing would compute it again.
        atomic.write_bytes(Path(folder.path) / name, content)


def _shown(folder: ShardFolder) -> str:
    return f"s3://{folder.path}" if folder.url else folder.path
