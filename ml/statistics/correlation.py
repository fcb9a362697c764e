"""How closely a metric follows people. The coefficients and p-values are SciPy's, the intervals on Fisher's z scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from ml.statistics.ratings import Floats
from ml.statistics.results import CONFIDENCE, Estimate, Lack, NotEnoughData, require

Values = Sequence[float | None] | Floats


@dataclass(frozen=True)
class Correlation(Estimate):
    n: int
    p: float


def pearson(ratings: Values, metric: Values) -> Correlation:
    from scipy.stats import pearsonr

    x, y = _checked(ratings, metric, fewest=4)
    result = pearsonr(x, y)
    return _with_interval(result.statistic, result.pvalue, len(x), 1 / (len(x) - 3))


def spearman(ratings: Values, metric: Values) -> Correlation:
    """The variance is Fieller, Hartley and Pearson's (1957)."""
    from scipy.stats import spearmanr

    x, y = _checked(ratings, metric, fewest=4)
    result = spearmanr(x, y)
    return _with_interval(
        result.statistic, result.pvalue, len(x), 1.06 / (len(x) - 3), step=12 / (len(x) ** 3 - len(x))
    )


def kendall(ratings: Values, metric: Values) -> Correlation:
    """τ-b. Fieller's variance is raised for ties, since an n-gram metric gives most titles 0."""
    from scipy.stats import kendalltau

    x, y = _checked(ratings, metric, fewest=5)
    result = kendalltau(x, y)
    variance = 0.437 / (len(x) - 4) * _ties(x) * _ties(y)
    return _with_interval(result.statistic, result.pvalue, len(x), variance, step=4 / (len(x) ** 2 - len(x)))


def rank_gaps(ratings: ArrayLike, metric: ArrayLike) -> Floats:
    """How far each title ranks higher by its rating than by the metric, in percent of the titles.

    Tied values span a range of ranks, and only the gap beyond it counts: a metric that gives half of the titles 0
    does not disagree with people who dislike one of them.
    """
    from scipy.stats import rankdata

    (least_by_people, least_by_metric), (most_by_people, most_by_metric) = (
        rankdata([ratings, metric], end, axis=1) for end in ("min", "max")
    )
    gaps = np.maximum(0, least_by_people - most_by_metric) - np.maximum(0, least_by_metric - most_by_people)
    return 100 * gaps / len(gaps)


def _checked(ratings: Values, metric: Values, fewest: int) -> tuple[Floats, Floats]:
    """Without the pairs that lack a value."""
    pairs = np.array([ratings, metric], float)
    x, y = pairs[:, np.isfinite(pairs).all(axis=0)]
    require(len(x), fewest, Lack.POINTS)
    for values, lack in ((x, Lack.RATINGS_VARY), (y, Lack.METRIC_VARIES)):
        if np.ptp(values) < 1e-9:
            raise NotEnoughData(lack)
    return x, y


def _ties(values: Floats) -> float:
    """The factor by which they raise the variance of τ-b between independent variables."""
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float((1 - np.sum(shares**3)) / (1 - np.sum(shares**2)))


def _with_interval(value: float, p: float, n: int, variance: float, step: float = 0) -> Correlation:
    """`step` is what swapping two ranks takes off. A few perfect ranks count as half a step short of certainty."""
    spread = np.tanh(NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * np.sqrt(variance))
    # tanh(arctanh(value) ± margin), in a form that holds at 1 and −1 too.
    ends = (min(value, 1 - step / 2), -spread), (max(value, step / 2 - 1), spread)
    low, high = ((start + side) / (1 + start * side) for start, side in ends)
    return Correlation(float(value), float(low), float(high), n, float(p))
