"""What an engine is trained on and with, and how it makes itself known."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ml.engines import EmbedPhrases, Subject, Work
from ml.progress import Progress, no_progress
from ml.stored import Model


@dataclass(frozen=True)
class TitledWork:
    """A dataset has each work once."""

    work: Work
    title: str


@dataclass(frozen=True)
class TaggedWork:
    """A tag in neither set is unknown, not absent."""

    work: Work
    tags: frozenset[str]
    rejected: frozenset[str] = frozenset()


Example = TypeVar("Example")
Engine = TypeVar("Engine")


@dataclass(frozen=True)
class Dataset(Generic[Example]):
    train: Sequence[Example]
    val: Sequence[Example] = ()  # to watch and to choose by; empty where the collection is judged on it

    def with_validation(self, seed: int, share: float = 0.1) -> "Dataset[Example]":
        """Holds some of `train` back if there is no `val`."""
        if self.val:
            return self
        count = max(1, round(len(self.train) * share))
        shuffled = [self.train[index] for index in np.random.default_rng(seed).permutation(len(self.train))]
        return Dataset(shuffled[count:], shuffled[:count])


class Checkpoints(Protocol):
    """Outlives the process, for as long as one training lasts."""

    def get(self, stage: str, /) -> Model | None: ...

    def __setitem__(self, stage: str, state: Model, /) -> None: ...


def _record_nothing(curve: str, epoch: int, loss: float) -> None:
    """For trainings that nobody watches."""


@dataclass(frozen=True)
class Workshop:
    """What the application lends an engine, to train it or to load it."""

    embed_phrases: EmbedPhrases  # for the museum's words; each phrase is embedded once and then kept
    embed_starter_phrases: EmbedPhrases  # for the fixed lists that come with the product
    cache: Path  # for saved features; it may be emptied at any time
    subjects: Sequence[Subject] = ()  # the vocabulary of today, which may have changed since training
    progress: Progress = no_progress  # raises when the training is cancelled, so call it every second or so
    record_loss: Callable[[str, int, float], None] = _record_nothing
    checkpoints: Checkpoints = field(default_factory=dict[str, Model])


@dataclass(frozen=True)
class Recipe(Generic[Example, Engine]):
    """An engine that can be trained. Its module is imported only then, so that listing it loads no PyTorch.

    The module has `train(data, settings, workshop) -> Model` and `load(model, workshop) -> Engine`.
    """

    module: str
    settings: type[Any]  # a dataclass of bool, int, float and str with defaults, one of them `seed`
    fewest_examples: int
    works_a_second: float = 100  # roughly, on a CPU; it sizes jobs, and the sample that a slow engine is judged on

    def train(self, data: Dataset[Example], settings: Any, workshop: Workshop) -> Model:
        model: Model = importlib.import_module(self.module).train(data, settings, workshop)
        return model

    def load(self, model: Model, workshop: Workshop) -> Engine:
        engine: Engine = importlib.import_module(self.module).load(model, workshop)
        return engine


class CannotTrain(Exception):
    """The data or the settings do not suit the engine. The text says what is needed."""


def setting(default: Any, meaning: str, *, least: float | None = None, most: float | None = None) -> Any:
    """A field of an engine's settings, with what a form needs to offer and check it."""
    return field(default=default, metadata={"meaning": meaning, "least": least, "most": most})
