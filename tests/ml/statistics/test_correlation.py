import numpy as np
import pytest
from scipy import stats

from ml.statistics.correlation import kendall, pearson, rank_gaps, spearman
from ml.statistics.results import Lack, NotEnoughData
from tests.simulated_panels import correlation_coverage, simulated_metric

# Table 4 of Altynova, Kolycheva, Grigoriev and Semenov (2024).
HUMAN = [45, 57, 40, 47, 65, 62, 67, 61, 52, 54]
CIDER = [11.8, 8, 3.4, 12, 12.6, 8.3, 14.6, 9.8, 7.7, 4.8]


@pytest.mark.parametrize(
    ("metric", "r"),
    [
        pytest.param([6.3, 5.1, 2.1, 4.5, 5, 3.2, 4.9, 2.6, 2.6, 1.1], 0.13, id="BLEU-1"),
        pytest.param([0.8, 0.6, 0, 0, 0, 0, 0.4, 0, 0, 0], -0.08, id="BLEU-4"),
        pytest.param([8.4, 6.8, 2.8, 6.8, 6.6, 4.9, 6.9, 4.2, 3.5, 1.4], 0.16, id="ROUGE-L"),
        pytest.param([5, 3.8, 1.6, 3.7, 4.1, 2.7, 4.2, 2.6, 1.9, 1], 0.22, id="METEOR"),
        pytest.param(CIDER, 0.49, id="CIDEr"),
    ],
)
def test_the_papers_table_4(metric, r):
    assert round(pearson(HUMAN, metric).value, 2) == r


def test_ten_groups_cannot_show_that_cider_follows_people():
    found = pearson(HUMAN, CIDER)
    assert (found.low, found.high) == pytest.approx(stats.pearsonr(HUMAN, CIDER).confidence_interval())
    assert (round(found.low, 2), round(found.high, 2), found.n, found.excludes_zero) == (-0.20, 0.86, 10, False)


@pytest.mark.parametrize(
    ("ours", "scipys"), [(pearson, stats.pearsonr), (spearman, stats.spearmanr), (kendall, stats.kendalltau)]
)
def test_each_is_scipys_over_the_titles_that_have_a_score(ours, scipys):
    ratings, metric = simulated_metric(np.random.default_rng(0), 40, raters=3, strength=0.5, zeros=0.6)
    found, expected = ours([5, *ratings], [None, *metric]), scipys(ratings, metric)
    assert (found.value, found.p, found.n) == (expected.statistic, expected.pvalue, 40)
    assert ours(range(6), range(6)).high == pytest.approx(1)


@pytest.mark.parametrize("method", [spearman, kendall])
def test_a_few_ranks_in_perfect_order_are_no_certainty(method):
    nearly, perfect, reverse = (method(range(5), ranks) for ranks in ([1, 0, 2, 3, 4], range(5), range(5, 0, -1)))
    assert nearly.low < perfect.low < 0.5
    assert (reverse.low, reverse.high) == pytest.approx((-1, -perfect.low))


def test_intervals_cover_the_truth_for_a_simulated_metric_that_is_mostly_zero():
    coverage = correlation_coverage(rounds=1000, titles=50, raters=8, strength=0.5, zeros=0.7)
    assert coverage == pytest.approx([0.95] * 3, abs=0.03)


@pytest.mark.parametrize("method", [pearson, spearman, kendall])
@pytest.mark.parametrize(
    ("ratings", "metric", "lack"),
    [
        ([], [], Lack.POINTS),
        ([1, 2, 3], [1, 2, 4], Lack.POINTS),
        (range(6), [0] * 6, Lack.METRIC_VARIES),
        ([0.1 + 0.2, *[0.3] * 5], range(6), Lack.RATINGS_VARY),
    ],
)
def test_too_little_says_what_is_lacking(method, ratings, metric, lack):
    with pytest.raises(NotEnoughData) as raised:
        method(ratings, metric)
    assert raised.value.lack == lack


def test_points_on_a_line_leave_pearsons_r_no_doubt():
    assert pearson(range(6), range(6)).low == pytest.approx(1)


def test_a_tie_is_no_disagreement():
    assert rank_gaps([1, 3, 4, 5, 2], [0, 0, 0, 0, 7]).tolist() == [0, 0, 0, 20, -60]
