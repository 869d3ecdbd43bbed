"""A ranker's signals for some reviews: a matrix whose columns have names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Signals:
    names: tuple[str, ...]
    values: np.ndarray  # [reviews, names]

    def __post_init__(self) -> None:
        if self.values.shape[1] != len(self.names):
            raise ValueError(f"{self.values.shape[1]} columns of signals were given {len(self.names)} names")

    @classmethod
    def concatenate(cls, pieces: Sequence[Self]) -> Self:
        """Joins the rows of signals that have the same names."""
        return cls(pieces[0].names, np.concatenate([piece.values for piece in pieces]))

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[:, self.names.index(name)]

    def columns(self, names: Sequence[str]) -> np.ndarray:
        """Returns the named signals as a matrix of [reviews, names]."""
        return self.values.take([self.names.index(name) for name in names], axis=1)

    def with_column(self, name: str, values: np.ndarray) -> Self:
        return type(self)((*self.names, name), np.column_stack([self.values, values]))

    def joined(self, other: Self) -> Self:
        """Returns these columns and then the other's, in the precision of these."""
        values = np.column_stack([self.values, other.values.astype(self.values.dtype)])
        return type(self)((*self.names, *other.names), values)

    def rows(self) -> list[dict[str, float]]:
        """Returns each review's signals by name."""
        return [dict(zip(self.names, row, strict=True)) for row in self.values.tolist()]
