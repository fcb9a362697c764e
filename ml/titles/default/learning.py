"""Teaches the network with the titled works, each judged by all the others."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ml.devices import device
from ml.fitting import Plan, fit
from ml.titles.cleaning import without_serial
from ml.titles.default.archive import Archive
from ml.titles.default.clues import NGRAMS, Evidence
from ml.titles.default.network import Weigher
from ml.titles.default.ngrams import Mentions, length_factor
from ml.titles.default.recipe import Settings
from ml.titles.language import tokens
from ml.training import TitledWork, Workshop

BATCH = 32
FULL_PACE = 2000  # with fewer lessons it learns more slowly, and stays nearer to its habits


class Lessons:
    def __init__(
        self, archive: Archive, examples: Sequence[TitledWork], owns: Sequence[int] | None, workshop: Workshop
    ) -> None:
        titles = [tuple(tokens(without_serial(example.title))) for example in examples]
        truths = archive.ngrams.vectors(titles)
        self.cases: list[Evidence] = []
        self._truths = torch.zeros(len(examples), NGRAMS)
        for row, case in enumerate(archive.evidence([example.work for example in examples], owns)):
            workshop.progress("Finding each work's precedents", row + 1, len(examples))
            truth = archive.ngrams.among(Mentions.of(truths, np.array([row])), case.ngrams)
            self._truths[row, truth.ngrams] = torch.from_numpy(truth.weights * length_factor(len(titles[row])))
            self.cases.append(case)

    def loss(self, network: Weigher, batch: Tensor) -> Tensor:
        logits = network([self.cases[row] for row in batch.tolist()])
        return binary_cross_entropy_with_logits(logits, self._truths[batch].to(device()), reduction="sum") / len(batch)


def taught_weigher(lessons: Lessons, checks: Lessons, settings: Settings, workshop: Workshop) -> Weigher:
    torch.manual_seed(settings.seed)
    network = Weigher()

    def validation_loss() -> float:
        batches = torch.arange(len(checks.cases)).split(BATCH)
        return sum(checks.loss(network, batch).item() * len(batch) for batch in batches) / len(checks.cases)

    def schedule(epochs_done: float) -> float:
        share = epochs_done / settings.epochs
        return min(0.05 + 10 * share, math.cos(share * math.pi / 2) ** 2)

    rate = settings.learning_rate * min(1, len(lessons.cases) / FULL_PACE)
    fit(
        "Learning the collection's titles",
        network,
        lambda batch: lessons.loss(network, batch),
        examples=len(lessons.cases),
        plan=Plan(settings.epochs, BATCH, rate, settings.seed, 0.01, schedule, mixed_precision=False),
        workshop=workshop,
        validation_loss=validation_loss if checks.cases else None,
    )
    return network
