"""Scores every model by one rule: learn from train, choose the threshold on val, be judged on test."""

from collections.abc import Sequence
from dataclasses import dataclass

from ml.engines import TagEngine, Work
from ml.tags import measures
from ml.tags.measures import Marks, Micro, Scores
from ml.tags.paper.learning import Rows
from ml.tags.paper.results import Comparison, Figures
from ml.training import Dataset, Recipe, TaggedWork, Workshop


@dataclass(frozen=True)
class Judge:
    """`marks` and `scores` have a row for every painting."""

    train: Rows
    val: Rows
    test: Rows

    def figures(self, marks: Marks, scores: Scores) -> Figures:
        threshold = measures.best_threshold(marks[self.val], scores[self.val])
        micro = measures.micro(marks[self.test], scores[self.test] >= threshold)
        return self._figures(marks, micro, measures.mean_average_precision(marks[self.test], scores[self.test]))

    def random_guess(self, marks: Marks) -> Figures:
        return self._figures(marks, self._guess(marks), None)

    def commonest_tags(self, marks: Marks) -> Figures:
        return self.figures(marks, measures.commonest_tags(marks[self.train], len(marks))[0])

    def comparison(self, marks: Marks, scores: Scores, default_scores: Scores) -> Comparison:
        return {
            "tags": marks.shape[1],
            "model": self.figures(marks, scores),
            "commonest": self.commonest_tags(marks),
            "default": self.figures(marks, default_scores),
        }

    def engine_scores(
        self,
        recipe: Recipe[TaggedWork, TagEngine],
        works: Sequence[Work],
        labels: Sequence[str],
        marks: Marks,
        workshop: Workshop,
    ) -> Scores:
        """Of an engine that is trained as `retrain` would. The training rows are left at 0."""
        train = [
            TaggedWork(works[row], frozenset(labels[tag] for tag in marks[row].nonzero()[0])) for row in self.train
        ]
        engine = recipe.load(recipe.train(Dataset(train), recipe.settings(), workshop), workshop)
        judged = [*self.val, *self.test]
        scores = marks * 0.0
        scores[judged] = measures.scores_of(engine.suggest([works[row] for row in judged], None), labels)[0]
        return scores

    def _guess(self, marks: Marks) -> Micro:
        return measures.random_guess(marks[self.train], marks[self.test])

    def _figures(self, marks: Marks, micro: Micro, mean_average_precision: float | None) -> Figures:
        return {
            "precision": micro.precision,
            "recall": micro.recall,
            "f1": micro.f1,
            "ratio_f1": measures.ratio_f1(micro, self._guess(marks)),
            "mean_average_precision": mean_average_precision,
        }
