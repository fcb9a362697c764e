"""Whether panels, and the raters within one, rate alike."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ml.statistics.ratings import SCALE, Floats, Integers
from ml.statistics.results import Lack, NotEnoughData, require

FEWEST_PER_RATER = 5  # ratings, for a test of how they are distributed
FEWEST_PER_PANEL = 3
FEWEST_IN_BOTH = 8  # with three against four, no outcome reaches p < 0.05
FEWEST_RATED_TWICE = 3
# SciPy's table of Anderson–Darling p-values ends at these.
LOWEST_P, HIGHEST_P = 0.001, 0.25


@dataclass(frozen=True)
class RankTest:
    u: float  # of the first sample
    p: float  # two-sided
    first_higher: float  # the share of pairs in which the first's value is the higher, with ties counted by half


@dataclass(frozen=True)
class SampleTest:
    statistic: float
    p: float
    true_p_is: Literal["=", "<", ">"]


def mann_whitney(first: ArrayLike, second: ArrayLike) -> RankTest:
    from scipy.stats import mannwhitneyu

    x, y = np.asarray(first, float), np.asarray(second, float)
    require(min(len(x), len(y)), FEWEST_PER_PANEL, Lack.RATERS_IN_EACH)
    require(len(x) + len(y), FEWEST_IN_BOTH, Lack.RATERS)
    if np.ptp(np.concatenate([x, y])) == 0:
        raise NotEnoughData(Lack.RATINGS_VARY)
    result = mannwhitneyu(x, y)
    return RankTest(float(result.statistic), float(result.pvalue), float(result.statistic) / (len(x) * len(y)))


def anderson_darling(counts: Integers) -> SampleTest:
    """Whether raters draw their scores from one distribution. `counts` is (raters, 5)."""
    from scipy.stats import anderson_ksamp

    _require_raters_who_vary(counts)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "p-value (capped|floored)")
        result = anderson_ksamp([np.repeat(SCALE, row) for row in counts], variant="midrank")
    p = float(result.pvalue)
    return SampleTest(float(result.statistic), p, "<" if p <= LOWEST_P else ">" if p >= HIGHEST_P else "=")


def pairwise_mann_whitney(counts: Integers) -> Floats:
    """Two-sided p-values as (raters, raters), corrected for ties and continuity as SciPy does, all pairs at once."""
    from scipy.special import ndtr

    _require_raters_who_vary(counts)
    sizes = counts.sum(axis=1)
    pairs, total = np.outer(sizes, sizes), sizes[:, None] + sizes
    u = counts @ (counts.cumsum(axis=1) - counts / 2).T
    pooled = (counts[:, None] + counts).astype(float)  # (raters, raters, 5)
    variance = pairs / 12 * (total + 1 - (pooled**3 - pooled).sum(axis=2) / (total * (total - 1)))
    z = np.maximum(0, np.abs(u - pairs / 2) - 0.5) / np.sqrt(np.maximum(variance, 1e-12))
    return 2 * ndtr(-z)


def holm(p: Floats) -> Floats:
    """Holm's correction, which holds the chance of any false finding at 5% however the tests depend on each other."""
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected


def ordinal_alpha(counts: Integers) -> float:
    """Krippendorff's α. `counts` is (items, 5), and items with one rating add nothing."""
    counts = counts[counts.sum(axis=1) > 1]
    require(len(counts), FEWEST_RATED_TWICE, Lack.OVERLAP)
    totals = counts.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        raise NotEnoughData(Lack.RATINGS_VARY)
    ranks = totals.cumsum() - totals / 2
    distances = np.square(ranks[:, None] - ranks)
    coincidences = counts.T @ (counts / (counts.sum(axis=1, keepdims=True) - 1))  # the diagonal has no distance
    expected = np.outer(totals, totals) / (totals.sum() - 1)
    return float(1 - (coincidences * distances).sum() / (expected * distances).sum())


def _require_raters_who_vary(counts: Integers) -> None:
    require(len(counts), 2, Lack.POINTS)
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        raise NotEnoughData(Lack.RATINGS_VARY)
