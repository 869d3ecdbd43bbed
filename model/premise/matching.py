"""Equations 4 and 5: cosine matching scores, and the K highest in falling order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from model.device import sent
from model.networks.gathering import pick
from model.ragged import padded_index, starts_of

# Stands in for missing scores. No cosine is lower, so the features stay sorted.
FILL = -1.0


@dataclass(frozen=True)
class Rows:
    """One modality's matrices R for all documents: unit vectors, each with the document that it belongs to."""

    vectors: Tensor
    owners: np.ndarray
    documents: int

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.owners, minlength=self.documents)

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.owners, kind="stable")

    def of(self, documents: np.ndarray) -> tuple[Tensor, Tensor]:
        """Returns these documents' rows as [documents, most rows, size], and a mask of those that are not padding."""
        index, real = padded_index(starts_of(self.sizes)[documents], self.sizes[documents])
        return pick(self.vectors, self._order[index]), sent(real, self.vectors.device)


def match(left: tuple[Tensor, Tensor], right: tuple[Tensor, Tensor]) -> Tensor:
    """Returns [reviews, left rows x right rows] cosines, with FILL wherever either row is padding."""
    left_rows, left_real = left
    right_rows, right_real = right
    real = left_real[:, :, None] & right_real[:, None, :]
    return torch.where(real, left_rows @ right_rows.mT, FILL).flatten(1)


def top_k(pairs: list[Tensor], k: int) -> Tensor:
    """Returns each review's K highest scores over all the matched pairs, padded with FILL."""
    filler = pairs[0].new_full((len(pairs[0]), k), FILL)
    return torch.cat([*pairs, filler], dim=1).topk(k, dim=1).values
