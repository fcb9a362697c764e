"""How good tag suggestions are. Every matrix has a row for each work and a column for each tag."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from ml.engines import ScoredTag

Marks = NDArray[np.bool_]
Scores = NDArray[np.floating]

RANDOM_DRAWS = 30
CALIBRATED_TAGS = 5
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Micro:
    """Over all pairs of a work and a tag at once."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class CalibrationBin:
    confidence: float  # the mean score
    accuracy: float  # the share that is right
    count: int


@dataclass(frozen=True)
class Calibration:
    error: float  # the mean gap between confidence and accuracy, weighted by count
    bins: list[CalibrationBin]  # of equal width; empty ones are left out


def marks_of(tag_sets: Sequence[Collection[str]], labels: Sequence[str]) -> Marks:
    """A tag that is not among `labels` is left out."""
    columns = {label: column for column, label in enumerate(labels)}
    marks = np.zeros((len(tag_sets), len(labels)), bool)
    for row, tags in enumerate(tag_sets):
        marks[row, [columns[tag] for tag in tags if tag in columns]] = True
    return marks


def scores_of(suggestions: Sequence[Sequence[ScoredTag]], labels: Sequence[str]) -> tuple[Scores, Marks]:
    """An engine's scores, with 0 for a tag that it did not name, and which tags it suggested."""
    columns = {label: column for column, label in enumerate(labels)}
    scores = np.zeros((len(suggestions), len(labels)), np.float32)
    for row, tags in enumerate(suggestions):
        named = [tag for tag in tags if tag.label in columns]
        scores[row, [columns[tag.label] for tag in named]] = [tag.score for tag in named]
    return scores, marks_of([[tag.label for tag in tags if tag.suggested] for tags in suggestions], labels)


def micro(truth: Marks, chosen: Marks) -> Micro:
    right, named, true = (int(np.count_nonzero(marks)) for marks in (truth & chosen, chosen, truth))
    return Micro(right / max(named, 1), right / max(true, 1), 2 * right / max(named + true, 1))


def random_guess(training_truth: Marks, truth: Marks, seed: int = 0) -> Micro:
    """The mean of several draws, each of which names a tag as often as it occurs in training."""
    random, shares = np.random.default_rng(seed), training_truth.mean(axis=0)
    draws = [micro(truth, random.random(truth.shape, np.float32) < shares) for _ in range(RANDOM_DRAWS)]
    return Micro(*np.mean([astuple(draw) for draw in draws], axis=0).tolist())


def ratio_f1(model: Micro, guess: Micro) -> float | None:
    """How many times better than the random guess. None where that was never right."""
    return model.f1 / guess.f1 if guess.f1 else None


def commonest_tags(training_truth: Marks, works: int) -> tuple[Scores, Marks]:
    """The scores and choices of a model that ignores the picture: the same tags for all, as many as suit training."""
    shares = training_truth.mean(axis=0)
    threshold = best_threshold(training_truth, np.broadcast_to(shares, training_truth.shape))
    scores = np.broadcast_to(shares, (works, len(shares)))
    return scores, scores >= threshold


def mean_average_precision(truth: Marks, scores: Scores) -> float:
    """Over the tags that occur in `truth`."""
    precisions = []
    for column in np.flatnonzero(truth.any(axis=0)):
        _thresholds, right, named = _counts_at_each_true_score(truth[:, column], scores[:, column])
        precisions.append(np.mean(right / named))
    return float(np.mean(precisions)) if precisions else 0.0


def best_threshold(truth: Marks, scores: Scores) -> float:
    """Choosing `scores >= threshold` gives the highest micro-F1. Infinite where nothing is true."""
    thresholds, right, named = _counts_at_each_true_score(truth, scores)
    return float(thresholds[np.argmax(right / (named + len(right)))]) if len(right) else float("inf")


def calibration(truth: Marks, scores: Scores) -> Calibration:
    """Over each work's best few tags: the many that are plainly absent would flatter any model."""
    count = min(CALIBRATED_TAGS, scores.shape[1])
    best = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    confidence, right = (np.take_along_axis(matrix, best, axis=1).ravel() for matrix in (scores, truth))
    places = np.clip((confidence * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    bins = [
        CalibrationBin(float(confidence[inside].mean()), float(right[inside].mean()), int(inside.sum()))
        for inside in (places == place for place in np.unique(places))
    ]
    gaps = sum(abs(each.confidence - each.accuracy) * each.count for each in bins)
    return Calibration(gaps / max(len(places), 1), bins)


def _counts_at_each_true_score(truth: Marks, scores: Scores) -> tuple[Scores, NDArray[np.intp], NDArray[np.intp]]:
    """With each true pair's score as the threshold: how many pairs are rightly chosen, and how many in all."""
    thresholds, every = np.sort(scores[truth]), np.sort(scores, axis=None)
    right, named = (len(among) - np.searchsorted(among, thresholds) for among in (thresholds, every))
    return thresholds, right, named
