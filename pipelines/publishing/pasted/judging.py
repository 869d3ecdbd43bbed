"""Judges the long reviews that some seeds reach, in whichever bucket they lie."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.pasted import copies_among, of_variants
from model.hash_index import HashIndex
from model.ragged import starts_of
from pipelines.publishing.pasted.long_reviews import VERDICT, Searched, bands_in
from pipelines.publishing.variants import group_numbers
from pipelines.shards.folder import ShardFolder
from pipelines.stages.sketches import stored_sketches

JUDGED = pa.schema([("row", pa.int64()), *VERDICT])
COLUMNS = ["product_id", "group_id", "review_id", "text_key", "posted_at", "votes"]


def judged(
    searched: Searched, folder: ShardFolder, files: Mapping[int, str], seeds: np.ndarray
) -> Iterator[tuple[int, pa.Table]]:
    """Yields buckets with the JUDGED rows of their files. `seeds` are bands."""
    reached = _reached(folder, files, seeds)
    every = np.sort(np.concatenate([bands.ravel() for _, bands in reached.values()]))
    repeated = HashIndex(every[1:][every[1:] == every[:-1]])
    places, tables, sketches = {}, [], []
    for bucket, (rows, bands) in reached.items():
        # Most reviews are like no other, and need not be read.
        if len(linked := np.flatnonzero(repeated.holds(bands).any(axis=1))):
            in_bucket = searched.rows_in(bucket, folder.read(files[bucket], ["product", "place"], rows[linked]))
            places[bucket] = linked[np.argsort(in_bucket)]
            tables.append(searched.catalogue.take(bucket, np.sort(in_bucket), COLUMNS))
            sketches.append(stored_sketches(searched.sketches, bucket, tables[-1]))
    verdicts = _verdicts(pa.concat_tables(tables), np.concatenate(sketches)) if tables else VERDICT.empty_table()
    starts = dict(zip(places, starts_of(np.array(list(map(len, tables)), int)), strict=True))
    for bucket, (rows, _) in reached.items():
        own = np.full(len(rows), -1)
        if bucket in places:
            own[places[bucket]] = starts[bucket] + np.arange(len(places[bucket]))
        if len(rows):
            yield bucket, verdicts.take(pa.array(own, mask=own < 0)).add_column(0, "row", [rows])


def settled(searched: Searched, bucket: int, long: pa.Table, news: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Returns the long reviews with the JUDGED `news`, and the pasted ones that lack evidence.

    Those are of a product that was taken for a variant until now.
    """
    sources = np.arange(len(long))
    sources[news["row"].to_numpy()] = len(long) + np.arange(len(news))
    verdicts = pa.concat_tables([long.select(VERDICT.names), news.select(VERDICT.names)])
    is_copy, is_shared = (verdicts[name].fill_null(False).to_numpy()[sources] for name in VERDICT.names[:2])
    products = searched.products_of(bucket)
    groups = group_numbers(products)[pc.index_in(long["product"], products["stamp"]).to_numpy()]
    is_pasted = is_copy & ~of_variants(groups, is_shared)
    words = verdicts.select(VERDICT.names[2:]).take(pa.array(sources, mask=~is_pasted))
    long = pa.table([*long.drop_columns(VERDICT.names).columns, is_copy, is_shared, *words.columns], schema=long.schema)
    return long, long.filter(is_pasted & words["evidence"].is_null().to_numpy())


def _verdicts(reviews: pa.Table, sketches: np.ndarray) -> pa.Table:
    posted = reviews["posted_at"].cast(pa.int64()).to_numpy().astype(float)
    originals, is_shared = copies_among(
        sketches, group_numbers(reviews), posted, reviews["votes"].fill_null(0).to_numpy()
    )
    product_id, review_id = reviews.select(["product_id", "review_id"]).take(pa.array(originals, mask=originals < 0))
    words = "Nearly the same text stands under the product ", product_id, ", as review ", review_id, "."
    columns = [originals >= 0, is_shared, reviews["review_id"], pc.binary_join_element_wise(*words, "")]
    return pa.table(columns, schema=VERDICT).combine_chunks()


def _reached(
    folder: ShardFolder, files: Mapping[int, str], seeds: np.ndarray
) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """Returns each file's rows that a chain of equal bands leads to, and their bands. It holds one file at a time."""
    reached = {bucket: (np.zeros(0, int), seeds[:0]) for bucket in sorted(files)}
    known = wanted = HashIndex(seeds)
    while len(wanted.hashes):
        found = []
        for bucket, (earlier, _) in reached.items():
            bands = bands_in(folder.read(files[bucket], ["bands"]))
            is_reached = np.logical_or.reduce(wanted.holds(bands), axis=1)
            is_reached[earlier] = False
            found.append(bands[is_reached])
            is_reached[earlier] = True
            reached[bucket] = np.flatnonzero(is_reached), bands[is_reached]
        values = np.concatenate(found)
        wanted = HashIndex(values[~known.holds(values)])
        known = HashIndex(np.append(known.hashes, wanted.hashes))
    return reached
