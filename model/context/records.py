"""Reviewers' records: how their earlier reviews of other products fared, beside those posted at about the same time."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from safetensors.numpy import load, save

from model.keys import KEY, halves_of, key_of, keys_of
from model.ragged import starts_of

# Within a model's folder. It lies apart from the files that make up the model's id, since cleaning erases from it.
RECORDS = Path("reviewers/records.bin")
NOBODY = 0
# A review's votes are compared with those of so many before it, and so many after.
NEIGHBOURS = 10
# A record starts with so many reviews that fared as usual.
PRIOR_REVIEWS = 1
# Marks are whole numbers, so that a record comes out the same whichever others are stored with it.
STEP = 1e-3
LAST_SECOND = 2**32 - 1


def relative_votes(log_votes: np.ndarray, seconds: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Returns each review's log votes, less the mean of its neighbours'. Reviews of one time are all neighbours."""
    stamps = products.astype(np.int64) << 32 | seconds
    order = np.argsort(stamps, kind="stable")
    sizes = np.bincount(products)
    starts = starts_of(sizes)[products]
    firsts = np.maximum(np.searchsorted(stamps[order], stamps) - NEIGHBOURS, starts)
    ends = np.minimum(np.searchsorted(stamps[order], stamps, "right") + NEIGHBOURS, starts + sizes[products])
    sums = np.append(0, np.cumsum(log_votes[order]))
    others = ends - firsts - 1
    return np.where(others > 0, log_votes - (sums[ends] - sums[firsts] - log_votes) / others.clip(1), 0)


def reviewers_of(reviews: pa.Table) -> np.ndarray:
    return reviews["reviewer"].fill_null(NOBODY).to_numpy()


class Authorship(NamedTuple):
    """Who reviewed what, and when."""

    reviewers: np.ndarray
    products: np.ndarray  # hashes, which variants share
    seconds: np.ndarray  # 0 without a date

    @classmethod
    def of(cls, reviews: pa.Table) -> Self:
        names = pc.coalesce(reviews["group_id"], reviews["product_id"]).combine_chunks().dictionary_encode()
        products = halves_of(keys_of(names.dictionary.cast(pa.binary())))[names.indices.to_numpy(), 0]
        microseconds = reviews["posted_at"].cast(pa.int64())
        seconds = (microseconds.fill_null(0).to_numpy() // 10**6).clip(1, LAST_SECOND)
        return cls(reviewers_of(reviews), products, seconds * microseconds.is_valid().to_numpy())


@dataclass(frozen=True)
class Records:
    """A row for each review that the records are made of."""

    reviewers: np.ndarray
    products: np.ndarray
    seconds: np.ndarray
    marks: np.ndarray  # its relative votes, in STEPs

    @classmethod
    def of(cls, authorship: Authorship, relative_votes: np.ndarray) -> Self:
        reviewers, products, seconds = authorship
        marks = np.rint(relative_votes / STEP).astype(np.int16)
        order = np.lexsort((marks, seconds, products, reviewers))
        return cls(reviewers, products, seconds.astype(np.uint32), marks).take(
            order[((reviewers != NOBODY) & (seconds > 0))[order]]
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        content = path.read_bytes()
        arrays, checksum = content[: -KEY.byte_width], content[-KEY.byte_width :]
        if key_of(arrays) != checksum:
            raise ValueError(f"{path.name} differs from its checksum")
        return cls(**load(arrays))

    def as_bytes(self) -> bytes:
        """They carry their own checksum, because a reviewer can be erased from a stored model."""
        arrays = save({field.name: getattr(self, field.name) for field in fields(self)})
        return arrays + key_of(arrays)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def before(self, authorship: Authorship) -> tuple[np.ndarray, np.ndarray]:
        """Returns each review's record, and how many reviews it is made of. Without a date, none is earlier."""
        reviewers, products, seconds = authorship
        of_all, of_product = self._sums
        counts, marks = of_all.before(reviewers, seconds) - of_product.before(reviewers ^ products, seconds)
        return STEP * marks / (counts + PRIOR_REVIEWS), counts

    @cached_property
    def _sums(self) -> list["_RunningSums"]:
        return [
            _RunningSums(keys, self.seconds, self.marks) for keys in (self.reviewers, self.reviewers ^ self.products)
        ]


class _RunningSums:
    def __init__(self, keys: np.ndarray, seconds: np.ndarray, marks: np.ndarray) -> None:
        self._keys, places = np.unique(keys, return_inverse=True)
        stamps = places << 32 | seconds
        order = np.argsort(stamps)
        self._stamps = stamps[order]
        self._sums = np.append(0, np.cumsum(marks[order], dtype=np.int64))

    def before(self, keys: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Returns [2, keys]: how many marks each key has from before that second, and their sum."""
        places = np.searchsorted(self._keys, keys)
        is_known = np.searchsorted(self._keys, keys, "right") > places
        firsts, ends = np.searchsorted(self._stamps, [places << 32, places << 32 | seconds * is_known])
        return np.array([ends - firsts, self._sums[ends] - self._sums[firsts]])
