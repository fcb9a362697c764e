"""What the archive finds out about one picture, in the form that the network reads."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]

NGRAMS = 256
NGRAM_CLUES = 5  # its uses in the catalogue and the lexicon, its length, the artist's works, the nearest likeness


class Clue(IntEnum):
    """What is known of a witness: a known title that bears on the picture. Each is scaled to vary by about one."""

    MATCH = 0  # of the title with the picture, below the best
    LIKENESS = 1  # of its own picture with this one
    SAME_ARTIST = 2
    SAME_STYLE = 3
    REGRESSION = 4  # its weight in a regression on the neighbours
    LIKE_NEIGHBOURS = 5  # how near its meaning is to the neighbours' titles
    LIKE_ARTIST = 6  # to the artist's
    LIKE_MATCHES = 7  # to the titles that match best
    LIKE_PICTURE = 8  # and to what sets the picture apart in the collection
    COSINE = 9  # with the picture
    OWN_COSINE = 10  # with what sets the picture apart
    NEIGHBOURS_COSINE = 11  # with the nearest pictures: a match that they share is owed to manner, not subject
    REGRESSED_COSINE = 12
    HUBNESS = 13
    IN_LEXICON = 14
    HEAD_START = 15
    LENGTH = 16
    APTNESS = 17  # how well it matches its own picture


@dataclass(frozen=True)
class Evidence:
    own: int | None  # the work's row among the precedents
    witnesses: Rows  # the neighbours come first, nearest first
    clues: NDArray[np.float16]  # (witnesses, clues)
    ngrams: Rows  # those worth weighing
    ngram_clues: NDArray[np.float16]  # (n-grams, n-gram clues)
    mentions: NDArray[np.int16]  # (mentions, 2): a position in `witnesses`, and one in `ngrams`
    weights: NDArray[np.float16]  # (mentions,): of the n-gram in the witness's title
    manner: NDArray[np.float32]  # (n-grams,): votes from the artist's titles, if the picture is plainly another's
