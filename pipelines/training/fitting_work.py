"""Fits a reader or topics in three jobs, so that all workers share the most of it.

1. Plain work draws bounded samples, and names the texts whose vectors their fits will need.
2. The encoder reads those texts.
3. Each sample is fitted by itself. That is the encoder's work too, since a fit finds a few more texts as it goes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from safetensors.numpy import load, save
from threadpoolctl import threadpool_limits

from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost, Item
from pipelines.shards.folder import QUICK, Part, ShardFolder
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.questions import Lookup, ask, encoder_shares, standing_in, write_answers
from pipelines.stages.sentence_encoding import encoded, encoding_cost, sentence_encoder

REVIEWS_PER_SECOND = 200_000
# A fit takes about as long as the encoder needs for so many passages.
PASSAGES_OF_A_FIT = 600
ASKED = "asked"


class Drawn(NamedTuple):
    name: str | None
    reviews: pa.Table
    texts: Iterable[str]


@dataclass(frozen=True)
class Answers:
    """The encoder's vectors, as the second job left them."""

    source: EncoderSource
    job: ShardFolder
    shares: int

    @property
    def of_texts(self) -> Lookup:
        return _of_texts(self)

    @property
    def of_tokens(self) -> Lookup:
        return standing_in(self.job, self.files("tokens"), sentence_encoder(self.source).encode_alone)

    def files(self, kind: str) -> list[str]:
        return [f"{kind}-{share}" for share in range(self.shares)]

    def write(self, with_tokens: bool, share: int) -> list[Part]:
        texts, own = self.job.read(ASKED)["text"].to_pylist(), slice(share, None, self.shares)
        write_answers(self.job, self.files("texts")[share], pa.array(texts[own]), encoded(self.source, texts[own]))
        if with_tokens:
            encoder = sentence_encoder(self.source)
            tokens = encoder.tokens_in(texts)[own]
            write_answers(self.job, self.files("tokens")[share], pa.array(tokens), encoder.encode_alone(tokens))
        return []


Arrays = dict[str, np.ndarray]
Draw = Callable[[], Iterable[Drawn]]
Fit = Callable[[str | None, pa.Table, Answers], Arrays]
_Sample = tuple[str | None, Part]


def fitted(
    engine: Engine, stage: str, source: EncoderSource, reviews: int, draw: Draw, fit: Fit, with_tokens: bool = False
) -> dict[str | None, Arrays]:
    """Returns what `fit` makes of each sample, by its name. `draw` goes through so many `reviews`. Both must pickle.

    `with_tokens`, the encoder also reads each token of the texts alone.
    """
    with engine.job_folder() as job:
        items, unit, cost = [Item(job, reviews)], "reviews to draw a sample from", Cost(reviews / REVIEWS_PER_SECOND)
        ((samples, texts),) = engine.results(stage, partial(_draw, draw), items, unit, cost, tuple[list[_Sample], int])

        answers = Answers(source, job, len(encoder_shares(engine, [1] * texts)))
        items = [Item(share, len(range(share, texts, answers.shares))) for share in range(answers.shares)]
        engine.map(stage, partial(answers.write, with_tokens), items, "passages for the encoder", encoding_cost(texts))

        items, cost = [Item(one, one[1].rows) for one in samples], encoding_cost(PASSAGES_OF_A_FIT * len(samples))
        found = engine.results(stage, partial(_fit, fit, answers), items, "sampled reviews to fit", cost, bytes)
    return {name: load(content) for (name, _), content in zip(samples, found, strict=True)}


def _draw(draw: Draw, job: ShardFolder) -> tuple[list[_Sample], int]:
    samples, texts = [], set[str]()
    for number, drawn in enumerate(draw()):
        job.write(f"sample-{number}", drawn.reviews, QUICK)
        samples.append((drawn.name, Part(0, f"sample-{number}", len(drawn.reviews))))
        texts.update(drawn.texts)
    # They are dealt out in turn, so in this order each share is as much work.
    return samples, ask(job, ASKED, sorted(texts, key=lambda text: (len(text), text))).rows


def _fit(fit: Fit, answers: Answers, sample: _Sample) -> bytes:
    # The order of a sum depends on the number of threads, and a fit would then depend on its machine.
    import_module("sklearn.linear_model")  # Only the libraries that are loaded can be limited.
    with threadpool_limits(1, "blas"):
        arrays = fit(sample[0], answers.job.read(sample[1].name), answers)
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


@kept(1)
def _of_texts(answers: Answers) -> Lookup:
    return standing_in(answers.job, answers.files("texts"), partial(encoded, answers.source))
