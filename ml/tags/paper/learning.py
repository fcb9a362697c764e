"""Trains the paper's networks."""

import copy
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from ml.fitting import Plan, fit
from ml.tags.measures import Marks, Scores
from ml.tags.paper.networks import Autoencoder, Classifier, Encoder, as_input, outputs
from ml.tags.paper.recipe import Training
from ml.training import Workshop

Rows = NDArray[np.intp]

BATCH = 64
AUTOENCODER_RATE = 0.003
AUTOENCODER_PICTURES = 3_000  # at most, which bounds its time in a large collection


@dataclass(frozen=True)
class Trainer:
    """Is given the inputs and marks of all paintings, learns from the rows in `train`, and watches those in `val`."""

    train: Rows
    val: Rows
    settings: Training
    workshop: Workshop

    def autoencoder(self, pictures: Tensor, stage: str = "Autoencoder") -> Autoencoder:
        epochs, seed = self.settings.autoencoder_epochs, self.settings.seed
        torch.manual_seed(seed)
        network = Autoencoder()
        seen = pictures[np.random.default_rng(seed).permutation(self.train)[:AUTOENCODER_PICTURES]]
        watched = pictures[self.val[: 2 * BATCH]]

        def loss_of(batch: Tensor) -> Tensor:
            originals = as_input(seen[batch])
            return mse_loss(network(originals).float(), originals)

        fit(
            stage,
            network,
            loss_of,
            examples=len(seen),
            plan=Plan(epochs, BATCH, AUTOENCODER_RATE, seed, schedule=lambda done: min(1, 3 * (1 - done / epochs))),
            workshop=self.workshop,
            validation_loss=lambda: mse_loss(outputs(network, watched), watched / 255).item(),
        )
        return network

    def classifier(self, features: Tensor, marks: Marks) -> Classifier:
        torch.manual_seed(self.settings.seed)
        network = Classifier(features.shape[1], marks.shape[1])
        network.start_from(features[self.train], marks[self.train])
        self.fit_tags("Classifier", network, features, marks, self._plan())
        return network

    def fine_tuned(self, encoder: Encoder, classifier: Classifier, pictures: Tensor, marks: Marks) -> nn.Sequential:
        """Copies of both, trained further as one network. The paper calls it Autoencoder-MLP*."""
        network = copy.deepcopy(nn.Sequential(encoder, classifier))
        self.fit_tags("Fine-tuning", network, pictures, marks, replace(self._plan(), patience=3))
        return network

    def fit_tags(self, stage: str, network: nn.Module, inputs: Tensor, marks: Marks, plan: Plan) -> None:
        targets, train = torch.from_numpy(marks), torch.from_numpy(self.train)

        def loss_of(batch: Tensor) -> Tensor:
            logits = network(as_input(inputs[train[batch]])).float()
            return binary_cross_entropy_with_logits(logits, targets[train[batch]].to(logits))

        def validation_loss() -> float:
            logits = outputs(network, inputs[self.val])
            return binary_cross_entropy_with_logits(logits, targets[self.val].float()).item()

        watched = validation_loss if plan.patience else None
        fit(stage, network, loss_of, examples=len(train), plan=plan, workshop=self.workshop, validation_loss=watched)

    def _plan(self) -> Plan:
        settings = self.settings
        return Plan(settings.epochs, BATCH, settings.learning_rate, settings.seed, weight_decay=0.01, patience=5)


def probabilities(network: nn.Module, inputs: Tensor) -> Scores:
    return outputs(network, inputs).sigmoid().numpy()
