"""Reads one review or draft and matches it with its published product, as a night does. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.examples import Matches
from model.explanation.parts import Told
from model.explanation.raised import raised_by
from model.explanation.scorer import Document
from model.junk.flags import Flag
from model.junk.screening import screen
from model.junk.statistics import Statistics
from model.keys import KEY
from model.progress import log
from model.reading.reader import Reader
from model.reading.record import Passages
from model.text.stop_words import is_content_word
from model.text.words import words_as_written
from model.zero.matching import (
    Match,
    PassageMatch,
    Pictured,
    Texts,
    add_photos,
    chosen_among,
    match_pictured,
    unmatched,
)
from model.zero.photo_match import PhotoMatch
from model.zero.text_match import SAMPLED_TEXTS
from pipelines.matching.pictured import stored_vectors
from pipelines.shards.store import Store
from pipelines.stages.embed import Reading
from pipelines.stages.sentence_encoding import encoded


class Checked(NamedTuple):
    matches: Matches
    match: Match
    flags: list[Flag]
    told: Told | None = None

    @classmethod
    def unmatched(cls) -> "Checked":
        return cls(unmatched(1), Match(), [])


@dataclass(frozen=True)
class ProductMatcher:
    statistics: Statistics
    reading: Reading | None
    photo_vectors: Store | None
    bucket: int
    product: Document
    reviews: Sequence[Document]

    def checked(self, document: Document, is_critical: bool) -> Checked:
        matches = unmatched(1)
        flags = screen(document.whole, self.statistics).flags
        passages: list[PassageMatch] = []
        told = None
        if self.reading:
            texts, row = self._texts(self.reading, document, is_critical)
            matches = texts.matches_of(np.array([row]))
            flags = flags or [flag for text, flag in texts.flags().items() if text == row]
            (passages,) = texts.in_full(np.array([row]))
            own = texts.rows_of(row)
            told = Told(texts.telling.take(own), texts.passages.starts[own], texts.content_sizes[row])
        if photos := self._photo_matches.get(_pictured(document)):
            add_photos(matches, {0: photos})
        return Checked(matches, Match(passages, photos), flags, told)

    def topics_raised(self, document: Document, quotes: pa.Table) -> set[str]:
        """`quotes` has the columns label and quote."""
        if self.reading is None:
            return set()
        # A sentence on several things is near none of them, so its words are tried alone too.
        said = "\n".join([*filter(is_content_word, words_as_written(document.whole[:1000])), document.whole])
        texts = pa.concat_arrays([pa.array([said]), quotes["quote"].combine_chunks().cast(pa.string())])
        read = self._reader.read(texts, 0, partial(encoded, self.reading.encoder))
        is_quote = read.owners > 0
        labels = quotes["label"].to_numpy()[read.owners[is_quote] - 1]
        return raised_by(read.vectors[~is_quote], read.vectors[is_quote], labels)

    def _texts(self, reading: Reading, document: Document, is_critical: bool) -> tuple[Texts, int]:
        """Returns the texts that the product's sample is drawn from, with this one, and its row."""
        by_key = {review.text_key: review for review in self.reviews}
        sampled = {key: by_key[key] for key in sorted(by_key)[:SAMPLED_TEXTS]}
        reviews = sampled | {document.text_key: document}
        documents = [self.product, *reviews.values()]
        screened = [screen(one.whole, self.statistics) for one in documents]
        is_left_out = np.arange(len(documents)) > len(sampled)
        texts = Texts(
            pa.array([one.whole for one in documents]),
            pa.array([one.text_key for one in documents], KEY),
            np.zeros(len(documents), int),
            self._passages(reading, documents),
            content_sizes=np.array([len(one.content.encode()) for one in screened]),
            is_flagged=is_left_out | [bool(one.flags) for one in screened],
            is_critical=np.full(len(documents), is_critical),
        )
        return texts, 1 + list(reviews).index(document.text_key)

    def _passages(self, reading: Reading, documents: list[Document]) -> Passages:
        keys = pa.array([one.text_key for one in documents], KEY)
        keys = keys.filter(pc.is_in(keys, reading.store.keys(self.bucket, KEY)))
        lists: dict[bytes, pa.Array] = {}
        if len(keys):
            stored = reading.store.lookup(self.bucket, keys)["passages"].combine_chunks()
            lists |= {key: stored[row : row + 1] for row, key in enumerate(keys.to_pylist())}
        if new := [one for one in documents if one.text_key not in lists]:
            texts, encode = pa.array([one.whole for one in new]), partial(encoded, reading.encoder)
            try:
                passages = self._reader.read(texts, reading.share, encode)
            except UserError as error:
                log.warning("%s", error)
                passages = self._reader.read(texts, 0, encode)
            read = passages.as_lists(len(new))
            lists |= {one.text_key: read[row : row + 1] for row, one in enumerate(new)}
        return Passages.from_lists(pa.concat_arrays([lists[one.text_key] for one in documents]))

    @cached_property
    def _reader(self) -> Reader:
        assert self.reading is not None
        return self.reading.reader.load()

    @cached_property
    def _photo_matches(self) -> dict[Pictured, PhotoMatch]:
        if self.photo_vectors is None:
            return {}
        chosen = chosen_among([_pictured(review) for review in self.reviews if review.photos])
        of_product = _pictured(self.product).photos
        vectors = stored_vectors(self.photo_vectors, {*of_product, *(key for one in chosen for key in one.photos)})
        return match_pictured(chosen, of_product, vectors)


def _pictured(document: Document) -> Pictured:
    return Pictured(len(document.whole), tuple(photo.key for photo in document.photos))
