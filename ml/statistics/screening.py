"""Signs that a rater did not look. They are for a person to weigh, and exclude nobody."""

from collections.abc import Sequence
from statistics import fmean, median

FEWEST_TIMES = 5
FASTEST_SECONDS = 1.5  # to look at a painting and read a title
FEWEST_CONTROLS = 3
HIGHEST_FOR_DECOYS = 3.5
LOWEST_FOR_REAL = 2.0
SMALLEST_GAP = 0.5


def is_too_fast(seconds: Sequence[float]) -> bool:
    return len(seconds) >= FEWEST_TIMES and median(seconds) < FASTEST_SECONDS


def fails_controls(*, real: Sequence[int], decoys: Sequence[int]) -> bool:
    """By the scores given to real titles and to other paintings' titles. The gap between them spares a harsh rater."""
    has_real, has_decoys = len(real) >= FEWEST_CONTROLS, len(decoys) >= FEWEST_CONTROLS
    if has_real and has_decoys:
        return fmean(real) - fmean(decoys) < SMALLEST_GAP
    return (has_real and fmean(real) < LOWEST_FOR_REAL) or (has_decoys and fmean(decoys) > HIGHEST_FOR_DECOYS)
