"""Joins the stages' shards into what a ranker sees."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.examples import Documents, Examples, build_examples
from model.junk.contents import with_contents
from model.keys import KEY, fingerprint, keys_of
from model.ragged import offsets_of, owners_of
from model.text.documents import documents_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.caches import kept
from pipelines.shards.folder import ShardFolder
from pipelines.shards.store import Store
from pipelines.stages.usable_photos import Photos

COLUMNS = ["product_id", "text_key", "length", "photos"]
WITH_TEXT = [*COLUMNS, "title", "text"]


@dataclass(frozen=True)
class Features:
    """A catalogue with those of its derived stores that a ranker needs. Tables passed in have COLUMNS."""

    catalogue: Catalogue
    tokens: Store | None = None
    words: Store | None = None
    photos: Photos | None = None
    screened: Store | None = None

    @property
    def fingerprint(self) -> str:
        stores = [self.tokens, self.words, self.photos and self.photos.regions]
        if self.screened:
            stores.append(self.screened)
        return fingerprint([store and store.folder.name for store in stores])

    def photo_keys(self, documents: pa.Table) -> pa.ListArray:
        """Returns the keys of each document's usable photos."""
        if self.photos is None:
            return _empty_lists(len(documents), pa.list_(KEY))
        usable = _usable(self.catalogue.folder, self.photos.usable)
        addresses = pc.list_slice(documents["photos"].combine_chunks(), 0, self.photos.max_photos)
        rows = pc.index_in(addresses.flatten(), usable["address"])
        owners = owners_of(pc.list_value_length(addresses).to_numpy())[rows.is_valid().to_numpy(False)]
        keys = usable["key"].take(rows.drop_null()).combine_chunks()
        return pa.ListArray.from_arrays(offsets_of(owners, len(documents)), keys)

    def score_keys(self, bucket: int, reviews: pa.Table) -> pa.Array:
        """Returns the key of each review's signals: a hash of its text and photos, and of its product's."""
        products, product_of = self._products_of(bucket, reviews, COLUMNS)
        return keys_of(self._content_keys(reviews), self._content_keys(products).take(product_of))

    def examples(self, reviews_by_bucket: dict[int, pa.Table]) -> Examples:
        """Builds a ranker's input from reviews that have the columns WITH_TEXT. The reviews keep their order."""
        products: dict[int, pa.Table] = {}
        product_of = []
        for bucket, reviews in reviews_by_bucket.items():
            earlier = sum(map(len, products.values()))
            products[bucket], rows = self._products_of(bucket, reviews, WITH_TEXT)
            product_of.append(rows + earlier)
        pieces = [*products.items(), *reviews_by_bucket.items()]
        documents = pa.concat_tables(table.select(WITH_TEXT) for _, table in pieces)
        described = Documents(
            texts=documents_of(documents),
            lengths=documents["length"],
            text_keys=documents["text_key"].to_pylist(),
            sentences=self._sentences(pieces),
            photo_keys=self.photo_keys(documents),
        )
        vectors_of = self._vectors if self.words else None
        examples = build_examples(described, np.concatenate(product_of), vectors_of, self._regions)
        return with_contents(examples, self.screened_rows(reviews_by_bucket)) if self.screened else examples

    def screened_rows(self, reviews_by_bucket: dict[int, pa.Table]) -> pa.Table:
        """Returns what the cheap checks made of each review."""
        assert self.screened is not None
        keys = {bucket: reviews["text_key"].combine_chunks() for bucket, reviews in reviews_by_bucket.items()}
        return pa.concat_tables(self.screened.lookup(bucket, keys[bucket]) for bucket in keys)

    def _content_keys(self, documents: pa.Table) -> pa.Array:
        photos = pc.binary_join(self.photo_keys(documents).cast(pa.list_(pa.binary())), b"")
        return pc.binary_join_element_wise(documents["text_key"].combine_chunks().cast(pa.binary()), photos, b"")

    def _products_of(self, bucket: int, reviews: pa.Table, columns: list[str]) -> tuple[pa.Table, np.ndarray]:
        ids = reviews["product_id"].combine_chunks().dictionary_encode()
        return self.catalogue.products_named(bucket, ids.dictionary, columns), ids.indices.to_numpy()

    def _sentences(self, pieces: list[tuple[int, pa.Table]]) -> pa.ListArray:
        if self.tokens is None:
            return _empty_lists(sum(len(table) for _, table in pieces), pa.list_(pa.list_(pa.string())))
        found = [self.tokens.lookup(bucket, table["text_key"].combine_chunks()) for bucket, table in pieces]
        return pa.concat_tables(found)["sentences"].combine_chunks()

    def _vectors(self, words: pa.Array) -> np.ndarray:
        assert self.words is not None
        vectors = self.words.lookup(0, words, read=_words_in)["vector"].combine_chunks()
        return vectors.flatten().to_numpy().reshape(len(vectors), -1)

    def _regions(self, keys: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        assert self.photos is not None
        if self.photos.regions is None:
            return np.zeros(len(keys), np.int32), np.zeros((0, 0), np.float16)
        stored = self.photos.regions.lookup(0, keys)
        sizes = pc.list_value_length(stored["classes"]).to_numpy()
        return sizes, pc.list_flatten(stored["features"]).to_numpy().reshape(sizes.sum(), -1)


def _empty_lists(count: int, kind: pa.ListType) -> pa.Array:
    return pa.ListArray.from_arrays(np.zeros(count + 1, np.int32), pa.array([], kind.value_type))


# Cached, because every work item needs some words of almost every part.
_word_part = kept(24)(ShardFolder.read)


def _words_in(folder: ShardFolder, name: str, columns: list[str] | None, rows: np.ndarray) -> pa.Table:
    return _word_part(folder, name).take(rows)


@kept(1)
def _usable(folder: ShardFolder, name: str) -> pa.Table:
    return folder.read(name)
