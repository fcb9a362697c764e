"""What every engine is given and gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ml.vectors import Vectors

TITLES_PER_WORK = 5
TAGS_PER_WORK = 20

# Turns phrases into one row each, in the space of the pictures' embeddings.
EmbedPhrases = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True)
class Work:
    """All that an engine may know of a painting."""

    vector: Vectors  # (dimensions,)
    artist: str = ""
    style: str = ""


@dataclass(frozen=True)
class Subject:
    """A tag of the collection's own vocabulary."""

    label: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScoredTitle:
    text: str
    score: float


@dataclass(frozen=True)
class ScoredTag:
    label: str
    score: float
    suggested: bool  # good enough to show to a cataloger


class TitleEngine(Protocol):
    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        """For each work, `TITLES_PER_WORK` different ideas, best first."""


class TagEngine(Protocol):
    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        """For each work, its `limit` best tags (all for None), best first."""
