"""A vector for each of the encoder's tokens, fitted so that a passage's sum of them comes near the encoder's vector."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

# The ridge penalties: of the map from what a token means alone, and of what the sample adds to each token.
PENALTY_OF_MAP = 1.0
PENALTY_OF_OWN = 0.3
SOLVER_STEPS = 30
TOKENS_AT_ONCE = 16_384


def bags_of(tokens: pa.ListArray) -> tuple[sparse.csr_array, np.ndarray]:
    """Returns [passages, distinct tokens], and those tokens. A row is summed alone and in its passage's order."""
    counts = pc.list_value_length(tokens).to_numpy()
    distinct = tokens.flatten().dictionary_encode()
    weights = np.repeat(counts.clip(1).astype(np.float32) ** -0.5, counts)
    cells = weights, distinct.indices.to_numpy(), np.append(0, np.cumsum(counts))
    return sparse.csr_array(cells, (len(tokens), len(distinct.dictionary))), distinct.dictionary.to_numpy()


def summed(tokens: pa.ListArray, table: np.ndarray) -> np.ndarray:
    bags, distinct = bags_of(tokens)
    return bags @ table[distinct].astype(np.float32)


def fit_table(
    bags: sparse.csr_array, targets: np.ndarray, known: np.ndarray, alone: np.ndarray, embeddings: np.ndarray
) -> np.ndarray:
    """Returns [vocabulary, size], in half precision.

    `bags` and `targets` are the sample's passages. Its columns are the tokens `known`, and `alone` is the encoder's
    vector for each of these alone. Every other token gets its vector from the encoder's input `embeddings`.
    """
    scale = np.linalg.norm(embeddings[known], axis=1).mean()
    inputs = np.column_stack([embeddings[known] / scale, np.ones(len(known), np.float32)])
    meanings = np.column_stack([alone - alone.mean(0), inputs])
    guesses = meanings @ _ridge(bags @ meanings, targets)

    by_embedding = _ridge(inputs, guesses)
    table = np.empty((len(embeddings), targets.shape[1]), np.float16)
    for start in range(0, len(table), TOKENS_AT_ONCE):
        some = slice(start, start + TOKENS_AT_ONCE)
        table[some] = embeddings[some] @ (by_embedding[:-1] / scale) + by_embedding[-1]
    table[known] = guesses + _sparse_ridge(bags, targets - bags @ guesses)
    return table


def _ridge(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    inputs = inputs.astype(np.float64)
    squares = inputs.T @ inputs + PENALTY_OF_MAP * np.eye(inputs.shape[1])
    return np.linalg.solve(squares, inputs.T @ targets).astype(np.float32)


def _sparse_ridge(bags: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Solves for all columns at once, by conjugate gradients. Each token is scaled by how common it is."""
    from scipy.sparse.linalg import LinearOperator, cg

    shape = bags.shape[1], targets.shape[1]
    by_token = bags.T.tocsr()
    scales = np.repeat(1 / (by_token.power(2).sum(1) + PENALTY_OF_OWN), shape[1])
    size = len(scales), len(scales)

    def times_squares(flat: np.ndarray) -> np.ndarray:
        return (by_token @ (bags @ flat.reshape(shape))).ravel() + PENALTY_OF_OWN * flat

    squares = LinearOperator(size, times_squares, dtype=np.float32)
    solution, _ = cg(squares, (by_token @ targets).ravel(), maxiter=SOLVER_STEPS, M=sparse.diags_array(scales))
    return solution.reshape(shape)
