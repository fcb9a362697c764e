"""What a cataloger should look at next. The web process calls this, so it needs no PyTorch."""

from collections.abc import Sequence

import numpy as np

from ml.engines import ScoredTag
from ml.vectors import Vectors, unit

EXAMPLES_WEIGHT = 0.3  # pictures are far more alike than a picture and a phrase, and would drown the label
REJECTIONS_SHARE = 0.5
HALF_TRUST = 2  # so many pictures count for half of what very many would


def certainty(tags: Sequence[ScoredTag]) -> float:
    """From 0 to 1: the mean score of the suggested tags, weighted so that a long shot among them costs little."""
    scores = np.array([tag.score for tag in tags if tag.suggested])
    return float(scores @ scores / scores.sum()) if scores.any() else 0.0


def informativeness(tags: Sequence[ScoredTag]) -> float:
    """From 0 to 1: how little the best tag leads the next (margin sampling), unless both are likely."""
    best, second, *_rest = [*sorted((tag.score for tag in tags), reverse=True), 0.0, 0.0]
    return 1 - (best - second) - max(0.0, 2 * second - 1) if tags else 0.0


def query_vector(label: Vectors, *, accepted: Vectors, rejected: Vectors, typical: Vectors) -> Vectors:
    """Finds more paintings for a tag, by Rocchio's method.

    `accepted` and `rejected` have a row for each picture, or none. `typical` is the mean of some hundred of the
    collection's pictures: only how the examples differ from it says anything about the tag.
    """

    def pull(pictures: Vectors) -> Vectors:
        return (pictures.reshape(-1, len(label)) - typical).sum(axis=0) / (len(pictures) + HALF_TRUST)

    return unit(label + EXAMPLES_WEIGHT * (pull(accepted) - REJECTIONS_SHARE * pull(rejected)))
