"""All of the paper's experiments, with the default engine beside its models. Importing this loads PyTorch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import PIL.Image
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from ml.engines import Subject, Work
from ml.stored import Model
from ml.tags.default.recipe import RECIPE as DEFAULT_RECIPE
from ml.tags.measures import Marks, Scores
from ml.tags.mining.itemsets import TooManyItemsets, mine, tag_matrix
from ml.tags.mining.sampling import spread
from ml.tags.mining.sentences import Description
from ml.tags.paper import classical, per_tag
from ml.tags.paper.judging import Judge
from ml.tags.paper.learning import Trainer, probabilities
from ml.tags.paper.meta_tags import groupings, tsne_map
from ml.tags.paper.networks import Autoencoder, outputs, small_pictures
from ml.tags.paper.recipe import Experiments
from ml.tags.paper.results import MapPoint, MetaTags, Method, PerTag, Reduction, Results, TagSpace
from ml.training import CannotTrain, Workshop

MOST_TAGS = 400  # of a larger tag space, so many are studied, taken evenly from the commonest to the rarest
RECONSTRUCTIONS = 8

Item = TypeVar("Item")


@dataclass(frozen=True)
class Space:
    """The tags that were mined from the training paintings at one support."""

    support: float
    with_stop_words: bool
    mined: int | None
    labels: list[str]
    marks: Marks


class _NoCheckpoints:
    """Hundreds of short trainings share their stages' names, and none may resume from another."""

    def get(self, stage: str, /) -> None: ...

    def __setitem__(self, stage: str, state: Model, /) -> None: ...


