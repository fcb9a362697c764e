"""Arithmetic on embeddings, which are float32 rows of unit length."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def best_first(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The positions of the `count` highest scores, without sorting the others. Of equals, the earlier wins."""
    costs = -scores
    if count >= len(scores):
        return np.argsort(costs, kind="stable")
    best = np.flatnonzero(~(costs > np.partition(costs, count - 1)[count - 1]))  # far quicker than `argpartition`
    return best[np.argsort(costs[best], kind="stable")[:count]]
