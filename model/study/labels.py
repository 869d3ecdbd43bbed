"""What counts as helpful: a number for regression, and a class."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

Kind = Literal["ratio", "useful-share", "threshold", "log-votes"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SHARES = {"ratio": "up / (up + down)", "useful-share": "useful / (useful + funny + cool)"}


@dataclass(frozen=True)
class Labelling:
    kind: Kind
    least_votes: int = 3
    threshold: int | None = None
    helpful_above: float | None = None


class Labels(NamedTuple):
    values: np.ndarray  # NaN where the review has no label
    helpful: np.ndarray
    votes: np.ndarray  # those that the label rests on
    meaning: str


def labels_of(labelling: Labelling, up: np.ndarray, other: np.ndarray, is_train: np.ndarray) -> Labels:
    """Labels reviews from their votes. `other` holds down votes, or Yelp's funny and cool ones, or NaN if unknown."""
    if labelling.kind in SHARES:
        votes = up + other
        shares = np.where(votes >= labelling.least_votes, up / np.fmax(votes, 1), np.nan)
        cut = _even_cut(shares[is_train]) if labelling.helpful_above is None else labelling.helpful_above
        meaning = f"{SHARES[labelling.kind]}, for reviews with at least {labelling.least_votes} of these votes"
        return Labels(shares, shares > cut, votes, f"{meaning}; helpful means above {cut:.3g}")
    least = labelling.threshold or int(_even_cut(up[is_train])) + 1
    helpful = up >= least
    enough = "at least 1 vote" if least == 1 else f"at least {least} votes"
    if labelling.kind == "threshold":
        return Labels(helpful.astype(float), helpful, up, f"1 for a helpful review, else 0; helpful means {enough}")
    return Labels(np.log2(1 + up), helpful, up, f"log2(1 + votes); helpful means {enough}")


def _even_cut(values: np.ndarray) -> float:
    """Returns the value that splits the values as nearly in half as their ties allow."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not len(distinct):
        return 0
    return float(distinct[np.abs(np.cumsum(counts) - counts.sum() / 2).argmin()])