class Laboratory:
    """`works` and `descriptions` run in step, and `judge` says which of them are for what."""

    def __init__(
        self,
        works: Sequence[Work],
        descriptions: Sequence[Description],
        judge: Judge,
        settings: Experiments,
        workshop: Workshop,
    ) -> None:
        self._works, self._descriptions, self._judge = works, descriptions, judge
        self._settings, self._progress = settings, workshop.progress
        self._step = ("Mining the descriptions", 0, 1)
        quiet = replace(workshop, checkpoints=_NoCheckpoints(), progress=lambda *inner: self._still_working())
        self._trainer = Trainer(judge.train, judge.val, settings, quiet)

    def run(self) -> tuple[Results, PIL.Image.Image]:
        """Also gives test pictures in three rows: reconstructed after one epoch, after all, and as they are."""
        settings = self._settings
        supports = sorted({settings.high_support, settings.middle_support, settings.low_support}, reverse=True)
        options = [(support, with_stop_words) for with_stop_words in (True, False) for support in supports]
        spaces = [self._mined(*option) for option in self._steps("Mining the descriptions", options)]
        if not any(space.labels for space in spaces):
            raise CannotTrain("These supports give either no tags or too many. Choose others.")

        self._pictures = small_pictures(self._works, self._progress)
        early = replace(self._trainer, settings=replace(settings, autoencoder_epochs=1)).autoencoder(self._pictures)
        autoencoder, losses = self._autoencoder()
        self._encoder, self._codes = autoencoder.encoder, outputs(autoencoder.encoder, self._pictures)
        self._pixels = avg_pool2d(self._pictures / 255, 4).flatten(1)  # as many numbers as the code has
        self._components = per_tag.components_of(self._codes, self._judge.train)

        merged = [(settings.middle_support, True), (settings.low_support, False)]
        results: Results = {
            "paintings": {part: len(rows) for part, rows in vars(self._judge).items()},
            "autoencoder_losses": losses,
            "frequency_limits": (settings.rarest, settings.commonest),
            "spaces": [
                self._studied(space, f"Tag space {number} of {len(spaces)}", option in merged)
                for number, (space, option) in enumerate(zip(spaces, options, strict=True), 1)
            ],
        }
        shown = self._pictures[self._judge.test[:RECONSTRUCTIONS]]
        return results, _sheet([outputs(early, shown), outputs(autoencoder, shown), shown / 255])

    def _mined(self, support: float, with_stop_words: bool) -> Space:
        training = [self._descriptions[row] for row in self._judge.train]
        try:
            itemsets = mine(training, support, with_stop_words=with_stop_words)
        except TooManyItemsets:
            return Space(support, with_stop_words, None, [], tag_matrix([], self._descriptions))
        studied = spread(itemsets, MOST_TAGS)
        marks = tag_matrix([itemset.lemmas for itemset in studied], self._descriptions)
        return Space(support, with_stop_words, len(itemsets), [itemset.label for itemset in studied], marks)

    def _autoencoder(self) -> tuple[Autoencoder, list[float]]:
        curves: dict[str, list[float]] = {}
        workshop = replace(
            self._trainer.workshop,
            progress=self._progress,
            record_loss=lambda curve, epoch, loss: curves.setdefault(curve, []).append(loss),
        )
        return replace(self._trainer, workshop=workshop).autoencoder(self._pictures), curves["Autoencoder: validation"]

    def _studied(self, space: Space, name: str, with_meta_tags: bool) -> TagSpace:
        result: TagSpace = {
            "support": space.support,
            "with_stop_words": space.with_stop_words,
            "mined": space.mined,
            "tags": len(space.labels),
            "methods": {},
            "meta_tags": [],
            "per_tag": None,
        }
        if not space.labels:
            return result
        methods: list[Method] = [method for method in Method if method not in (Method.RANDOM, Method.COMMONEST)]
        scores = {
            method: self._scores(method, space.labels, space.marks)
            for method in self._steps(f"{name}: comparing the models", methods)
        }
        result["methods"] = {method: self._judge.figures(space.marks, scores[method]) for method in methods}
        result["methods"][Method.RANDOM] = self._judge.random_guess(space.marks)
        result["methods"][Method.COMMONEST] = self._judge.commonest_tags(space.marks)
        self._step = (f"{name}: one classifier per tag", 0, 1)
        result["per_tag"] = self._one_per_tag(space, scores[Method.DEFAULT])
        if with_meta_tags:
            result["meta_tags"] = [
                self._meta_tags(space, method, scores, f"{name}: meta-tags of {method}")
                for method in (Method.FINE_TUNED, Method.FROZEN)
            ]
        return result

    def _scores(self, method: Method, labels: Sequence[str], marks: Marks) -> Scores:
        features = self._pixels if method in (Method.KNN, Method.SVM, Method.MLP) else self._codes
        trainer = self._trainer
        if method in (Method.KNN, Method.CODE_KNN):
            return classical.nearest_neighbours(features.numpy(), marks, trainer.train)
        if method in (Method.SVM, Method.CODE_SVM):
            return classical.support_vectors(features.numpy(), marks, trainer.train, self._still_working)
        if method is Method.DEFAULT:
            workshop = replace(trainer.workshop, subjects=[Subject(label) for label in labels])
            return self._judge.engine_scores(DEFAULT_RECIPE, self._works, labels, marks, workshop)
        classifier = trainer.classifier(features, marks)
        if method is Method.FINE_TUNED:
            return probabilities(trainer.fine_tuned(self._encoder, classifier, self._pictures, marks), self._pictures)
        return probabilities(classifier, features)

    def _meta_tags(self, space: Space, method: Method, scores: dict[Method, Scores], step: str) -> MetaTags:
        vectors = scores[method][self._judge.train].T
        whole = self._judge.comparison(space.marks, scores[method], scores[Method.DEFAULT])
        reductions: list[Reduction] = [{**whole, "share": 1.0, "silhouette": None, "silhouettes": []}]
        found = groupings(vectors, self._settings.seed)
        for grouping in self._steps(step, found):
            marks = grouping.merged(space.marks)
            labels = [space.labels[group[0]] for group in grouping.groups]
            retrained = [self._scores(each, labels, marks) for each in (method, Method.DEFAULT)]
            by_group = [sorted(round(float(s), 3) for s in grouping.silhouettes[group]) for group in grouping.groups]
            comparison = self._judge.comparison(marks, *retrained)
            reductions.append(
                {**comparison, "share": grouping.share, "silhouette": grouping.silhouette, "silhouettes": by_group}
            )
        points: list[MapPoint] = []
        if best := max(found, key=lambda grouping: grouping.silhouette, default=None):
            places = tsne_map(vectors, self._settings.seed).tolist()
            points = [
                {"label": space.labels[tag], "x": places[tag][0], "y": places[tag][1], "meta_tag": number}
                for number, group in enumerate(best.groups)
                for tag in group
            ]
        return {"method": method, "reductions": reductions, "map": points}

    def _one_per_tag(self, space: Space, default_scores: Scores) -> PerTag:
        frequencies = space.marks[self._judge.train].mean(axis=0)
        losses = per_tag.validation_losses(self._components, space.marks, self._trainer)
        trend = per_tag.Trend.through(frequencies, losses)
        kept = trend.performant(frequencies, losses, (self._settings.rarest, self._settings.commonest))
        scores = per_tag.scores_one_per_tag(self._components, space.marks, self._trainer)
        along = np.linspace(frequencies.min(), frequencies.max(), 60)
        return {
            "losses": [
                {"label": label, "frequency": float(frequency), "loss": float(loss), "is_performant": bool(is_kept)}
                for label, frequency, loss, is_kept in zip(space.labels, frequencies, losses, kept, strict=True)
            ],
            "trend": list(zip(along.tolist(), trend.at(along).tolist(), strict=True)),
            "margin": trend.margin,
            "all": self._judge.comparison(space.marks, scores, default_scores),
            "performant": (
                self._judge.comparison(space.marks[:, kept], scores[:, kept], default_scores[:, kept])
                if kept.any()
                else None
            ),
        }

    def _steps(self, step: str, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            self._step = (step, done, len(items))
            self._still_working()
            yield item

    def _still_working(self) -> None:
        """Repeats the present step, which is where a cancellation is noticed."""
        self._progress(*self._step)


def _sheet(rows: Sequence[Tensor]) -> PIL.Image.Image:
    sheet = torch.cat([torch.cat(list(row), dim=2) for row in rows], dim=1)  # (3, height, width)
    return PIL.Image.fromarray((sheet.permute(1, 2, 0) * 255).round().byte().numpy())
