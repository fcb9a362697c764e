"""Ridge regression on the likenesses to a set of landmarks (the Nyström method), fed in batches."""

from dataclasses import dataclass

import torch
from torch import Tensor

JITTER = 0.02  # keeps the weights small where two landmarks are nearly the same picture


def left_out(predictions: Tensor, targets: Tensor, leverages: Tensor) -> Tensor:
    """What the regression would have said of each of its own examples, had it been fitted without that one."""
    return (predictions - leverages[:, None] * targets) / (1 - leverages[:, None])


@dataclass(frozen=True)
class Regression:
    """In features along which the examples are uncorrelated, so that each ridge is cheap to try."""

    projection: Tensor  # (landmarks, features)
    spreads: Tensor  # (features,)
    moments: Tensor  # (features, targets)

    def weights(self, ridge: float) -> Tensor:
        """(landmarks, targets)"""
        return self.projection / (self.spreads + ridge) @ self.moments

    def leverages(self, features: Tensor, ridge: float) -> Tensor:
        """How much of each example's prediction is its own target."""
        return features.square() @ (self.spreads + ridge).reciprocal()

    def predict_left_out(self, features: Tensor, targets: Tensor, ridge: float, columns: Tensor | slice) -> Tensor:
        predictions = features / (self.spreads + ridge) @ self.moments[:, columns]
        return left_out(predictions, targets[:, columns], self.leverages(features, ridge))


class Sums:
    """All that is kept of the examples, in memory that does not grow with their number."""

    def __init__(self, likeness_of_landmarks: Tensor, targets: int) -> None:
        identity = torch.eye(len(likeness_of_landmarks))
        root = torch.linalg.cholesky(likeness_of_landmarks + JITTER * identity, upper=True)
        self._whitening = torch.linalg.solve_triangular(root, identity, upper=True)
        self._gram, self._moments = torch.zeros_like(identity), torch.zeros(len(identity), targets)

    def add(self, likeness: Tensor, targets: Tensor) -> None:
        features = likeness @ self._whitening
        self._gram.addmm_(features.T, features)
        self._moments.addmm_(features.T, targets)

    def regression(self) -> Regression:
        spreads, axes = torch.linalg.eigh(self._gram)
        return Regression(self._whitening @ axes, spreads, axes.T @ self._moments)
