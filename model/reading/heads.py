"""Tells a passage's side, its kind and how much it tells from its vector, as taught by examples.csv.

The examples are invented and model-labelled. A multilingual encoder gives a translation nearly the same vector, so they
serve all its languages.
"""

import csv
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from model.reading.record import JUNK, Kind

if TYPE_CHECKING:
    from sklearn.linear_model import Ridge

SIDES = {"praise": 1, "neither": 0, "complaint": -1}
# A longer passage tells more, and so does a clear verdict on either side.
USUAL_BYTES = 70
TELLS_PER_LOG_LENGTH = 0.15
TELLS_PER_SIDE = 0.25
TRUST_IN_JUNK = 0.3
# Not every passage of a review bears out its stars.
SIDE_BY_STARS = 0.7


class Examples(NamedTuple):
    texts: list[str]
    sides: np.ndarray
    tells: np.ndarray
    kinds: np.ndarray


class Rated(NamedTuple):
    """Passages of the shop's reviews."""

    vectors: np.ndarray
    stars: np.ndarray  # of each one's review, or NaN


def examples() -> Examples:
    rows = list(csv.DictReader((files(__package__) / "examples.csv").read_text(encoding="utf-8").splitlines()))
    labels = np.array([(SIDES[row["side"]], int(row["tells"]), Kind[row["kind"].upper()]) for row in rows])
    return Examples([row["text"] for row in rows], labels[:, 0], labels[:, 1] / 10, labels[:, 2])


def fit_heads(vectors: np.ndarray, taught: Examples, sample: np.ndarray, rated: Rated) -> np.ndarray:
    """Returns [size + 1, 2 + kinds]: the weights for the side, for telling and for each kind, and then their offsets.

    The examples do not know a shop's jargon, and a game's "loot" is like an advert to them. So the kinds are taught
    again with the shop's own `sample`, in which a passage is taken for junk only if that is clear.
    """
    from sklearn.linear_model import LogisticRegression, Ridge

    kinds = LogisticRegression(C=10, max_iter=500).fit(vectors, taught.kinds)
    if len(sample):
        chances = kinds.predict_proba(sample)
        chances[:, JUNK] *= TRUST_IN_JUNK
        weights = np.append(np.ones(len(vectors)), np.full(len(sample), min(1, len(vectors) / len(sample))))
        kinds.fit(np.vstack([vectors, sample]), np.append(taught.kinds, chances.argmax(1)), weights)
    heads = _fit_sides(vectors, taught, rated), Ridge(alpha=1).fit(vectors, taught.tells), kinds
    return np.vstack([np.column_stack([np.atleast_2d(head.coef_), head.intercept_]) for head in heads]).T


def _fit_sides(vectors: np.ndarray, taught: Examples, rated: Rated) -> "Ridge":
    """Stars teach what counts as a complaint in this shop, such as "too sweet". They never overrule a passage's words.

    Most reviews praise, so the critics get as much weight as the rest, and together they get that of the examples.
    """
    from sklearn.linear_model import Ridge

    sides = np.select([rated.stars <= 2, rated.stars == 5], [-1, 1])
    rows = np.flatnonzero(sides)
    counts = np.bincount(sides[rows] > 0, minlength=2)
    weights = (min(len(vectors) / 2, counts.min()) / counts.clip(1))[(sides[rows] > 0).astype(int)]
    targets = np.append(taught.sides, SIDE_BY_STARS * sides[rows])
    return Ridge(alpha=3).fit(
        np.vstack([vectors, rated.vectors[rows]]), targets, np.append(np.ones(len(vectors)), weights)
    )


def judged(vectors: np.ndarray, sizes: np.ndarray, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each passage's side, how much it tells, and its chance of each kind."""
    outputs = vectors @ heads[:-1] + heads[-1]
    sides = outputs[:, 0]
    tells = outputs[:, 1] + TELLS_PER_LOG_LENGTH * np.log(sizes / USUAL_BYTES) + TELLS_PER_SIDE * np.abs(sides)
    odds = np.exp(outputs[:, 2:])
    return sides, tells.clip(0), odds / odds.sum(1, keepdims=True)
