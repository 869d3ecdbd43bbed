"""Passages go to the sentence encoder, and its vectors come back, through a job's folder."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from model.reading.reader import Encode
from pipelines.engine.engine import Engine
from pipelines.engine.shares import even_shares
from pipelines.engine.work import Item
from pipelines.shards.folder import QUICK, Part, ShardFolder
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.sentence_encoding import encoded, encoding_cost

# The encoder pays for whole batches, so it gets many passages at once.
PASSAGES_IN_AN_ITEM = 8192

# Files of passages, as `ask` returns them. They get one file of answers together.
Questions = list[Part]
# From texts, or from tokens that stand alone, to their vectors.
Lookup = Callable[[Any], np.ndarray]


def ask(job: ShardFolder, name: str, texts: Sequence[str]) -> Part:
    distinct = pa.array(texts, pa.string()).unique()
    job.write(name, pa.table({"text": distinct}), QUICK)
    return Part(0, name, len(distinct))


def encoder_shares(engine: Engine, sizes: list[int]) -> list[slice]:
    """Cuts lots of so many passages into the encoder's work items."""
    cost = encoding_cost(sum(sizes))
    # A further worker must have more to do than to load the encoder.
    workers = min(engine.workers_for(cost), math.ceil(cost.seconds / cost.seconds_to_load))
    return even_shares(sizes, PASSAGES_IN_AN_ITEM, workers)


def answer(engine: Engine, stage: str, source: EncoderSource, job: ShardFolder, asked: list[Questions]) -> None:
    """Has the encoder read the passages, wherever the engine sends such work."""
    sizes = [sum(part.rows for part in questions) for questions in asked]
    items = [Item(asked[share], sum(sizes[share])) for share in encoder_shares(engine, sizes)]
    engine.map(stage, partial(_answer, source, job), items, "passages for the encoder", encoding_cost(sum(sizes)))


def write_answers(job: ShardFolder, name: str, asked: pa.Array, vectors: np.ndarray) -> None:
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    job.write(name, pa.table({"text": asked, "vector": column}), QUICK)


def standing_in(job: ShardFolder, names: Iterable[str], otherwise: Lookup) -> Lookup:
    """Returns what looks vectors up in these files of answers. Those that they lack are made `otherwise`."""
    table = pa.concat_tables(map(job.read, names))
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    places = {text: place for place, text in enumerate(table["text"].to_pylist())}

    def encode(texts: Any) -> np.ndarray:
        rows = np.array([places.get(text, -1) for text in texts], int)
        found = vectors[rows].astype(np.float32)
        if len(unasked := np.flatnonzero(rows < 0)):
            found[unasked] = otherwise([texts[place] for place in unasked])
        return found

    return encode


def answers_to(questions: Questions, job: ShardFolder, source: EncoderSource) -> Encode:
    """Call it once `answer` has run. A doubt at the very bar may round the other way, and so need the encoder."""
    return standing_in(job, [_name_of_answers(questions)], partial(encoded, source))


def answered(engine: Engine, stage: str, source: EncoderSource, texts: Sequence[str]) -> np.ndarray:
    """Returns the encoder's vectors of a few texts."""
    with engine.job_folder() as job:
        questions = [ask(job, "asked", texts)]
        answer(engine, stage, source.staged(engine), job, [questions])
        return answers_to(questions, job, source)(texts)


def _answer(source: EncoderSource, job: ShardFolder, asked: list[Questions]) -> list[Part]:
    texts = [pa.concat_tables(job.read(part.name) for part in questions)["text"] for questions in asked]
    vectors = encoded(source, [text for own in texts for text in own.to_pylist()])
    pieces = np.split(vectors, np.cumsum([len(own) for own in texts])[:-1])
    for questions, own, piece in zip(asked, texts, pieces, strict=True):
        write_answers(job, _name_of_answers(questions), own, piece)
    return []


def _name_of_answers(questions: Questions) -> str:
    return f"answers-{questions[0].name}"
