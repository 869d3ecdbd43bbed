"""Distils the sentence encoder into a reader, on a bounded sample of a shop's own passages and on the examples."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from model.reading.doubt import fit_strangeness, quantiles_of
from model.reading.heads import Rated, examples, fit_heads
from model.reading.reader import Encode, Reader, token_cutter
from model.reading.record import OBSERVATIONS, VECTOR_SIZE, Kind
from model.reading.word_vectors import bags_of, fit_table, summed
from model.text.split import split

if TYPE_CHECKING:
    from model.encoders.sentence_encoder import SentenceEncoder

SAMPLE_PASSAGES = 8000
# Besides the sample, the encoder reads about 3,400 of 100,000 passages, and 17,000 of 10 million.
DOUBTFUL_FACTOR, DOUBTFUL_POWER = 60, 0.35
MOST_RATED = 60_000


def fit_reader(
    documents: pa.Array,
    stars: np.ndarray,
    reviews: int,
    encoder: "SentenceEncoder",
    encode: Encode,
    encode_alone: Callable[[np.ndarray], np.ndarray],
) -> tuple[Reader, float]:
    """The documents are a random draw from so many `reviews`. Also returns the share that the encoder is to read."""
    spans = split(documents)
    passages = spans.texts(documents)
    distinct = passages.unique()
    taught = examples()
    texts = [*taught.texts, *sample_of(distinct)]
    vectors = encode(texts).astype(np.float64)

    centre = vectors[: len(taught.texts)].mean(0)
    basis = _main_directions(vectors - centre)
    targets = ((vectors - centre) @ basis).astype(np.float32)
    of_examples, own = np.split(targets, [len(taught.texts)])
    definition = encoder.tokenizer_definition
    tokens_of = token_cutter(definition)
    bags, known = bags_of(tokens_of(pa.array(texts)))
    table = fit_table(bags, targets, known, encode_alone(known).astype(np.float32), encoder.input_embeddings)

    strangeness = fit_strangeness(own, of_examples[np.isin(taught.kinds, [*OBSERVATIONS, Kind.BACKGROUND])])
    tokens = tokens_of(passages)
    rated = Rated(summed(tokens[:MOST_RATED], table), stars[spans.owners[:MOST_RATED]])
    heads = fit_heads(of_examples, taught, own, rated)
    reader = Reader(np.frombuffer(definition.encode(), np.uint8), table, centre, basis, heads, strangeness, np.zeros(0))
    reader = replace(reader, quantiles=quantiles_of(reader.quickly(spans, tokens), strangeness))
    return reader, encoder_share(len(distinct) * reviews / max(1, len(documents)))


def texts_to_distil(documents: pa.Array) -> list[str]:
    """Returns what `fit_reader` will give to `encode`."""
    return [*examples().texts, *sample_of(split(documents).texts(documents).unique())]


def sample_of(distinct: pa.Array) -> list[str]:
    """Returns those of the distinct passages that the word vectors are fitted to."""
    return distinct.take(np.random.default_rng(0).permutation(len(distinct))[:SAMPLE_PASSAGES]).to_pylist()


def encoder_share(passages: float) -> float:
    """A shop whose passages are all in the sample has all of its new ones read by the encoder too."""
    return 1.0 if passages <= SAMPLE_PASSAGES else DOUBTFUL_FACTOR * passages**DOUBTFUL_POWER / passages


def _main_directions(vectors: np.ndarray) -> np.ndarray:
    """Returns [size, VECTOR_SIZE]. For a smaller encoder, the last ones are zero."""
    directions = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :VECTOR_SIZE]
    return np.pad(directions, [(0, 0), (0, VECTOR_SIZE - directions.shape[1])])
