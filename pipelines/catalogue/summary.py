"""The fifth step of ingest: joins the index and the remarks of all products, and writes them into the snapshot."""

import uuid
from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc
from pydantic import BaseModel

from model.errors import UserError
from pipelines.catalogue.bucketed import Bucketed, read_all
from pipelines.catalogue.catalogue import REJECTS_FILE, bucket_of
from pipelines.catalogue.contents import Ledgers
from pipelines.catalogue.last_ingest import INDEX
from pipelines.catalogue.ledgers import NO_PRODUCT, PRODUCT_LEDGER, rows_in
from pipelines.catalogue.staging import Staging
from pipelines.catalogue.verdicts import Judged
from pipelines.engine.engine import Engine
from pipelines.shards.folder import ShardFolder
from pipelines.workspace.queries import sql

ROWS_PER_SECOND = 300_000


class Summary(BaseModel):
    index_file: str
    remarks_file: str
    rejects: dict[str, int]
    warnings: list[str]
    totals: dict[str, Any]  # the row of sql/ingest/totals.sql
    buckets: list[int]  # of the catalogue, that held or hold a touched product


@dataclass(frozen=True)
class Summing:
    staging: Staging
    ledgers: Ledgers
    touched: Bucketed
    judged: list[Judged]
    snapshot: ShardFolder
    sources: list[str]  # as the user has named them

    def run(self, engine: Engine) -> Summary:
        earlier = self.staging.earlier
        rows = len(earlier.index) + earlier.rejected_rows
        rows += sum(item.index.rows + item.remarks.rows for item in self.judged)
        return self.staging.once(engine, self._summary, Summary, self.touched.rows, "products", rows / ROWS_PER_SECOND)

    def _summary(self) -> Summary:
        staging, folder = self.staging, self.staging.job_folder
        with staging.database() as database:
            database.register("touched", self.touched.read(folder, None))
            database.register("earlier_index", staging.earlier.index)
            database.register("earlier_remarks", staging.earlier.remarks)
            database.register("new_index", read_all(folder, [item.index for item in self.judged], None))
            database.register("new_remarks", read_all(folder, [item.remarks for item in self.judged], None))
            buckets = [bucket for (bucket,) in database.execute(sql("ingest/join")).fetchall()]
            index = database.table("product_index").to_arrow_table().cast(INDEX).combine_chunks()
            rejects = dict(database.execute(sql("ingest/counts")).fetchall())
            if not pc.sum(index["reviews"]).as_py():
                raise self._no_review(rejects)

            index_file, remarks_file = (f"{name}-{uuid.uuid4().hex}.parquet" for name in ("index", "remarks"))
            self.snapshot.write(index_file, index)
            self.snapshot.write(remarks_file, database.table("remarks").to_arrow_table())
            self.snapshot.write(REJECTS_FILE, database.sql(sql("ingest/rejects")).to_arrow_table())
            with_problems = [bucket_of(NO_PRODUCT, staging.buckets)]
            products = self.ledgers.products
            database.register("product_rows", rows_in(staging.shared, products, with_problems, PRODUCT_LEDGER))
            names = {"product_names": [ledger.mapping.path for ledger in products]}
            return Summary(
                index_file=index_file,
                remarks_file=remarks_file,
                rejects=rejects,
                warnings=[warning for (warning,) in database.execute(sql("ingest/warnings"), names).fetchall()],
                totals=database.sql(sql("ingest/totals")).to_arrow_table().to_pylist()[0],
                buckets=buckets,
            )

    def _no_review(self, rejects: dict[str, int]) -> UserError:
        why = ", ".join(f"{rows:,} rejected ({reason})" for reason, rows in rejects.items()) or "there are no rows"
        return UserError(f"No review to rank in {', '.join(self.sources)}: {why}. Check the files, --map and --where.")
