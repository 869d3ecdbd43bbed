"""The planted encoder sums its tokens' vectors. Each is a linear map of its embedding, plus its own part."""

import numpy as np
import pyarrow as pa

from model.reading.word_vectors import bags_of, fit_table, summed

VOCABULARY, SEEN = 300, 200


def test_word_vectors_recover_a_linear_encoder_and_serve_tokens_that_the_sample_lacked():
    draw = np.random.default_rng(0)
    embeddings = draw.normal(size=(VOCABULARY, 12)).astype(np.float32)
    planted = embeddings @ draw.normal(size=(12, 8)) + draw.normal(size=(VOCABULARY, 8))

    def passages(tokens, count):
        drawn = [draw.choice(tokens, draw.integers(1, 12)) for _ in range(count)]
        return pa.array(drawn), np.array([planted[one].sum(0) / len(one) ** 0.5 for one in drawn], np.float32)

    sample, targets = passages(np.arange(SEEN), 2000)
    bags, known = bags_of(sample)
    table = fit_table(bags, targets, known, embeddings[known], embeddings)

    def unexplained(tokens):
        others, expected = passages(tokens, 300)
        return np.square(summed(others, table) - expected).sum() / np.square(expected).sum()

    assert unexplained(np.arange(SEEN)) < 0.001
    # The part of its own, about a thirteenth, cannot be known.
    assert unexplained(np.arange(SEEN, VOCABULARY)) < 0.15
    assert not summed(pa.array([[]], sample.type), table).any()
