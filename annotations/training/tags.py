"""Tags as something to learn and to be judged on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from annotations.suggestions.works import works_from
from annotations.training.judging import Findings, Trial
from annotations.training.material import Row
from ml.engines import TagEngine, Work
from ml.tags import measures
from ml.tags.measures import Marks, Micro, Scores
from ml.training import TaggedWork

MOST_TAGS_JUDGED = 500  # the commonest: the others have too few held-out paintings to tell anything
MOST_TAGS_SCORED = 1_500  # for each painting, since the starter's subjects are among them
COMMONEST, RANDOM = "commonest", "random"


def examples(rows: Sequence[Row]) -> list[TaggedWork]:
    works = works_from(row.facts for row in rows)
    return [
        TaggedWork(works[row.facts.key], frozenset(row.labels.references), frozenset(row.labels.rejected))
        for row in rows
    ]


def evaluate(trial: Trial) -> Findings:
    train, judged = ([row.labels.references for row in rows] for rows in (trial.material.train, trial.rows))
    counts = Counter(label for tags in (*judged, *train) for label in tags)
    labels = [label for label, _count in counts.most_common(MOST_TAGS_JUDGED)]
    truth = measures.marks_of(judged, labels)

    def ask(engine: TagEngine, works: list[Work]) -> list[tuple[Any, Any]]:
        return list(zip(*measures.scores_of(engine.suggest(works, MOST_TAGS_SCORED), labels), strict=True))

    answers: dict[str, tuple[Scores, Marks]] = {}
    for version in trial.engines:
        scores, chosen = zip(*trial.answers(version, ask), strict=True)
        answers[version.name] = np.stack(scores), np.stack(chosen)
    occurring = np.flatnonzero(truth.any(axis=0))[:, None]
    precisions = [
        np.array([measures.mean_average_precision(truth[:, column], scores[:, column]) for column in occurring])
        for scores, _chosen in answers.values()
    ]
    calibration = measures.calibration(truth, next(iter(answers.values()))[0])

    guess = None
    if any(train):
        training_truth = measures.marks_of([tags for tags in train if tags], labels)
        answers[COMMONEST] = measures.commonest_tags(training_truth, len(truth))
        guess = measures.random_guess(training_truth, truth)
    methods = [
        _method(name, measures.micro(truth, chosen), guess, measures.mean_average_precision(truth, scores))
        for name, (scores, chosen) in answers.items()
    ]
    methods += [_method(RANDOM, guess, guess, None)] if guess else []
    return Findings({"methods": methods, "tags": len(occurring), "calibration": asdict(calibration)}, precisions)


def _method(name: str, micro: Micro, guess: Micro | None, precision: float | None) -> dict[str, Any]:
    ratio = measures.ratio_f1(micro, guess) if guess else None
    return {"name": name, "scores": asdict(micro) | {"ratio_f1": ratio, "mean_average_precision": precision}}
