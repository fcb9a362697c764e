"""Compares one vector with a whole collection's, which stay in a file, so that the system may cache or drop them."""

from collections.abc import Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ml.vectors import Vectors, best_first

ROWS_AT_ONCE = 256  # their float32 copy fits the processor's cache, and each thread keeps the memory for one


class VectorIndex:
    """Rows are rounded to 8 bits, which moves a cosine by about 0.001."""

    def __init__(self, empty_file: IO[bytes]) -> None:
        self.keys: NDArray[np.int64] = np.empty(0, np.int64)
        self._scales: Vectors = np.empty(0, np.float32)
        self._file = empty_file
        self._sum: Vectors = np.zeros(1, np.float32)

    @property
    def mean(self) -> Vectors:
        return self._sum / np.float32(max(1, len(self.keys)))

    def add(self, keys: Sequence[int], vectors: Vectors) -> None:
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
        rows = np.rint(vectors / scales[:, None]).astype(np.int8)
        self._file.seek(len(self.keys) * vectors.shape[1])  # over whatever a failed write has left
        self._file.write(rows.tobytes())
        self._file.flush()
        self._sum = self._sum + vectors.sum(axis=0)
        self._scales = np.concatenate([self._scales, scales])
        self.keys = np.concatenate([self.keys, keys])

    def ranked(self, query: Vectors) -> NDArray[np.int64]:
        """All the keys, the most alike first."""
        return self.keys[np.argsort(-self._cosines(query, len(self.keys)))]

    def closest_earlier(self, vectors: Vectors, start: int, count: int) -> list[dict[int, float]]:
        """`vectors` are the rows from `start` on. For each, the most alike keys before it, with their cosines."""
        found = []
        for place, cosines in enumerate(self._cosines(vectors, start + len(vectors)), start):
            best = best_first(cosines[:place], count)
            found.append(dict(zip(self.keys[best].tolist(), cosines[best].tolist(), strict=True)))
        return found

    def _cosines(self, queries: Vectors, rows: int) -> Vectors:
        """With so many of the first rows."""
        *leading, width = queries.shape
        cosines = np.empty((*leading, rows), np.float32)
        self._file.seek(0)
        for first in range(0, rows, ROWS_AT_ONCE):
            count = min(ROWS_AT_ONCE, rows - first)
            block = np.frombuffer(self._file.read(count * width), np.int8).reshape(count, width)
            cosines[..., first : first + count] = queries @ block.astype(np.float32).T
        cosines *= self._scales[:rows]
        return cosines
