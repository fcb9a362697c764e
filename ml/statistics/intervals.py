"""Means and their differences, with intervals for ratings in which raters and paintings both repeat.

The variance is the two-way cluster-robust one, scaled to be unbiased in any balanced design, complete or not. It is
split into what raters, paintings and single answers add, and each part widens the interval by its own Student's t.
So three raters give a wide interval however many paintings they rate, and the other way round.
"""

import numpy as np

from ml.statistics.ratings import SCALE, Floats, Mask, Ratings
from ml.statistics.results import CONFIDENCE, Estimate, Lack, NotEnoughData, require

FEWEST = 3  # raters, and paintings


def mean(ratings: Ratings) -> Estimate:
    _require_enough(ratings)
    value = float(ratings.score.mean())
    weights = np.full(len(ratings), 1 / len(ratings))
    margin = _margin(ratings, weights * (ratings.score - value), weights)
    return _within(SCALE[0], SCALE[-1], value, margin)


def difference(ratings: Ratings, first: Mask, second: Mask) -> Estimate:
    """The mean of the first minus that of the second. A rating may count for both."""
    for side in (first, second):
        _require_enough(ratings.where(side))
    weights = np.array([first / first.sum(), second / second.sum()])  # (2, ratings)
    means = weights @ ratings.score
    errors = weights * (ratings.score - means[:, None])
    margin = _margin(ratings, errors[0] - errors[1], weights.mean(axis=0))
    return _within(SCALE[0] - SCALE[-1], SCALE[-1] - SCALE[0], float(means[0] - means[1]), margin)


def on_common_paintings(ratings: Ratings, first: Mask, second: Mask) -> Mask:
    """The ratings of either side, for the paintings on which both were rated."""
    common = np.intersect1d(ratings.painting[first], ratings.painting[second])
    return (first | second) & np.isin(ratings.painting, common)


def _within(least: int, most: int, value: float, margin: float) -> Estimate:
    return Estimate(value, *np.clip([value - margin, value + margin], least, most).tolist())


def _require_enough(ratings: Ratings) -> None:
    require(len(ratings), 1, Lack.RATINGS)
    require(len(np.unique(ratings.rater)), FEWEST, Lack.RATERS)
    require(len(np.unique(ratings.painting)), FEWEST, Lack.PAINTINGS)


def _margin(ratings: Ratings, errors: Floats, weights: Floats) -> float:
    """`errors` holds what each rating adds to the estimate's error. The `weights` sum to 1."""
    from scipy.special import stdtrit

    pair = np.unique(ratings.rater * (ratings.painting.max() + 1) + ratings.painting, return_inverse=True)[1]
    clusterings = (ratings.rater, ratings.painting, pair)
    squares = np.array([np.square(np.bincount(cluster, errors)).sum() for cluster in clusterings])
    # One over the number of clusters, where they weigh the same.
    shares = np.array([np.square(np.bincount(cluster, weights)).sum() for cluster in clusterings])
    either_way = np.array([1, 1, -1])  # two ratings that share both rater and painting would count twice
    variance = squares @ either_way / (1 - shares @ either_way)

    one_way = squares[:2] / (1 - shares[:2])
    of_answers = max(0, one_way.sum() - variance)
    parts = np.array([*np.maximum(0, one_way - of_answers), of_answers])
    if parts.sum() < 1e-20:
        raise NotEnoughData(Lack.RATINGS_VARY)
    freedom = np.maximum(1, 1 / shares - 1)
    return float(np.sqrt(parts @ stdtrit(freedom, (1 + CONFIDENCE) / 2) ** 2))
