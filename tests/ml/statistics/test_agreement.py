from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from ml.statistics import agreement
from ml.statistics.results import NotEnoughData
from ml.statistics.screening import fails_controls, is_too_fast

panels = st.lists(st.lists(st.integers(1, 5), min_size=5, max_size=30), min_size=2, max_size=4)


def counts(samples):
    return np.array([np.bincount(sample, minlength=6)[1:] for sample in samples])


@given(panels)
def test_all_pairs_at_once_equal_scipys_one_by_one(samples):
    assume(len(set(np.concatenate(samples))) > 1)
    p = agreement.pairwise_mann_whitney(counts(samples))
    for a, b in combinations(range(len(samples)), 2):
        is_constant = len({*samples[a], *samples[b]}) == 1
        expected = 1 if is_constant else stats.mannwhitneyu(samples[a], samples[b]).pvalue
        assert p[a, b] == p[b, a] == pytest.approx(expected)


def test_mann_whitney_on_the_worked_example_in_scipys_manual():
    found = agreement.mann_whitney([19, 22, 16, 29, 24], [20, 11, 17, 12])
    assert (found.u, found.p, found.first_higher) == pytest.approx((17, 1 / 9, 17 / 20))


def test_three_experts_can_be_compared_once_a_test_could_find_a_difference():
    assert agreement.mann_whitney([1, 2, 3], [4, 5, 6, 7, 8]).p == pytest.approx(2 / 56)
    with pytest.raises(NotEnoughData):
        agreement.mann_whitney([1, 2, 3], [4, 5, 6, 7])


@pytest.mark.filterwarnings("ignore:p-value")
@pytest.mark.parametrize(
    ("second", "relation"), [([5, 5, 4, 5] * 5, "<"), ([1, 2, 3, 3] * 5, ">"), ([1, 2, 3, 3, 4] * 4, "=")]
)
def test_anderson_darling_is_scipys_and_says_when_p_is_only_a_bound(second, relation):
    samples = [[1, 2, 3, 3] * 5, second]
    found, expected = agreement.anderson_darling(counts(samples)), stats.anderson_ksamp(samples, variant="midrank")
    assert (found.statistic, found.p, found.true_p_is) == (expected.statistic, expected.pvalue, relation)


def test_holm_steps_down():
    assert agreement.holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_alpha_on_krippendorffs_worked_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units, some values missing.
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"
    assert round(agreement.ordinal_alpha(counts([list(map(int, unit)) for unit in units.split()])), 3) == 0.815


@pytest.mark.parametrize(
    "statistic", [agreement.anderson_darling, agreement.pairwise_mann_whitney, agreement.ordinal_alpha]
)
@pytest.mark.parametrize("table", [np.empty((0, 5), int), counts([[1, 2, 3, 4, 5]]), counts([[3] * 5] * 4)])
def test_nobody_one_rater_or_one_score_is_not_enough(statistic, table):
    with pytest.raises(NotEnoughData):
        statistic(table)


@pytest.mark.parametrize(
    ("real", "decoys", "fails"),
    [
        ([5, 4, 4], [1, 2, 1], False),
        ([2, 2, 1], [1, 1, 1], False),
        ([5, 5, 5], [5, 5, 5], True),
        ([], [4, 4, 5], True),
        ([1, 1, 2], [], True),
        ([1, 1], [5, 5], False),
    ],
)
def test_controls(real, decoys, fails):
    assert fails_controls(real=real, decoys=decoys) == fails


def test_one_long_pause_does_not_hide_a_fast_rater():
    assert is_too_fast([0.6, 0.7, 0.5, 0.9, 600])
    assert not is_too_fast([0.6, 3, 4, 2, 5])
    assert not is_too_fast([0.6, 0.7])
