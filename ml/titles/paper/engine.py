"""Saved grid features into a transformer that is trained from scratch."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from ml.devices import device, in_batches, mixed_precision
from ml.engines import Pixels, ScoredTitle, Work
from ml.fitting import Plan, fit, load_weights, weights_of
from ml.hub import ModelUnavailable
from ml.stored import Model
from ml.titles.finishing import Finisher, learn_finishing, pictures_of, titles_of
from ml.titles.paper.decoding import Draft, beam_search
from ml.titles.paper.features import GridFeatures
from ml.titles.paper.network import Captioner
from ml.titles.paper.recipe import Settings
from ml.titles.paper.words import PAD, Vocabulary
from ml.training import Dataset, TitledWork, Workshop

STAGE = "Training the transformer"
MAX_WATCHED = 1000  # validation works, which only draw a curve


def train(data: Dataset[TitledWork], settings: Settings, workshop: Workshop) -> Model:
    examples = [*data.train, *data.val[:MAX_WATCHED]]
    pictures, titles = pictures_of([example.work for example in examples]), titles_of(examples)
    features = GridFeatures(settings.backbone, workshop)
    features.save(pictures, workshop.progress)

    trained = len(data.train)
    vocabulary = Vocabulary.learn(titles[:trained])
    numbers = torch.tensor([vocabulary.encode(title) for title in titles])  # (examples, MAX_WORDS + 2)
    torch.manual_seed(settings.seed)
    network = Captioner(settings, cells=features.cells, channels=features.channels, words=len(vocabulary))
    # Starting from each word's frequency saves the few steps that the paper's schedule allows for the pictures.
    counts = numbers[:trained, 1:].flatten().bincount(minlength=len(vocabulary)).index_fill(0, torch.tensor(PAD), 0)
    network.next_word.bias.data = ((counts + 1) / counts.sum()).log()

    def loss_of(rows: Tensor) -> Tensor:
        batch = numbers[rows]
        batch = batch[:, : int((batch != PAD).sum(dim=1).max())].to(device())
        seen = network.look(features.read([pictures[row] for row in rows.tolist()], keep=True))
        logits = network.next_word(network.write(seen, batch[:, None, :-1]))
        return functional.cross_entropy(logits.flatten(0, 2), batch[:, 1:].flatten(), ignore_index=PAD)

    def validation_loss() -> float:
        batches = torch.arange(trained, len(examples)).split(settings.batch_size)
        return float(sum(loss_of(rows) * len(rows) for rows in batches)) / (len(examples) - trained)

    plan = Plan(
        settings.epochs,
        settings.batch_size,
        settings.learning_rate,
        settings.seed,
        schedule=lambda epochs_done: settings.decay ** (epochs_done // settings.decay_every),
    )
    watch = validation_loss if data.val else None
    fit(STAGE, network, loss_of, examples=trained, plan=plan, workshop=workshop, validation_loss=watch)
    facts = {"settings": asdict(settings), "backbone_key": features.key, "words": vocabulary.words}
    return Model(weights_of(network), facts | learn_finishing(titles[:trained]))


def load(model: Model, workshop: Workshop) -> "PaperTitles":
    return PaperTitles(model, workshop)


class PaperTitles:
    def __init__(self, model: Model, workshop: Workshop) -> None:
        self._settings = Settings(**model.facts["settings"])
        self._features = features = GridFeatures(self._settings.backbone, workshop)
        if features.key != model.facts["backbone_key"]:
            raise ModelUnavailable(f"The weights in {self._settings.backbone} have changed since training. Retrain.")
        self._vocabulary = words = Vocabulary(model.facts["words"])
        self._repeatable = torch.tensor(words.repeatable(), device=device())
        self._network = Captioner(self._settings, cells=features.cells, channels=features.channels, words=len(words))
        load_weights(self._network, model.arrays)
        self._network.to(device()).eval()
        self._finisher = Finisher(model.facts, workshop)

    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        batches = in_batches(self._drafts, pictures_of(works), on_cpu=16, on_gpu=256)
        return self._finisher.finish(works, [drafts for batch in batches for drafts in batch])

    @torch.no_grad()
    def _drafts(self, pictures: Sequence[Pixels]) -> list[list[ScoredTitle]]:
        grids = self._features.read(pictures)
        with mixed_precision():
            search = partial(beam_search, self._network, self._network.look(grids), repeatable=self._repeatable)
            beams = search(self._settings.beam_width)
            greedy = search(1) if self._settings.greedy else [[] for _ in pictures]
        return list(map(self._ranked, greedy, beams))

    def _ranked(self, greedy: list[Draft], beams: list[Draft]) -> list[ScoredTitle]:
        ranked = sorted(beams, key=lambda draft: -draft.likelihood)
        if first := next((draft for draft in greedy if draft.must_end), None):  # it leads, so it takes the best score
            ranked.insert(0, first._replace(likelihood=max(draft.likelihood for draft in [first, *beams])))
        return [ScoredTitle(self._vocabulary.decode(draft.words), draft.likelihood) for draft in ranked]
