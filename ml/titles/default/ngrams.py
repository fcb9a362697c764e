"""Titles as CIDEr sees them: for each length from one word to four, a unit vector of n-grams weighted by rarity."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ml.vectors import Vectors

Phrase = tuple[str, ...]

ORDERS = (1, 2, 3, 4)
USUAL_LENGTH = 4
RARITY_FLOOR = 1 / 3000  # a word in one title of 60,000 tells no more than a word in one of 3,000
LEXICON_WEIGHT = 0.1  # of a lexicon title beside a catalogued one, so that a tiny collection has weights too
PHRASES_REMEMBERED = 30_000
_UNHEARD_OF = -math.log(RARITY_FLOOR)


class Mentions(NamedTuple):
    """Some rows of a sparse matrix of phrases and n-grams. For so few, SciPy's checks cost more than its work."""

    phrases: NDArray[np.intp]  # counted from 0
    ngrams: NDArray[np.intp]
    weights: Vectors

    @classmethod
    def of(cls, matrix: csr_array, rows: NDArray[np.intp]) -> "Mentions":
        starts = matrix.indptr[rows]
        counts = matrix.indptr[rows + 1] - starts
        places = np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
        return cls(np.repeat(np.arange(len(rows)), counts), matrix.indices[places], matrix.data[places])


class Ngrams:
    def __init__(self, catalogued: Sequence[Phrase], lexicon: Sequence[Phrase]) -> None:
        counts = [Counter(gram for title in titles for gram in _distinct(title)) for titles in (catalogued, lexicon)]
        self._columns = {gram: column for column, gram in enumerate(counts[0] | counts[1])}
        self.in_catalogue, self.in_lexicon = (np.array([count[gram] for gram in self._columns]) for count in counts)
        self.orders = np.array([len(gram) for gram in self._columns])
        shares = (self.in_catalogue + LEXICON_WEIGHT * self.in_lexicon) / (
            len(catalogued) + LEXICON_WEIGHT * len(lexicon) + 1
        )
        self.rarities = -np.log(shares + RARITY_FLOOR * (1 - shares))
        self._rarities: list[float] = self.rarities.tolist()
        self._remembered = lru_cache(PHRASES_REMEMBERED)(self._vector)

    def __len__(self) -> int:
        return len(self._columns)

    def vectors(self, phrases: Sequence[Phrase]) -> csr_array:
        """(phrases, n-grams). A quarter of the product of two rows is their CIDEr, on a scale from 0 to 1."""
        rows, columns, weights = _mentions(map(self._vector, phrases))
        ends = np.searchsorted(rows, np.arange(len(phrases) + 1))
        return csr_array((weights, columns, ends), shape=(len(phrases), len(self)))

    def mentions(self, phrases: Sequence[Phrase]) -> Mentions:
        """As `vectors`, for a few phrases that may well be asked for again."""
        return _mentions(map(self._remembered, phrases))

    def among(self, mentions: Mentions, ngrams: NDArray[np.intp]) -> Mentions:
        """Those of these n-grams, which are then counted by their position."""
        positions = np.full(len(self), -1, np.int16)
        positions[ngrams] = np.arange(len(ngrams))
        found = positions[mentions.ngrams].astype(np.intp)
        kept = np.flatnonzero(found >= 0)
        return Mentions(mentions.phrases[kept], found[kept], mentions.weights[kept])

    def _vector(self, phrase: Phrase) -> tuple[list[int], list[float]]:
        columns: list[int] = []
        weights: list[float] = []
        for order in ORDERS[: len(phrase)]:
            found = list(map(self._columns.get, _of_order(phrase, order)))
            if known := {column: self._rarities[column] for column in found if column is not None}:
                length = math.hypot(*known.values(), *[_UNHEARD_OF] * found.count(None))
                columns += known
                weights += [rarity / length for rarity in known.values()]
        return columns, weights


def length_factor(lengths: ArrayLike) -> Vectors:
    """CIDEr-D's penalty for differing in length from a usual title."""
    return np.exp(-np.square(np.subtract(lengths, USUAL_LENGTH)) / 72, dtype=np.float32)


def _mentions(vectors: Iterable[tuple[list[int], list[float]]]) -> Mentions:
    columns: list[int] = []
    weights: list[float] = []
    counts = []
    for some_columns, some_weights in vectors:
        columns += some_columns
        weights += some_weights
        counts.append(len(some_columns))
    phrases = np.repeat(np.arange(len(counts)), counts)
    return Mentions(phrases, np.array(columns, np.intp), np.array(weights, np.float32))


def _of_order(phrase: Phrase, order: int) -> list[Phrase]:
    return [phrase[start : start + order] for start in range(len(phrase) - order + 1)]


def _distinct(phrase: Phrase) -> list[Phrase]:
    return list(dict.fromkeys(gram for order in ORDERS for gram in _of_order(phrase, order)))
