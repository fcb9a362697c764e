"""The kernel: how alike paintings are to a fixed set of training paintings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from torch import Tensor

from ml.engines import Work
from ml.tags.default.recipe import Settings
from ml.text import words

FALL_OFF = 1.8  # two paintings at the usual distance are exp(-FALL_OFF) alike
NEAREST, NEAREST_POWER = 8, 5  # the landmarks that lend a painting an artist or a style
SAME_NAME = 0.55  # more than a shared first name
LEAST_SPREAD = 0.05  # for a collection of one picture, or of copies

Makers = Sequence[Sequence[str]]  # the artist and the style of each painting


def vectors_of(works: Sequence[Work]) -> Tensor:
    return torch.from_numpy(np.stack([work.vector for work in works], dtype=np.float32))


@dataclass(frozen=True)
class Landmarks:
    vectors: Tensor  # (landmarks, dimensions)
    makers: Makers
    artist_weight: float
    style_weight: float

    @classmethod
    def at(cls, works: Sequence[Work], settings: Settings) -> "Landmarks":
        makers = [(work.artist, work.style) for work in works]
        return cls(vectors_of(works).half().float(), makers, settings.artist_weight, settings.style_weight)

    def facts(self) -> dict[str, Any]:
        return {"makers": self.makers, "artist_weight": self.artist_weight, "style_weight": self.style_weight}

    def likeness(self, works: Sequence[Work], *, fill_in: bool | NDArray[np.bool_] = False) -> Tensor:
        return self.likeness_of(vectors_of(works), [(work.artist, work.style) for work in works], fill_in)

    def own_likeness(self) -> Tensor:
        return self.likeness_of(self.vectors, self.makers, False)

    def likeness_of(self, pictures: Tensor, makers: Makers, fill_in: bool | NDArray[np.bool_]) -> Tensor:
        """(pictures, landmarks). A shared artist or style strengthens a likeness of the pictures, and makes none.

        `fill_in` takes the nearest landmarks' in place of a missing or new one, which would lower every score.
        """
        alike = ((pictures @ self.vectors.T - 1) * self._sharpness).exp()
        boost = np.ones(alike.shape, np.float32)
        weights = self.artist_weight, self.style_weight
        for weight, traits, (own, by_column) in zip(weights, self._traits(makers), self._own_traits, strict=True):
            shared = (traits @ by_column).toarray()
            if len(strangers := np.flatnonzero((shared.max(axis=1) < SAME_NAME) & fill_in)):
                lenders = _shares_of_nearest(alike.detach()[strangers])
                shared[strangers] = (lenders @ own @ by_column).toarray()
            boost += weight * shared
        return alike * torch.from_numpy(boost)

    @cached_property
    def _sharpness(self) -> float:
        return FALL_OFF / max(self.vectors.var(dim=0, correction=0).sum().item(), LEAST_SPREAD)

    @cached_property
    def _own_traits(self) -> list[tuple[csr_matrix, csr_matrix]]:
        return [(traits, traits.T.tocsr()) for traits in self._traits(self.makers)]

    def _traits(self, makers: Makers) -> tuple[csr_matrix, csr_matrix]:
        """Names count by their words, so "Gogh, Vincent van" is Vincent van Gogh, and "PopArt" is Pop Art."""
        artists = [set(words(artist)) for artist, _style in makers]
        styles = [{"".join(words(style))} - {""} for _artist, style in makers]
        return _hashed(artists), _hashed(styles)


def _hashed(names: Sequence[set[str]]) -> csr_matrix:
    """The product of two rows is 1 for equal names."""
    rows = [{word: 1 / sqrt(len(name)) for word in name} for name in names]
    return FeatureHasher(alternate_sign=False, dtype=np.float32).transform(rows)


def _shares_of_nearest(alike: Tensor) -> csr_matrix:
    values, nearest = alike.topk(min(NEAREST, alike.shape[1]))
    shares = (NEAREST_POWER * values.log()).softmax(dim=1)
    return csr_matrix(torch.zeros_like(alike).scatter_(1, nearest, shares).numpy())
