"""What catalogers said of the training paintings: a sparse matrix with a row for each, and a column for each tag."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from ml.engines import Work
from ml.stored import Model
from ml.tags.matching import Matcher
from ml.training import TaggedWork

ACCEPTED, REJECTED = 1, -1  # and 0 for unknown
REJECTION_TARGET = -0.25  # below that of an unknown tag, which is 0
NOT_CATALOGUED = -1

_PARTS = ("data", "indices", "indptr")


def answers_of(examples: Sequence[TaggedWork], matcher: Matcher) -> tuple[list[int], csr_array]:
    """The matcher's place for each column, and the matrix. Only tags that have an answer get a column."""
    said = {
        (row, matcher.place_of(label)): answer
        for row, example in enumerate(examples)
        for labels, answer in ((example.rejected, REJECTED), (example.tags, ACCEPTED))
        for label in labels
    }
    rows, places = np.array(list(said)).T
    places, columns = np.unique(places, return_inverse=True)
    return places.tolist(), csr_array((np.array(list(said.values()), np.int8), (rows, columns)))


def answers_as_arrays(answers: csr_array) -> dict[str, NDArray[Any]]:
    return {f"answers.{part}": getattr(answers, part) for part in _PARTS}


def answers_in(model: Model) -> csr_array:
    return csr_array(tuple(model.arrays[f"answers.{part}"] for part in _PARTS), copy=True)


def counts_of(answers: csr_array, answer: int) -> Tensor:
    return torch.from_numpy((answers == answer).sum(axis=0)).float()


def targets_of(answers: NDArray[np.int8]) -> Tensor:
    return torch.from_numpy(answers).float().clamp(min=REJECTION_TARGET)


def fingerprint(work: Work) -> int:
    """Recognises a training painting later, unless its picture has been replaced."""
    if work.key is None:
        return NOT_CATALOGUED
    return work.key << 32 | zlib.crc32(work.vector.astype(np.float16).tobytes())
