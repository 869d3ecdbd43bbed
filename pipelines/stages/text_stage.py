"""The base of stages that store one row for each distinct text."""

from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from model.keys import KEY
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.work import Item
from pipelines.shards.row_slice import row_slices
from pipelines.shards.store import Store, unstored
from pipelines.stages.stage import Stage, Task, Work


@dataclass(frozen=True)
class TextStage(Stage[Work]):
    """`transform` gets the columns text_key, title and text, and returns the text_key as `key`."""

    catalogue: Catalogue

    unit: ClassVar[str] = "texts"
    reads_products: ClassVar[bool] = True  # their titles and descriptions, as well as the reviews

    def missing(self, store: Store) -> Work:
        items = []
        for bucket in self.catalogue.buckets:
            parts = self.catalogue.parts(bucket) if self.reads_products else self.catalogue.review_parts(bucket)
            keys = pa.concat_tables(self.catalogue.read(part, ["text_key"]) for part in parts)["text_key"]
            rows, _ = unstored(keys.combine_chunks(), store.keys(bucket, KEY))
            items += [Item(Task(bucket, chosen), chosen.rows) for chosen in row_slices(parts, rows)]
        return Work(items=items, covers=self.catalogue.id)

    def read(self, task: Task) -> pa.Table:
        return task.what.read(self.catalogue.folder, ["text_key", "title", "text"])

    def live_keys(self, bucket: int) -> pa.Array:
        """Returns the keys of the texts that the catalogue has in this bucket."""
        if bucket not in self.catalogue.buckets:
            return pa.array([], KEY)
        return self.catalogue.documents(bucket, ["text_key"])["text_key"].combine_chunks()
