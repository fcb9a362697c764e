"""One classifier for each tag, and the tags whose classifiers do better than their frequency explains."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import entr
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ml.fitting import Plan
from ml.tags.measures import Marks, Scores
from ml.tags.paper.learning import Rows, Trainer
from ml.tags.paper.networks import OnePerTag, outputs

FOLDS = 10
BATCH = 128
COMPONENTS = 64
STEPS = 80  # fixed, since stopping early on a fold would flatter its loss
LEARNING_RATE = 0.003

Numbers = NDArray[np.floating]


@dataclass(frozen=True)
class Trend:
    """A model that knows only a tag's frequency has that frequency's entropy as its loss, so that is the shape."""

    slope: float
    offset: float
    margin: float  # the standard deviation about the trend

    @classmethod
    def through(cls, frequencies: Numbers, losses: Numbers) -> "Trend":
        terms = np.stack([_entropy(frequencies), np.ones(len(frequencies))], axis=1)
        weights = np.linalg.lstsq(terms, losses)[0]
        return cls(float(weights[0]), float(weights[1]), float(np.std(losses - terms @ weights)))

    def at(self, frequencies: Numbers) -> Numbers:
        return self.slope * _entropy(frequencies) + self.offset

    def performant(self, frequencies: Numbers, losses: Numbers, limits: tuple[float, float]) -> Marks:
        """Neither too rare nor too common, and below the trend by more than the margin."""
        gains = np.round(self.at(frequencies) - self.margin - losses, 6)  # a trend through every point selects none
        return (limits[0] <= frequencies) & (frequencies <= limits[1]) & (gains > 0)


def components_of(codes: Tensor, train: Rows) -> Tensor:
    """The code's main directions, which keep thousands of small networks quick."""
    analysis = PCA(min(COMPONENTS, len(train)), random_state=0).fit(codes[train].numpy())
    components = torch.from_numpy(analysis.transform(codes.numpy()))
    return components / components[train].std().clamp(min=1e-6)


def validation_losses(features: Tensor, marks: Marks, trainer: Trainer) -> Numbers:
    """Each tag's mean loss on the training paintings, each judged by the fold that left it out."""
    train = trainer.train
    logits = torch.zeros(len(train), marks.shape[1])
    for kept, held in KFold(FOLDS, shuffle=True, random_state=0).split(train):
        network = _trained(features, marks, replace(trainer, train=train[kept]))
        logits[held] = outputs(network, features[train[held]])
    targets = torch.from_numpy(marks[train]).float()
    return binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(0).double().numpy()


def scores_one_per_tag(features: Tensor, marks: Marks, trainer: Trainer) -> Scores:
    return outputs(_trained(features, marks, trainer), features).numpy()


def _trained(features: Tensor, marks: Marks, trainer: Trainer) -> OnePerTag:
    settings = trainer.settings
    torch.manual_seed(settings.seed)
    network = OnePerTag(features.shape[1], marks[trainer.train])
    epochs = math.ceil(STEPS / math.ceil(len(trainer.train) / BATCH))
    plan = Plan(min(epochs, settings.epochs), BATCH, LEARNING_RATE, settings.seed, weight_decay=0.01)
    trainer.fit_tags("One classifier per tag", network, features, marks, plan)
    return network


def _entropy(frequencies: Numbers) -> Numbers:
    return entr(frequencies) + entr(1 - frequencies)
