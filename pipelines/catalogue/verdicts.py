"""The fourth step of ingest: decides which rows of the touched products are kept, and where each comes from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from model.keys import KEY
from model.labels import split_of
from pipelines.catalogue.bucketed import Bucketed, read_all, sizes_of
from pipelines.catalogue.catalogue import REVIEWS, bucket_of
from pipelines.catalogue.contents import Ledgers
from pipelines.catalogue.last_ingest import INDEX, Earlier, Forgotten, MustReadError
from pipelines.catalogue.ledgers import LEDGER, PRODUCT_LEDGER, rows_of_products
from pipelines.catalogue.links import WITHDRAWALS, Links
from pipelines.catalogue.staging import Database, Staging
from pipelines.engine.engine import Engine
from pipelines.sources.values.photo_lists import URL
from pipelines.workspace.queries import sql

KNOWN_ROWS_PER_SECOND = 150_000
NEW_ROWS_PER_SECOND = 100_000
FORMER = pa.schema(
    {
        **dict.fromkeys(["product_id", "review_id", "split", "group_id"], pa.string()),
        "digest": KEY,
        **dict.fromkeys(["bucket", "row"], pa.int64()),
    }
)
CONTENT = [name for name in REVIEWS.names if name not in (*FORMER.names, "text_key", "length")]


class Judged(BaseModel):
    """What one work item wrote. The rows lie in the buckets of the catalogue."""

    index: Bucketed
    products: Bucketed
    kept: Bucketed  # the reviews that an earlier part holds as they are
    added: Bucketed  # and the others
    remarks: Bucketed


class _Outcome(BaseModel):
    judged: Judged | None = None
    lacking: list[Forgotten] = []


@dataclass(frozen=True)
class Judging:
    staging: Staging
    ledgers: Ledgers
    contents: list[Bucketed]
    links: Links

    def run(self, engine: Engine) -> list[Judged]:
        outcomes = self.staging.by_bucket(
            engine, self._outcome, _Outcome, self.links.rows, "rows of touched products", self.seconds
        )
        if lacking := [row for outcome in outcomes for row in outcome.lacking]:
            raise MustReadError(lacking)
        return [outcome.judged for outcome in outcomes if outcome.judged]

    @property
    def seconds(self) -> dict[int, float]:
        """That each bucket roughly takes."""
        new, rows = sizes_of(self.contents), self.links.rows
        return {one: rows[one] / KNOWN_ROWS_PER_SECOND + new[one] / NEW_ROWS_PER_SECOND for one in rows}

    def give_verdicts(self, database: Database, buckets: list[int]) -> pa.Table:
        """Gives each row of the touched products its id and its verdict, and returns those products."""
        folder, names = self.staging.job_folder, {"names": self.ledgers.names}
        touched = self.links.touched.read(folder, buckets)
        rows = rows_of_products(self.staging.shared, self.ledgers.reviews, touched, LEDGER)
        database.register("touched", touched).register("ledger_rows", rows)
        database.register("foreign_rows", self.links.foreign_rows.read(folder, buckets))
        database.register("withdrawals", folder.read(WITHDRAWALS))
        database.register("contents", read_all(folder, self.contents, buckets))
        database.execute(sql("ingest/outdated"), names).execute(sql("ingest/verdicts"), names)
        while database.execute(sql("ingest/number_occurrences")).fetchall()[0][0]:
            pass
        database.execute(sql("ingest/attach"))
        return touched

    def _outcome(self, buckets: list[int]) -> _Outcome:
        staging = self.staging
        with staging.database() as database:
            touched = self.give_verdicts(database, buckets)
            database.execute(sql("ingest/remarks"), {"names": self.ledgers.names})
            products = rows_of_products(staging.shared, self.ledgers.products, touched, PRODUCT_LEDGER)
            database.register("product_rows", products).execute(sql("ingest/describe"))
            database.register("training_texts", self.links.training_texts.read(staging.job_folder, buckets))
            _place(database, staging.buckets)
            database.execute(sql("ingest/rounded")).execute(sql("ingest/index"), {"url": URL})

            former = _former_reviews(touched["product_id"], staging.earlier)
            database.register("former_reviews", former.append_column("number", [np.arange(len(former))]))
            database.execute(sql("ingest/origins"))
            if lacking := database.execute(sql("ingest/without_content")).fetchall():
                return _Outcome(lacking=[Forgotten(self.ledgers.names[file], key.hex()) for file, key in lacking])
            twins = np.unique(database.table("origins").select("twin").to_arrow_table()["twin"].drop_null())
            database.register("twin_contents", _twin_contents(former, twins, staging.earlier))
            tables = {
                "index": database.table("product_index").to_arrow_table().select(INDEX.names).cast(INDEX),
                "products": database.sql(sql("ingest/added_products")).to_arrow_table(),
                "kept": database.sql(sql("ingest/kept_reviews")).to_arrow_table(),
                "added": database.sql(sql("ingest/added_reviews")).to_arrow_table(),
                "remarks": database.table("remarks").to_arrow_table(),
            }
        files = {name: Bucketed.write(staging.job_folder, name, rows, "bucket") for name, rows in tables.items()}
        return _Outcome(judged=Judged(**files))


def _place(database: Database, buckets: int) -> None:
    """Gives each touched product its bucket, split and group of variants."""
    products = database.execute(sql("ingest/groups")).fetchall()
    placement = {
        "product_id": pa.array([product_id for product_id, _ in products], pa.string()),
        "bucket": pa.array([bucket_of(group_id or product_id, buckets) for product_id, group_id in products], "int32"),
        "split": pa.array([split_of(product_id) for product_id, _ in products], pa.string()),
        "group_id": pa.array([group_id for _, group_id in products], pa.string()),
    }
    database.from_arrow(pa.table(placement)).create("placement")


def _former_reviews(product_ids: pa.ChunkedArray, earlier: Earlier) -> pa.Table:
    tables = [FORMER.empty_table()]
    if catalogue := earlier.catalogue:
        index = catalogue.index
        own = index.filter(pc.and_(pc.is_in(index["product_id"], product_ids), pc.greater(index["reviews"], 0)))
        for bucket in pc.unique(own["bucket"]).to_pylist():
            rows = catalogue.rows_of(bucket, product_ids)
            reviews = catalogue.take(bucket, rows, FORMER.names[:-2])
            tables.append(pa.table([*reviews.columns, np.full(len(rows), bucket), rows], schema=FORMER))
    return pa.concat_tables(tables)


def _twin_contents(former: pa.Table, twins: np.ndarray, earlier: Earlier) -> pa.Table:
    """`twins` are rows of `former`, in rising order."""
    tables = [REVIEWS.empty_table().select(CONTENT)]
    buckets, rows = (former[name].to_numpy()[twins] for name in ("bucket", "row"))
    if earlier.catalogue:
        tables += [earlier.catalogue.take(bucket, rows[buckets == bucket], CONTENT) for bucket in np.unique(buckets)]
    return pa.concat_tables(tables).append_column("twin", [twins])
