"""The paper's two classical classifiers. Each learns from the rows in `train`, and scores all rows."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from ml.tags.measures import Marks, Scores


def nearest_neighbours(features: NDArray[np.floating], marks: Marks, train: NDArray[np.intp]) -> Scores:
    finder = NearestNeighbors(n_neighbors=math.isqrt(len(train))).fit(features[train])
    return marks[train][finder.kneighbors(features, return_distance=False)].mean(axis=1)


def support_vectors(
    features: NDArray[np.floating], marks: Marks, train: NDArray[np.intp], after_each_tag: Callable[[], None]
) -> Scores:
    """One machine for each tag, with its classes balanced. The tag's prior is added back, so that tags compare."""
    spread = max(float(features[train].var(axis=0).sum()), 1e-12)
    kernel = rbf_kernel(features, features[train], gamma=1 / spread).astype(np.float64)
    among_train, known = kernel[train], marks[train]
    scores = np.tile(prior_logits(known), (len(features), 1))
    for tag in np.flatnonzero(known.any(axis=0) & ~known.all(axis=0)):
        machine = SVC(kernel="precomputed", class_weight="balanced").fit(among_train, known[:, tag])
        scores[:, tag] += machine.decision_function(kernel)
        after_each_tag()
    return scores


def prior_logits(marks: Marks) -> NDArray[np.float32]:
    with_it = marks.sum(axis=0)
    return np.log((with_it + 0.5) / (len(marks) - with_it + 0.5)).astype(np.float32)
