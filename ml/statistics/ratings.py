from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SCALE = range(1, 6)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Ratings:
    """One entry for each rating. Raters, items and paintings are numbered from 0; an item is one painting's title."""

    score: Integers
    rater: Integers
    item: Integers
    painting: Integers

    def __len__(self) -> int:
        return len(self.score)

    def where(self, chosen: Mask) -> "Ratings":
        return Ratings(self.score[chosen], self.rater[chosen], self.item[chosen], self.painting[chosen])

    def counts_by(self, unit: Integers) -> tuple[Integers, Integers]:
        """The units that occur, and how often each has each score, as (units, 5)."""
        units, place = np.unique(unit, return_inverse=True)
        counts = np.bincount(place * len(SCALE) + self.score - SCALE[0], minlength=len(units) * len(SCALE))
        return units, counts.reshape(-1, len(SCALE))

    def means_by(self, unit: Integers) -> tuple[Integers, Floats]:
        units, counts = self.counts_by(unit)
        return units, counts @ np.array(SCALE) / counts.sum(axis=1)
