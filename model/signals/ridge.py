"""Ridge regression within products: each product has a free intercept, since only the order inside it matters."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy import sparse

from model.ragged import centred

FOLDS = 4
Block: TypeAlias = sparse.csr_array | np.ndarray


def folds_of(products: np.ndarray) -> np.ndarray:
    """Returns each review's fold, by product. Products come in a shuffled order, so dealing them out is random."""
    return np.unique(products, return_inverse=True)[1] % FOLDS


def ridge(
    blocks: Sequence[Block], targets: np.ndarray, products: np.ndarray, rows: np.ndarray, penalty: float
) -> list[np.ndarray]:
    """Returns the weights of each block of columns, fitted on the rows that the mask `rows` marks."""
    from scipy.sparse.linalg import LinearOperator, lsqr  # Scoring does without it, and starts sooner.

    ends = np.cumsum([block.shape[1] for block in blocks])
    if not rows.any():
        return np.split(np.zeros(ends[-1], np.float32), ends[:-1])
    blocks = [block[rows] for block in blocks]
    products = products[rows]

    def predictions(weights: np.ndarray) -> np.ndarray:
        pieces = np.split(weights.astype(np.float32), ends[:-1])
        return centred(np.sum([block @ piece for block, piece in zip(blocks, pieces, strict=True)], 0), products)

    def gradient(errors: np.ndarray) -> np.ndarray:
        errors = centred(errors, products).astype(np.float32)
        return np.concatenate([errors @ block for block in blocks])

    design = LinearOperator((len(products), ends[-1]), predictions, gradient, dtype=np.float32)
    weights = lsqr(design, centred(targets[rows], products), penalty**0.5, atol=1e-3, btol=1e-3, iter_lim=200)[0]
    return np.split(weights.astype(np.float32), ends[:-1])


def held_out(
    blocks: Sequence[Block], targets: np.ndarray, products: np.ndarray, rows: np.ndarray, penalty: float
) -> np.ndarray:
    """Returns out-of-fold predictions as [blocks, reviews]: each block's share, by weights fitted on other products.

    A later learner that is fitted to these trusts them no more than they deserve on new products.
    """
    folds = folds_of(products)
    shares = np.zeros((len(blocks), len(products)), np.float32)
    for fold in np.unique(folds):
        weights = ridge(blocks, targets, products, rows & (folds != fold), penalty)
        for share, block, piece in zip(shares, blocks, weights, strict=True):
            share[folds == fold] = (block @ piece)[folds == fold]
    return shares
