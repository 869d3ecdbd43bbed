"""The words and pairs of words that weigh most in a ranker's tf-idf score."""

import numpy as np
import pyarrow as pa

from model.signals.grams import WORDS, TfIdf, placed_grams

SHOWN = 4


def weighty_words(tf_idf: TfIdf, weights: np.ndarray, texts: pa.ChunkedArray, signs: np.ndarray) -> list[list[str]]:
    """For each text, those that push furthest in the direction of its sign."""
    grams, found = placed_grams(texts), []
    weighed, tokens = tf_idf.weigh(grams.counted()), grams.tokens.dictionary.to_pylist()
    token_of, bounds = grams.tokens.indices.to_numpy(), np.searchsorted(grams.rows, np.arange(len(texts) + 1))
    for row, sign in enumerate(signs):
        held, (start, end) = slice(*weighed.indptr[row : row + 2]), bounds[row : row + 2]
        pushes = sign * weighed.data[held] * weights[weighed.indices[held]]
        best, phrases = np.argsort(-pushes, kind="stable"), list[str]()
        for column in tf_idf.columns[weighed.indices[held][best[pushes[best] > 0]]]:
            size, columns = (1, grams.words) if column < WORDS else (2, grams.pairs)
            place = start + np.argmax(columns[start:end] == column)
            words = [tokens[token] for token in token_of[place : place + size]]
            phrases += [" ".join(words)] if all(word[0].isalnum() for word in words) else []
            if len(phrases) == SHOWN:
                break
        found.append(phrases)
    return found
