"""The paper's model as an engine for the catalogue's own tags."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from ml.devices import device
from ml.engines import TAGS_PER_WORK, ScoredTag, Subject, TagScorer, Work
from ml.fitting import load_weights, weights_of
from ml.stored import Model
from ml.tags.measures import best_threshold, marks_of
from ml.tags.paper.learning import Trainer, probabilities
from ml.tags.paper.networks import CODE_SIZE, SIDE, Classifier, Encoder, outputs, small_pictures
from ml.tags.paper.recipe import Settings
from ml.text import label_key
from ml.training import CannotTrain, Dataset, TaggedWork, Workshop
from ml.vectors import best_first


def train(data: Dataset[TaggedWork], settings: Settings, workshop: Workshop) -> Model:
    """As in the paper, a tag that a tagged painting lacks counts as absent."""
    data = Dataset(*([example for example in part if example.tags] for part in (data.train, data.val)))
    if len(data.train) < 2:
        raise CannotTrain("The paper's model needs paintings that have tags, and rejections are not enough.")
    data = data.with_validation(settings.seed)
    examples = [*data.train, *data.val]
    labels = sorted({tag for example in data.train for tag in example.tags})
    marks = marks_of([example.tags for example in examples], labels)
    pictures = small_pictures([example.work for example in examples], workshop.progress)
    trainer = Trainer(np.arange(len(data.train)), np.arange(len(data.train), len(examples)), settings, workshop)

    encoder = trainer.autoencoder(pictures).encoder
    classifier = trainer.classifier(outputs(encoder, pictures), marks)
    network = nn.Sequential(encoder, classifier)
    if settings.fine_tune:
        network = trainer.fine_tuned(encoder, classifier, pictures, marks)
    threshold = min(1.0, best_threshold(marks[trainer.val], probabilities(network, pictures[trainer.val])))
    return Model(weights_of(network), {"labels": labels, "threshold": threshold})


def load(model: Model, workshop: Workshop) -> "PaperTags":
    network = nn.Sequential(Encoder(), Classifier(CODE_SIZE, len(model.facts["labels"])))
    load_weights(network, model.arrays)
    return PaperTags(network, _as_named_today(model.facts["labels"], workshop.subjects), model.facts["threshold"])


class PaperTags:
    """Tags that were merged since the training share a label, which takes the best of their scores."""

    def __init__(self, network: nn.Module, labels: Sequence[str], threshold: float) -> None:
        self._network = network.to(device()).eval()
        self._labels, self._label_of_output = np.unique(labels, return_inverse=True)
        self._threshold = threshold

    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        if not works:
            return []
        scores = np.zeros((len(works), len(self._labels)), np.float32)
        np.maximum.at(scores.T, self._label_of_output, probabilities(self._network, small_pictures(works)).T)
        return [
            [
                ScoredTag(str(self._labels[tag]), float(row[tag]), bool(row[tag] >= self._threshold))
                for tag in best_first(row, len(row) if limit is None else limit)
            ]
            for row in scores
        ]

    def scorer(self, label: str) -> TagScorer | None:
        columns = np.flatnonzero(self._labels[self._label_of_output] == label).tolist()

        def score(pictures: Tensor) -> Tensor:
            return self._network(pictures.to(device()))[:, columns].amax(1).to(pictures.device)

        return TagScorer(score, SIDE) if columns else None


def _as_named_today(labels: Sequence[str], subjects: Sequence[Subject]) -> list[str]:
    today = {label_key(name): subject.label for subject in subjects for name in (*subject.synonyms, subject.label)}
    return [today.get(label_key(label), label) for label in labels]
