"""Titles as CIDEr sees them: for each length from one word to four, a unit vector of n-grams weighted by rarity."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ml.vectors import Vectors

Phrase = tuple[str, ...]

ORDERS = (1, 2, 3, 4)
USUAL_LENGTH = 4
RARITY_FLOOR = 1 / 3000  # a word in one title of 60,000 tells no more than a word in one of 3,000
LEXICON_WEIGHT = 0.1  # of a lexicon title beside a catalogued one, so that a tiny collection has weights too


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

    def __len__(self) -> int:
        return len(self._columns)

    def vectors(self, phrases: Sequence[Phrase]) -> csr_array:
        """(phrases, n-grams). A quarter of the product of two rows is their CIDEr, on a scale from 0 to 1."""
        columns: list[int] = []
        weights: list[float] = []
        ends = [0]
        for phrase in phrases:
            for order in ORDERS:
                found = [self._columns.get(gram) for gram in _of_order(phrase, order)]
                known = {column: self.rarities.item(column) for column in found if column is not None}
                length = math.hypot(*known.values(), *[math.log(RARITY_FLOOR)] * found.count(None))
                columns += known
                weights += [rarity / length for rarity in known.values()]
            ends.append(len(columns))
        return csr_array((weights, columns, ends), shape=(len(phrases), len(self)), dtype=np.float32)


def length_factor(lengths: ArrayLike) -> Vectors:
    """CIDEr-D's penalty for differing in length from a usual title."""
    return np.exp(-np.square(np.subtract(lengths, USUAL_LENGTH)) / 72, dtype=np.float32)


def _of_order(phrase: Phrase, order: int) -> list[Phrase]:
    return [phrase[start : start + order] for start in range(len(phrase) - order + 1)]


def _distinct(phrase: Phrase) -> list[Phrase]:
    return list(dict.fromkeys(gram for order in ORDERS for gram in _of_order(phrase, order)))
