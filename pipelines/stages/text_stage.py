"""The base of stages that store one row for each distinct text."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from model.keys import KEY
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.work import Item
from pipelines.shards.row_slice import pieces_of, row_slices
from pipelines.shards.store import Store, unstored
from pipelines.stages.stage import Stage, Task, Work
from pipelines.stages.unseen import unseen_reviews


@dataclass(frozen=True)
class TextStage(Stage[Work]):
    """`transform` gets the columns text_key, title and text, and returns the text_key as `key`."""

    catalogue: Catalogue

    unit: ClassVar[str] = "texts"
    reads_products: ClassVar[bool] = True  # their titles and descriptions, as well as the reviews

    def missing(self, store: Store) -> Work:
        catalogue = self.catalogue
        items = []
        inputs: list[str] = []
        done = set(store.inputs)
        for bucket, names, rows in unseen_reviews(catalogue, store, Catalogue.ids_of_parts):
            described = [part for part in catalogue.parts(bucket) if self.reads_products and part not in names]
            inputs += [*(part.name for part in described), *names.values()]
            unread = [part for part in described if part.name not in done]
            parts, products = [*unread, *names], sum(part.rows for part in unread)
            rows = np.concatenate([np.arange(products), products + rows])
            if len(rows):
                keys = catalogue.read_pieces(pieces_of(parts, rows), ["text_key"])["text_key"]
                new, _ = unstored(keys.combine_chunks(), store.keys(bucket, KEY))
                items += [Item(Task(bucket, chosen), chosen.rows) for chosen in row_slices(parts, rows[new])]
        return Work(items=items, covers=catalogue.id, inputs=inputs)

    def read(self, task: Task) -> pa.Table:
        return self.catalogue.read_pieces(task.what.pieces, ["text_key", "title", "text"])

    def live_keys(self, bucket: int) -> pa.Array:
        """Returns the keys of the texts that the catalogue has in this bucket."""
        if bucket not in self.catalogue.buckets:
            return pa.array([], KEY)
        return self.catalogue.documents(bucket, ["text_key"])["text_key"].combine_chunks()
