import numpy as np
import pytest
from scipy import stats

from ml.statistics import intervals
from ml.statistics.ratings import Ratings
from ml.statistics.results import Lack, NotEnoughData
from tests.simulated_panels import DESIGNS, SimulatedPanel, interval_coverage


def grid(scores):
    """Raters by paintings."""
    rater, painting = np.indices(np.shape(scores)).reshape(2, -1)
    return Ratings(np.ravel(scores), rater, painting, painting)


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth_on_simulated_panels(design):
    assert interval_coverage(DESIGNS[design], rounds=600) == pytest.approx([0.95, 0.95], abs=0.03)


def test_an_interval_that_took_ratings_for_independent_would_not():
    panel, rng = SimulatedPanel(32, 50), np.random.default_rng(0)
    samples = [ratings.score[ratings.item % 2 == 0] for ratings in (panel.draw(rng) for _ in range(100))]
    assert np.mean([abs(x.mean() - panel.true_mean(0)) < 1.96 * stats.sem(x) for x in samples]) < 0.5


def test_raters_who_agree_entirely_give_students_interval_over_the_paintings():
    scores = [3, 4, 2, 3, 5, 3, 2]
    found = intervals.mean(grid([scores] * 4))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())


def test_the_parts_are_those_of_the_analysis_of_variance():
    # Shrout and Fleiss's example (1979) has mean squares of 11.24 for its 6 targets, 32.49 for 4 judges, and 1.02.
    scores = np.transpose([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    ratings, weights = grid(scores), np.full(24, 1 / 24)
    margin = intervals._margin(ratings, weights * (ratings.score - scores.mean()), weights)
    parts = np.array([11.24 - 1.02, 32.49 - 1.02, 1.02]) / 24
    assert margin == pytest.approx(np.sqrt(parts @ stats.t.ppf(0.975, [5, 3, 23]) ** 2), rel=1e-3)


def test_a_title_that_two_sources_share_moves_neither_ahead():
    ratings = grid([[5, 1, 3, 2], [4, 2, 5, 1], [5, 1, 1, 2]])
    first, second = np.isin(ratings.item, [0, 1, 2]), np.isin(ratings.item, [1, 2, 3])
    assert intervals.difference(ratings, first, second).value == pytest.approx((14 - 5) / 9)
    assert set(ratings.painting[intervals.on_common_paintings(ratings, first, second)]) == {1, 2}


@pytest.mark.parametrize(
    ("scores", "lack"),
    [
        (np.empty((0, 0), int), Lack.RATINGS),
        ([[1, 2, 3], [2, 3, 4]], Lack.RATERS),
        ([[1, 2], [2, 3], [3, 5]], Lack.PAINTINGS),
        ([[3, 3, 3]] * 3, Lack.RATINGS_VARY),
    ],
)
def test_too_little_says_what_is_lacking(scores, lack):
    with pytest.raises(NotEnoughData) as raised:
        intervals.mean(grid(scores))
    assert raised.value.lack == lack
