"""Checks and matches every review of some whole products. It reads shards, and loads no encoder."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.top_set import CRITICAL_BELOW
from model.examples import Matches
from model.junk.flags import Flag
from model.keys import fingerprint
from model.ragged import pair_numbers
from model.reading.record import Passages
from model.text.documents import documents_of
from model.zero.matching import Match, Texts, add_photos, unmatched
from model.zero.photo_match import PhotoMatch
from pipelines.catalogue.catalogue import product_numbers
from pipelines.matching.pictured import photo_matches
from pipelines.shards.store import Store
from pipelines.stages.embed import Reading, passages_in
from pipelines.stages.features import WITH_TEXT, Features

VERSION = 4


class Findings(NamedTuple):
    """Those of one bucket's reviews."""

    matches: Matches
    flags: dict[int, list[Flag]]  # of the rows that have any
    photos: dict[int, PhotoMatch]
    texts: Texts | None
    text_of_review: np.ndarray

    @property
    def passages(self) -> Passages:
        """Their owners are the reviews."""
        assert self.texts is not None
        owners, rows = self.texts.passages.rows_of(self.text_of_review)
        return self.texts.passages.take(rows)._replace(owners=owners)

    def in_full(self, rows: np.ndarray) -> Iterator[Match]:
        passages = self.texts.in_full(self.text_of_review[rows]) if self.texts else [[] for _ in rows]
        for row, own in zip(rows.tolist(), passages, strict=True):
            yield Match(own, self.photos.get(row))


@dataclass(frozen=True)
class Checker:
    features: Features  # with the screened texts, and the photos if they are read
    reading: Reading | None = None  # None without the sentence encoder
    photo_vectors: Store | None = None
    failed: tuple[str, ...] = ()  # the ids of the encoders that could not be loaded

    @property
    def id(self) -> str:
        """A hash of all that its findings depend on, apart from the catalogue."""
        photos = self.features.photos and self.features.photos.max_photos
        stores = [store and store.folder.name for store in (self.reading and self.reading.store, self.photo_vectors)]
        return fingerprint(VERSION, self.features.fingerprint, photos, stores, self.failed)

    def check(self, bucket: int, reviews: pa.Table) -> Findings:
        """The reviews have the columns WITH_TEXT and `rating`."""
        screened = self.features.screened_rows({bucket: reviews})
        flagged = np.flatnonzero(pc.list_value_length(screened["flags"]))
        cheap_flags = zip(flagged.tolist(), screened["flags"].take(flagged).to_pylist(), strict=True)
        flags = {row: [Flag(**flag) for flag in own] for row, own in cheap_flags}
        matches = unmatched(len(reviews))

        texts, text_of_review = None, np.zeros(0, int)
        if self.reading:
            texts, text_of_review = self._texts(self.reading, bucket, reviews, screened)
            matches = texts.matches_of(text_of_review)
            found = texts.flags()
            for row in np.flatnonzero(np.isin(text_of_review, list(found))).tolist():
                # Where the cheap checks have found junk, their evidence is the more exact.
                flags.setdefault(row, [found[text_of_review[row]]])
        photos = photo_matches(self.features, self.photo_vectors, bucket, reviews) if self.photo_vectors else {}
        add_photos(matches, photos)
        for row, match in photos.items():
            if match.flag:
                flags.setdefault(row, []).append(match.flag)
        return Findings(matches, flags, photos, texts, text_of_review)

    def _texts(self, reading: Reading, bucket: int, reviews: pa.Table, screened: pa.Table) -> tuple[Texts, np.ndarray]:
        """Also returns the row of each review's text."""
        products = self.features.catalogue.products_named(bucket, pc.unique(reviews["product_id"]), WITH_TEXT)
        table = pa.concat_tables([products.select(WITH_TEXT), reviews.select(WITH_TEXT)])
        numbers = np.append(np.arange(len(products)), product_numbers(reviews))
        key_order = pc.rank(reviews["text_key"], tiebreaker="dense").to_numpy().astype(np.int64)
        text_of = pair_numbers(numbers, np.append(np.zeros(len(products), np.int64), key_order))
        rows = np.unique(text_of, return_index=True)[1]
        text_of_review = text_of[len(products) :]

        def of_texts(values: np.ndarray) -> np.ndarray:
            return np.append(np.zeros(len(products), values.dtype), values)[rows]

        distinct = table.take(rows)
        texts = Texts(
            documents_of(distinct).cast(pa.large_string()),
            distinct["text_key"].combine_chunks(),
            numbers[rows],
            passages_in(reading.store, bucket, distinct["text_key"]),
            content_sizes=of_texts(pc.binary_length(screened["content"]).to_numpy()),
            is_flagged=of_texts(pc.list_value_length(screened["flags"]).to_numpy() > 0),
            is_critical=np.bincount(text_of_review, reviews["rating"].to_numpy() < CRITICAL_BELOW, len(rows)) > 0,
        )
        return texts, text_of_review
