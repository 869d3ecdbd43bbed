"""pasted: brings the search up to date, in work items. The flow's process holds only the pasted reviews."""

import math
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost, Item
from pipelines.publishing.pasted.judging import JUDGED, judged, settled
from pipelines.publishing.pasted.long_reviews import LONG_REVIEW, SEED, Searched, bands_in
from pipelines.shards.folder import MANIFEST, QUICK, Part, ShardFolder
from pipelines.shards.store import Store

# Raise it with every change in what is taken for pasted.
VERSION = 1
FOLDER = "pasted"
PASTED = pa.schema({"product_id": pa.string(), "review_id": pa.string(), "evidence": pa.string()})
STAMPS = pa.schema({"bucket": pa.int32(), "stamp": pa.uint64()})
# Each item goes through the bands of all buckets, so they are few.
SEEDS_IN_AN_ITEM = 250_000
SEEDS_PER_SECOND = 50_000
NEW_ROWS_PER_SECOND = 200_000
STORED_ROWS_PER_SECOND = 3_000_000


def pasted_reviews(engine: Engine, catalogue: Catalogue, sketches: Store, as_of: date, force: bool = False) -> pa.Table:
    """Returns a row for each pasted review, with the columns PASTED. With `force`, every review is judged anew."""
    searched, folder = Searched.of(catalogue, sketches, as_of), engine.shards / FOLDER
    version = fingerprint(VERSION, sketches.folder.name)
    stamps = pa.table([catalogue.index["bucket"], searched.stamps], schema=STAMPS)
    with engine.workspace.lock(FOLDER):
        files, known = _stored(folder, version, force)
        come = stamps.filter(pc.invert(pc.is_in(stamps["stamp"], known["stamp"])))
        gone = known.filter(pc.invert(pc.is_in(known["stamp"], stamps["stamp"])))
        if changed := sorted(pc.unique(pa.concat_tables([come, gone])["bucket"]).to_pylist()):
            tasks = [(bucket, known.filter(pc.field("bucket") == bucket)["stamp"]) for bucket in changed]
            files = _searched_again(engine, _Step(searched, folder, files), tasks)
        listed = f"products-{uuid.uuid4().hex}.parquet"
        folder.write(listed, stamps, QUICK)
        folder.write_manifest({"version": version, "covers": catalogue.id, "stamps": listed, "files": [*files.items()]})
        for name in folder.sizes().keys() - {MANIFEST, listed, *files.values()}:
            folder.remove(name)
        return pa.concat_tables(_pasted_in(searched, folder, bucket, name) for bucket, name in files.items())


def forget_unless_of(shards: ShardFolder, catalogue: Catalogue) -> None:
    """The search of another catalogue may hold the bands and ids of removed reviews."""
    if ((shards / FOLDER).manifest() or {}).get("covers") != catalogue.id:
        shards.remove_folder(FOLDER)


@dataclass(frozen=True)
class _Step:
    """Its methods are work items. They write new files, and return parts that hold seeds or verdicts."""

    searched: Searched
    folder: ShardFolder
    files: Mapping[int, str]  # of each bucket's long reviews
    name: str = ""

    def next(self) -> "_Step":
        return replace(self, name=uuid.uuid4().hex)

    def after(self, seeds: list[Part]) -> "_Step":
        return replace(self, files={**self.files, **{part.bucket: self._file("long", part.bucket) for part in seeds}})

    def update(self, task: tuple[int, pa.ChunkedArray]) -> list[Part]:
        bucket, known = task
        earlier = self.folder.read(self.files[bucket]) if bucket in self.files else LONG_REVIEW.empty_table()
        return self._written(bucket, *self.searched.updated(bucket, earlier, known))

    def judge(self, task: tuple[list[Part], int, int]) -> list[Part]:
        parts, lot, lots = task
        tables = (self.folder.read(part.name) for part in parts)
        seeds = np.concatenate([bands_in(table)[table["lot"].to_numpy() % lots == lot] for table in tables])
        found = judged(self.searched, self.folder, self.files, seeds)
        return [self._write(f"verdicts-{lot}", bucket, verdicts) for bucket, verdicts in found]

    def settle(self, task: tuple[int, list[Part]]) -> list[Part]:
        bucket, verdicts = task
        news = pa.concat_tables([JUDGED.empty_table(), *(self.folder.read(part.name) for part in verdicts)])
        return self._written(bucket, *settled(self.searched, bucket, self.folder.read(self.files[bucket]), news))

    def _written(self, bucket: int, long: pa.Table, seeds: pa.Table) -> list[Part]:
        self._write("long", bucket, long)
        return [self._write("seeds", bucket, seeds.select(SEED.names))]

    def _write(self, kind: str, bucket: int, table: pa.Table) -> Part:
        self.folder.write(self._file(kind, bucket), table, QUICK)
        return Part(bucket, self._file(kind, bucket), len(table))

    def _file(self, kind: str, bucket: int) -> str:
        return f"{kind}-{bucket:03}-{self.name}.parquet"


def _searched_again(engine: Engine, step: _Step, tasks: list[tuple[int, pa.ChunkedArray]]) -> dict[int, str]:
    catalogue, changed = step.searched.catalogue, dict(tasks)
    size = {bucket: sum(part.rows for part in catalogue.review_parts(bucket)) for bucket in {*step.files, *changed}}
    seconds = sum(size[one] / (STORED_ROWS_PER_SECOND if one in step.files else NEW_ROWS_PER_SECOND) for one in changed)
    step = step.next()
    items = [Item(task, size[task[0]]) for task in tasks]
    seeds = engine.map(FOLDER, step.update, items, "reviews in changed buckets", Cost(seconds))
    step = step.after(seeds)
    while seeds := [part for part in seeds if part.rows]:
        step = step.next()
        count = sum(part.rows for part in seeds)
        lots = math.ceil(count / SEEDS_IN_AN_ITEM)
        items = [Item((seeds, lot, lots), (count + lot) // lots) for lot in range(lots)]
        cost = Cost(count / SEEDS_PER_SECOND + lots * catalogue.size / STORED_ROWS_PER_SECOND)
        verdicts = engine.map(FOLDER, step.judge, items, "long reviews that came or went", cost)

        buckets = sorted({part.bucket for part in (*seeds, *verdicts)})
        items = [Item((one, [part for part in verdicts if part.bucket == one]), size[one]) for one in buckets]
        cost = Cost(sum(item.rows for item in items) / STORED_ROWS_PER_SECOND)
        seeds = engine.map(FOLDER, step.settle, items, "reviews in the buckets that those reach", cost)
        step = step.after(seeds)
    return dict(step.files)


def _stored(folder: ShardFolder, version: str, force: bool) -> tuple[dict[int, str], pa.Table]:
    """Returns each bucket's file, and the STAMPS of their products. If a file is lost, no verdict can be trusted."""
    manifest = folder.manifest() or {}
    if not force and manifest.get("version") == version:
        files = dict(manifest["files"])
        if folder.sizes().keys() >= {manifest["stamps"], *files.values()}:
            return files, folder.read(manifest["stamps"])
    return {}, STAMPS.empty_table()


def _pasted_in(searched: Searched, folder: ShardFolder, bucket: int, name: str) -> pa.Table:
    long = folder.read(name, ["product", "review_id", "evidence"])
    pasted = long.filter(long["evidence"].is_valid())
    products = searched.products_of(bucket)
    product_ids = products["product_id"].take(pc.index_in(pasted["product"], products["stamp"]))
    return pa.table([product_ids, pasted["review_id"], pasted["evidence"]], schema=PASTED)
