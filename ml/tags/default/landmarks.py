"""The kernel: how alike paintings are to a fixed set of training paintings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from torch import Tensor

from ml.engines import Work
from ml.tags.default.recipe import Settings
from ml.text import words

FALL_OFF = 1.8  # two paintings at the usual distance are exp(-FALL_OFF) alike
LEAST_SPREAD = 0.05  # for a collection of one picture, or of copies


def vectors_of(works: Sequence[Work]) -> Tensor:
    return torch.from_numpy(np.stack([work.vector for work in works], dtype=np.float32))


@dataclass(frozen=True)
class Landmarks:
    vectors: Tensor  # (landmarks, dimensions)
    makers: Sequence[Sequence[str]]  # the artist and the style of each
    artist_weight: float
    style_weight: float

    @classmethod
    def at(cls, works: Sequence[Work], settings: Settings) -> "Landmarks":
        makers = [(work.artist, work.style) for work in works]
        return cls(vectors_of(works).half().float(), makers, settings.artist_weight, settings.style_weight)

    def facts(self) -> dict[str, Any]:
        return {"makers": self.makers, "artist_weight": self.artist_weight, "style_weight": self.style_weight}

    def likeness(self, works: Sequence[Work]) -> Tensor:
        """(works, landmarks). A shared artist or style strengthens a likeness of the pictures, and makes none."""
        return self._likeness(vectors_of(works), [(work.artist, work.style) for work in works])

    def own_likeness(self) -> Tensor:
        return self._likeness(self.vectors, self.makers)

    def picture_likeness(self, pictures: Tensor) -> Tensor:
        return ((pictures @ self.vectors.T - 1) * self._sharpness).exp()

    def _likeness(self, pictures: Tensor, makers: Sequence[Sequence[str]]) -> Tensor:
        shared = self._traits(makers) @ self._own_traits
        return self.picture_likeness(pictures) * (1 + torch.from_numpy(shared.toarray()))

    @cached_property
    def _sharpness(self) -> float:
        return FALL_OFF / max(self.vectors.var(dim=0, correction=0).sum().item(), LEAST_SPREAD)

    @cached_property
    def _own_traits(self) -> csr_matrix:
        return self._traits(self.makers).T.tocsr()

    def _traits(self, makers: Sequence[Sequence[str]]) -> csr_matrix:
        """Names count by their words, so "Gogh, Vincent van" is Vincent van Gogh, and "PopArt" is Pop Art."""
        traits = []
        for artist, style in makers:
            name, school = set(words(artist)), "".join(words(style))
            traits.append({word: sqrt(self.artist_weight / len(name)) for word in name})
            if school:
                traits[-1][f"style {school}"] = sqrt(self.style_weight)
        return FeatureHasher(alternate_sign=False, dtype=np.float32).transform(traits)
