"""The points that a passage, an excerpt or a page makes, as bits: one for each of a product's commonest topics."""

import numpy as np

from model.display.settings import MAIN_TOPICS

MOST_TOPICS = 64
# The columns of an array of points: topics that are raised, judged by name, praised, and complained of.
RAISED, NAMED, PRAISED, BLAMED = range(4)
MAIN = np.uint64(2**MAIN_TOPICS - 1)


def no_points(rows: int) -> np.ndarray:
    return np.zeros((rows, 4), np.uint64)


def points_of(rows: np.ndarray, count: int, topics: np.ndarray, is_named: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Returns the points of `count` rows, from their mentions. Topics are numbered from the product's commonest."""
    bits = np.where(topics < MOST_TOPICS, np.uint64(1) << topics.astype(np.uint64), 0)
    points = no_points(count)
    np.bitwise_or.at(points, rows, bits[:, None] * np.column_stack([bits > 0, is_named, sides > 0, sides < 0]))
    return points


def new_topics(points: np.ndarray, said: np.ndarray) -> np.ndarray:
    """Returns the topics that are raised for the first time, or from a new side."""
    new = points & ~said
    return new[..., RAISED] | new[..., PRAISED] | new[..., BLAMED]


def count_of(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).astype(np.float32)
