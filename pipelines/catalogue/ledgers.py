"""Reads the ledgers. A row lies in the bucket of its product's own id, whatever group of variants that is in."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY
from pipelines.catalogue.bucketed import Bucketed, Buckets
from pipelines.catalogue.catalogue import bucket_of
from pipelines.catalogue.contents import Ledger
from pipelines.shards.folder import ShardFolder

# The columns of sql/ingest/ledger_rows.sql.
LEDGER = pa.schema(
    {
        "row_number": pa.int64(),
        "ledger_bucket": pa.int32(),
        **dict.fromkeys(["row_hash", "key", "digest"], KEY),
        **dict.fromkeys(["problem", "product_id", "review_id", "unfit", "own_split", "group_id"], pa.string()),
        **dict.fromkeys(["product_title", "category", "time_cell", "rating_cell", "reply_to"], pa.string()),
        **dict.fromkeys(["is_derived", "has_details"], pa.bool_()),
        **dict.fromkeys(["text_hash", "identity"], pa.uint64()),
        "posted_at": pa.timestamp("us"),
        **dict.fromkeys(["photos", "photo_urls"], pa.int32()),
        "unreadable": pa.list_(pa.struct({"field": pa.string(), "cell": pa.string()})),
    }
)
# Those of sql/ingest/product_rows.sql. The ledger of a products file holds its rows whole.
PRODUCT_LEDGER = pa.schema(
    {
        "row_number": pa.int64(),
        **dict.fromkeys(["problem", "product_id", "title", "text"], pa.string()),
        "photos": pa.list_(pa.string()),
        **dict.fromkeys(["category", "group_id"], pa.string()),
        "ledger_bucket": pa.int32(),
    }
)
# The rows that have a problem stand under this id.
NO_PRODUCT = ""


def with_ledger_buckets(rows: pa.Table, buckets: int) -> pa.Table:
    ids = pc.if_else(rows["problem"].is_null(), rows["product_id"], NO_PRODUCT).combine_chunks().dictionary_encode()
    own = pa.array([bucket_of(product_id, buckets) for product_id in ids.dictionary.to_pylist()], pa.int32())
    return rows.append_column("ledger_bucket", own.take(ids.indices))


def only(*columns: str) -> pa.Schema:
    return pa.schema(map(LEDGER.field, columns))


def rows_in(shared: ShardFolder, ledgers: Sequence[Ledger], buckets: Buckets, schema: pa.Schema) -> pa.Table:
    """Returns the rows of these buckets, each with the number of its source as `file`."""
    return joined(each_file(ledgers, buckets, lambda file: file.read(shared, buckets, schema.names)), schema)


def rows_of_products(shared: ShardFolder, ledgers: Sequence[Ledger], products: pa.Table, schema: pa.Schema) -> pa.Table:
    """`products` has product_id and ledger_bucket."""
    buckets = set(pc.unique(products["ledger_bucket"]).to_pylist())

    def read(file: Bucketed) -> pa.Table:
        ids = products["product_id"].filter(np.isin(products["ledger_bucket"].to_numpy(), file.buckets))
        return file.read_where(
            shared, buckets, ["product_id"], lambda rows: pc.is_in(rows["product_id"], ids).to_numpy(), schema.names
        )

    return joined(each_file(ledgers, buckets, read), schema)


def each_file(ledgers: Sequence[Ledger], buckets: Buckets, read: Callable[[Bucketed], pa.Table]) -> Iterator[pa.Table]:
    for number, ledger in enumerate(ledgers):
        for file in ledger.files:
            if file.holds(buckets) and len(rows := read(file)):
                yield with_file(rows, number)


def joined(tables: Iterable[pa.Table], schema: pa.Schema) -> pa.Table:
    return pa.concat_tables([with_file(schema.empty_table(), 0), *tables])


def with_file(rows: pa.Table, number: int) -> pa.Table:
    return rows.add_column(0, "file", pa.repeat(pa.scalar(number, pa.int32()), len(rows)))
