"""What every engine is given and gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from ml.vectors import Vectors

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor

TITLES_PER_WORK = 5
TAGS_PER_WORK = 20

# Turns phrases into one row each, in the space of the pictures' embeddings.
EmbedPhrases = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True)
class Pixels:
    """A picture, for the engines that look at more than its embedding."""

    digest: str  # the same for the same picture, so features can be saved under it
    load: Callable[[], "Image"]


@dataclass(frozen=True)
class Work:
    """All that an engine may know of a painting."""

    vector: Vectors  # (dimensions,)
    artist: str = ""
    style: str = ""
    key: int | None = None  # a catalogued painting's, so that it is never its own neighbour
    pixels: Pixels | None = None


@dataclass(frozen=True)
class Subject:
    """A tag of the collection's own vocabulary."""

    label: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScoredTitle:
    text: str
    score: float
    borrowed_from: int | None = None  # the key of the work that has this title


@dataclass(frozen=True)
class ScoredTag:
    label: str
    score: float
    suggested: bool  # good enough to show to a cataloger


@dataclass(frozen=True)
class TagScorer:
    """One tag's score as a function with a gradient, from which a heat map is made."""

    score: Callable[["Tensor"], "Tensor"]  # gives (batch,)
    # With a side, it takes RGB from 0 to 1 as (batch, 3, side, side). Without, embeddings as (batch, dimensions).
    side: int | None = None


class TitleEngine(Protocol):
    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        """For each work, `TITLES_PER_WORK` different ideas, best first."""


class TagEngine(Protocol):
    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        """For each work, its `limit` best tags (all for None), best first."""

    def scorer(self, label: str) -> TagScorer | None:
        """None for a tag that it does not know."""
