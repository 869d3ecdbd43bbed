"""What is stored of a text: a mention for each topic of a clause, and for a complaint or cut clause with none."""

import numpy as np
import pyarrow as pa

from model.reading.record import LEAST_SIDE, lists_of
from model.topics.clauses import Clauses
from model.topics.topic_model import NO_TOPIC, Raised, TopicModel

# A faint side is more often right if the encoder itself has read it.
LEAST_ENCODED_SIDE = 0.08
MENTION = pa.struct(
    {
        "start": pa.int32(),
        "size": pa.int16(),
        "passage": pa.int16(),  # its place among the text's
        "tells": pa.float16(),
        "topic": pa.int16(),
        "term": pa.int16(),
        "fit": pa.float16(),  # the cosine with the topic's centre
        "pointing": pa.int8(),  # see `Words.pointing`
        "side": pa.float16(),  # 0 if it is faint
    }
)


def mentions_in(clauses: Clauses, passage_owners: np.ndarray, texts: int, model: TopicModel) -> pa.ListArray:
    """Returns a list of MENTION for each of the texts."""
    raised = model.raised_by(clauses.read, clauses.texts)
    is_cut = np.bincount(clauses.sources)[clauses.sources] > 1
    is_raised = np.bincount(raised.clauses, minlength=len(is_cut)) > 0
    rest = np.flatnonzero((is_cut | (clauses.read.sides <= -LEAST_SIDE)) & ~is_raised)
    rows, *found, sides = raised.joined_with(
        Raised.unnamed(clauses.read, rest, np.full(len(rest), NO_TOPIC), 0.0 * rest)
    )
    read = clauses.read.take(rows)
    sides = sides * (np.abs(sides) >= np.where(read.is_encoded, LEAST_ENCODED_SIDE, LEAST_SIDE))
    passages = clauses.sources[rows] - np.searchsorted(passage_owners, read.owners)
    columns = read.starts, read.sizes, passages, read.tells, *found, sides
    return lists_of(read.owners, texts, columns, MENTION)
