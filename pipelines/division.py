"""Which products a model learns from, is chosen on and is judged on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, key_of
from model.labels import split_of
from pipelines.catalogue import Catalogue

# As in ingest: shorter texts are equal by chance.
LEAST_REPEATED_LENGTH = 64


@dataclass(frozen=True)
class Division:
    """The catalogue's own split, or one fold of a cross-validation, of all its products or a share of them."""

    catalogue: Catalogue
    fold: int = 0
    folds: int | None = None
    share: float = 1

    def reviews(self, bucket: int, split: str, columns: list[str]) -> pa.Table:
        """The reviews of the split's products. A dev or test review whose text training saw has a null `split`."""
        reviews = self._placed(bucket, columns)
        if self.folds is not None and split != "train":
            seen = pc.is_in(reviews["text_key"], self._training_texts)
            splits = pc.if_else(seen, None, reviews["split"])
            reviews = reviews.set_column(reviews.column_names.index("split"), "split", splits)
        ids = pc.unique(reviews["product_id"].filter(pc.equal(reviews["split"], split)))
        return reviews.filter(pc.is_in(reviews["product_id"], ids))

    def _placed(self, bucket: int, columns: list[str]) -> pa.Table:
        reviews = self.catalogue.reviews(bucket, list(dict.fromkeys([*columns, "product_id", "text_key", "split"])))
        products = reviews["product_id"].combine_chunks().dictionary_encode()
        ids = products.dictionary.to_pylist()
        if self.folds is not None:
            splits = pa.array([split_of(product, self.fold, self.folds) for product in ids]).take(products.indices)
            reviews = reviews.set_column(reviews.column_names.index("split"), "split", splits)
        if self.share < 1:
            draws = np.array([int.from_bytes(key_of(b"sample", product.encode())[:4]) for product in ids])
            reviews = reviews.filter((draws < self.share * 2**32)[products.indices.to_numpy()])
        return reviews

    @cached_property
    def _training_texts(self) -> pa.Array:
        is_seen = (pc.field("split") == "train") & (pc.field("length") >= LEAST_REPEATED_LENGTH)
        tables = [self._placed(bucket, ["length"]).filter(is_seen) for bucket in self.catalogue.buckets]
        return pc.unique(pa.concat_tables(tables)["text_key"]).cast(KEY)
