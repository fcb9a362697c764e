"""The least of tag engines that trains in epochs, for tests of the machinery around them."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotations.suggestions.recipes import DESCRIPTIONS, RECIPES
from ml.engines import TAGS_PER_WORK, ScoredTag
from ml.stored import Model
from ml.training import Recipe

EPOCH_NOTE = "[an epoch]"


@dataclass(frozen=True)
class Settings:
    epochs: int = 3
    seed: int = 0
    waits_for: str = ""  # a file, until which the training stands still


def register():
    RECIPES["tags"]["linear"] = Recipe(__name__, Settings, fewest_examples=2)
    DESCRIPTIONS["tags"]["linear"] = ""


def train(data, settings, workshop):
    import torch

    from ml.fitting import Plan, fit, weights_of

    labels = sorted({tag for example in data.train for tag in example.tags})
    vectors = torch.tensor(np.stack([example.work.vector for example in data.train]))
    marks = torch.tensor([[float(label in example.tags) for label in labels] for example in data.train])
    torch.manual_seed(settings.seed)
    network = torch.nn.Linear(vectors.shape[1], len(labels))

    def loss_of(batch):
        print(EPOCH_NOTE, flush=True)
        while settings.waits_for and not Path(settings.waits_for).exists():
            time.sleep(0.05)
        device = network.weight.device
        outputs = network(vectors[batch].to(device))
        return torch.nn.functional.binary_cross_entropy_with_logits(outputs, marks[batch].to(device))

    plan = Plan(settings.epochs, len(vectors), learning_rate=0.05, seed=settings.seed, mixed_precision=False)
    fit("Learning", network, loss_of, examples=len(vectors), plan=plan, workshop=workshop)
    return Model(weights_of(network), {"labels": labels})


def load(model, workshop):
    return LinearTags(model.facts["labels"], **model.arrays)


@dataclass
class LinearTags:
    labels: list
    weight: np.ndarray
    bias: np.ndarray

    def suggest(self, works, limit=TAGS_PER_WORK):
        return [self._ranked(self.weight @ work.vector + self.bias)[:limit] for work in works]

    def scorer(self, label):
        return None

    def _ranked(self, logits):
        scores = (1 / (1 + np.exp(-logits))).tolist()
        return [ScoredTag(self.labels[tag], scores[tag], scores[tag] > 0.5) for tag in np.argsort(-logits)]
