"""Groups tags whose predictions are alike. Each tag is one row of `vectors`."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_samples

from ml.tags.measures import Marks

SHARES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
DIMENSIONS = 128


@dataclass(frozen=True)
class Grouping:
    share: float  # of the tag space that is left
    groups: list[NDArray[np.intp]]  # each meta-tag's tags, in the order of their first
    silhouettes: NDArray[np.floating]  # of each tag

    @property
    def silhouette(self) -> float:
        return float(self.silhouettes.mean())

    def merged(self, marks: Marks) -> Marks:
        return np.stack([marks[:, group].any(axis=1) for group in self.groups], axis=1)


def groupings(vectors: NDArray[np.floating], seed: int) -> list[Grouping]:
    """For each share of the tag space that leaves two groups or more, and merges something."""
    found = []
    for share in SHARES:
        groups_of_tags = clusters(vectors, share, seed)
        groups = [np.flatnonzero(groups_of_tags == group) for group in dict.fromkeys(groups_of_tags)]
        if 1 < len(groups) < len(vectors):
            found.append(Grouping(share, groups, silhouette_samples(vectors, groups_of_tags)))
    return found


def clusters(vectors: NDArray[np.floating], share: float, seed: int) -> NDArray[np.integer]:
    """Each tag's meta-tag, by k-means."""
    if min(vectors.shape) > DIMENSIONS:  # predictions span few directions, so this keeps their distances
        vectors = PCA(DIMENSIONS, random_state=seed).fit_transform(vectors)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # tags may have equal rows
        return KMeans(max(1, round(share * len(vectors))), random_state=seed).fit_predict(vectors)


def tsne_map(vectors: NDArray[np.floating], seed: int) -> NDArray[np.floating]:
    return TSNE(perplexity=min(30, len(vectors) / 3), init="random", random_state=seed).fit_transform(vectors)
