"""Passages go to the sentence encoder, and its vectors come back, through a job's folder."""

import math
from collections.abc import Sequence
from functools import partial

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


def ask(job: ShardFolder, name: str, texts: Sequence[str]) -> Part:
    distinct = pa.array(texts, pa.string()).unique()
    job.write(name, pa.table({"text": distinct}), QUICK)
    return Part(0, name, len(distinct))


def answer(engine: Engine, stage: str, source: EncoderSource, job: ShardFolder, asked: list[Questions]) -> None:
    """Has the encoder read the passages, wherever the engine sends such work."""
    sizes = [sum(part.rows for part in questions) for questions in asked]
    cost = encoding_cost(sum(sizes))
    # A further worker must have more to do than to load the encoder.
    workers = min(engine.workers_for(cost), math.ceil(cost.seconds / cost.seconds_to_load))
    items = [Item(asked[share], sum(sizes[share])) for share in even_shares(sizes, PASSAGES_IN_AN_ITEM, workers)]
    engine.map(stage, partial(_answer, source, job), items, "passages for the encoder", cost)


def answers_to(questions: Questions, job: ShardFolder, source: EncoderSource) -> Encode:
    """Returns what stands in for the encoder, once `answer` has run."""
    table = job.read(_name_of_answers(questions))
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1).astype(np.float32)
    places = {text: place for place, text in enumerate(table["text"].to_pylist())}

    def encode(texts: Sequence[str]) -> np.ndarray:
        if all(text in places for text in texts):
            return vectors[[places[text] for text in texts]]
        return encoded(source, texts)  # A doubt at the very bar may round the other way in another batch.

    return encode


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
        column = pa.FixedSizeListArray.from_arrays(piece.ravel(), piece.shape[1])
        job.write(_name_of_answers(questions), pa.table({"text": own, "vector": column}), QUICK)
    return []


def _name_of_answers(questions: Questions) -> str:
    return f"answers-{questions[0].name}"
