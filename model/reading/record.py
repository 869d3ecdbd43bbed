"""What is known of each passage once it has been read. Scores, flags and topics are all made from this record."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import members_of, offsets_of, owners_of
from model.text.split import Spans

VECTOR_SIZE = 160
# A vector is stored in whole numbers of this size. Their products are exact, so no match depends on its batch.
STEP = 1 / 160
# A passage praises or complains from this side on.
LEAST_SIDE = 0.15


class Kind(IntEnum):
    FINDING = 0  # an observation on the product
    VERDICT = 1  # a judgement without a reason
    BACKGROUND = 2  # the reviewer's own story
    FILLER = 3  # fluent words that say nothing
    DELIVERY = 4
    ADVERT = 5
    DISCLOSURE = 6  # of a reward for the review
    HAZARD = 7  # fire, a shock, an injury, a foreign object or an illness
    SERVICE = 8  # a breakdown, a repair, a return or the maker's help, as it could be told of any goods
    UNRELATED = 9  # about no purchase at all
    UNREADABLE = 10  # in a language that the encoder does not know


OBSERVATIONS = [Kind.FINDING, Kind.HAZARD, Kind.SERVICE]
JUNK = [Kind.FILLER, Kind.DELIVERY, Kind.ADVERT, Kind.UNRELATED]

PASSAGE = pa.struct(
    {
        "start": pa.int32(),
        "size": pa.int16(),
        "vector": pa.binary(VECTOR_SIZE),
        "side": pa.float16(),
        "tells": pa.float16(),
        "chances": pa.binary(len(Kind)),  # a byte for each, in 255ths
        "is_encoded": pa.bool_(),
    }
)


class Passages(NamedTuple):
    """The passages of some texts, end to end."""

    owners: np.ndarray  # with `starts` and `sizes`, as in Spans
    starts: np.ndarray
    sizes: np.ndarray
    vectors: np.ndarray  # [passages, VECTOR_SIZE], in STEPs
    sides: np.ndarray  # above 0 for praise and below for a complaint, by about 0.5 if that is clear
    tells: np.ndarray  # how much it tells a shopper, from 0 to about 1
    chances: np.ndarray  # [passages, kinds]
    is_encoded: np.ndarray  # It was read by the encoder itself, and not from word vectors.

    @property
    def spans(self) -> Spans:
        return Spans(self.owners, self.starts, self.sizes)

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(column[rows] for column in self))

    @classmethod
    def joined(cls, pieces: Iterable[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*pieces, strict=True)))

    @property
    def observed(self) -> np.ndarray:
        """The chance that it tells something of the product or of how it came."""
        return self.chances[:, [*OBSERVATIONS, Kind.DELIVERY]].sum(1)

    def rows_of(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Finds the passages of these texts. Returns the place of each one's text among them, and its own row."""
        return members_of(self.owners, texts)

    def as_lists(self, texts: int) -> pa.ListArray:
        """Returns a list of PASSAGE for each text."""
        vectors, chances = _as_bytes(self.vectors), _as_bytes(np.rint(255 * self.chances).astype(np.uint8))
        sides, tells = self.sides.astype(np.float16), self.tells.astype(np.float16)
        columns = self.starts.astype(np.int32), self.sizes.astype(np.int16), vectors, sides, tells, chances
        passages = pa.StructArray.from_arrays([*columns, self.is_encoded], fields=list(PASSAGE))
        return pa.ListArray.from_arrays(offsets_of(self.owners, texts), passages)

    @classmethod
    def from_lists(cls, lists: pa.ListArray) -> Self:
        starts, sizes, vectors, sides, tells, chances, is_encoded = lists.flatten().flatten()
        return cls(
            owners_of(pc.list_value_length(lists).to_numpy()),
            starts.to_numpy(),
            sizes.to_numpy(),
            _as_rows(vectors).view(np.int8),
            sides.to_numpy().astype(np.float32),
            tells.to_numpy().astype(np.float32),
            _as_rows(chances) / np.float32(255),
            is_encoded.to_numpy(zero_copy_only=False),
        )


def _as_bytes(rows: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.binary(rows.shape[1]), len(rows), [None, pa.py_buffer(np.ascontiguousarray(rows))])


def _as_rows(column: pa.Array) -> np.ndarray:
    width = column.type.byte_width
    return np.frombuffer(column.buffers()[1] or b"", np.uint8, len(column) * width, column.offset * width).reshape(
        -1, width
    )


def lists_of(owners: np.ndarray, texts: int, columns: Iterable[np.ndarray], kind: pa.StructType) -> pa.ListArray:
    """Returns a list for each of the texts, of the rows that it owns. `columns` are the fields of `kind`."""
    arrays = [column.astype(field.type.to_pandas_dtype()) for column, field in zip(columns, kind, strict=True)]
    return pa.ListArray.from_arrays(offsets_of(owners, texts), pa.StructArray.from_arrays(arrays, fields=list(kind)))
