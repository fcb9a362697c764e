import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from ml.engines import ScoredTag
from ml.tags import measures
from ml.tags.measures import CalibrationBin, Micro


@st.composite
def results(draw):
    """Scores in steps of a fifth, so that many are tied."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    shape = draw(st.integers(2, 12)), draw(st.integers(2, 7))
    truth = random.random(shape) < 0.3
    truth[0, 0] = True
    return truth, (random.integers(0, 6, shape) / 5).astype(np.float32)


@given(results())
def test_the_figures_are_those_of_scikit_learn(result):
    truth, scores = result
    expected = precision_recall_fscore_support(truth, scores > 0.5, average="micro", zero_division=0)
    assert measures.micro(truth, scores > 0.5) == Micro(*map(pytest.approx, expected[:3]))
    occurring = [average_precision_score(t, s) for t, s in zip(truth.T, scores.T, strict=True) if t.any()]
    assert measures.mean_average_precision(truth, scores) == pytest.approx(np.mean(occurring))


@given(results())
def test_no_threshold_beats_the_best(result):
    truth, scores = result
    best = measures.micro(truth, scores >= measures.best_threshold(truth, scores)).f1
    assert best == pytest.approx(max(measures.micro(truth, scores >= score).f1 for score in scores.flat))


def test_nothing_true_scores_nothing():
    truth, scores = np.zeros((3, 2), bool), np.ones((3, 2))
    assert not (scores >= measures.best_threshold(truth, scores)).any()
    assert measures.mean_average_precision(truth, scores) == 0
    assert measures.ratio_f1(measures.micro(truth, scores > 0), measures.random_guess(truth, truth)) is None


def test_the_baselines_follow_the_training_frequencies():
    training = np.arange(100)[:, None] < [80, 40, 0, 5]
    truth = np.tile(training, (5, 1))
    guess = measures.random_guess(training, truth)
    assert guess.f1 == pytest.approx((0.8**2 + 0.4**2 + 0.05**2) / 1.25, abs=0.01)

    scores, chosen = measures.commonest_tags(training, len(truth))
    assert (chosen == [True, True, False, False]).all()
    assert measures.mean_average_precision(truth, scores) == pytest.approx(1.25 / 3)
    assert measures.ratio_f1(measures.micro(truth, chosen), guess) == pytest.approx(2.4 / 3.25 / guess.f1)


def test_calibration_looks_at_each_works_five_best_tags():
    scores = np.array([[1.0, 0.9, 0.25, 0.25, 0.25, 0.1, 0.0]])
    truth = np.array([[1, 0, 1, 0, 0, 1, 1]], bool)
    result = measures.calibration(truth, scores)
    assert result.bins == [CalibrationBin(0.25, 1 / 3, 3), CalibrationBin(0.95, 0.5, 2)]
    assert result.error == pytest.approx((3 / 12 + 0.9) / 5)


def test_suggestions_become_matrices():
    tags = [ScoredTag("dog", 0.75, True), ScoredTag("other", 0.5, True), ScoredTag("cat", 0.25, False)]
    scores, chosen = measures.scores_of([tags, []], ["cat", "dog"])
    assert scores.tolist() == [[0.25, 0.75], [0, 0]]
    assert chosen.tolist() == [[False, True], [False, False]]
