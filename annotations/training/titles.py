"""Titles as something to learn and to be judged on."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotations.collection.models import Split
from annotations.suggestions.works import works_from
from annotations.training.judging import Findings, Trial
from annotations.training.material import Row
from annotations.training.scoring import TitleScorer
from annotations.training.styles import StyleGroups
from ml.engines import ScoredTitle, TitleEngine, Work
from ml.metrics.scoring import TitleScores
from ml.metrics.tokens import distinct_share, mean_length
from ml.titles.baselines import best_constant, nearest_titles
from ml.training import TitledWork

SAMPLES = 12
CONSTANT, NEAREST = "constant", "nearest"


def examples(rows: Sequence[Row]) -> list[TitledWork]:
    works = works_from(row.facts for row in rows)
    return [TitledWork(works[row.facts.key], row.labels.taught) for row in rows]


def evaluate(trial: Trial) -> Findings:
    scorer = TitleScorer(trial.progress)
    firsts = {version.name: trial.answers(version, _first_titles) for version in trial.engines}
    titles = {name: [title.text for title in scored] for name, scored in firsts.items()}
    notes = [
        _("For %(count)s paintings %(version)s wrote nothing presentable, and a stock title is scored in its place.")
        % {"count": count, "version": name}
        for name, scored in firsts.items()
        if (count := sum(title.score == 0 for title in scored))
    ]
    if train := examples(trial.material.train):
        titles[CONSTANT] = [best_constant(train, scorer.weights)] * len(trial.works)
        titles[NEAREST] = nearest_titles(train, trial.works)
    references = [row.labels.references for row in trial.rows]
    scores = {method: scorer.score(trial.works, written, references) for method, written in titles.items()}
    own_scores = next(iter(scores.values()))
    results = {
        "methods": [
            {
                "name": method,
                "scores": scores[method].corpus(),
                "intervals": scores[method].intervals(),
                "length": mean_length(written),
                "distinct": distinct_share(written),
            }
            for method, written in titles.items()
        ],
        "constant": titles.get(CONSTANT, [""])[0],
        "reference_length": mean_length([title for group in references for title in group]),
        "meteor_variant": own_scores.meteor_variant,
        "groups": _by_style_group(trial, own_scores),
        "samples": [
            {
                "painting": trial.rows[row].facts.key,
                "sha256": trial.rows[row].facts.sha256,
                "reference": references[row][0],
                "titles": [[version.name, titles[version.name][row]] for version in trial.engines],
            }
            for row in np.random.default_rng(0).permutation(len(references))[:SAMPLES].tolist()
        ],
    }
    return Findings(results, [scores[version.name].items["cider"] for version in trial.engines], scorer.notes + notes)


def _first_titles(engine: TitleEngine, works: list[Work]) -> list[ScoredTitle]:
    return [titles[0] if titles else ScoredTitle("", 0) for titles in engine.suggest(works)]


def _by_style_group(trial: Trial, scores: TitleScores) -> list[dict[str, Any]]:
    groups, material = StyleGroups.current(), trial.material
    members: dict[str, list[Row]] = {name: [] for name in groups.names}
    for row in (*material.train, *material.val, *material.judged):
        members[groups.group_of(row.facts.style)].append(row)
    judged_groups = np.array([groups.group_of(row.facts.style) for row in trial.rows])
    return [
        {
            "name": name,
            "works": dict.fromkeys(Split.values, 0) | Counter(row.split for row in rows),
            "artists": len({row.facts.artist for row in rows} - {""}),
            "judged": (count := int((inside := judged_groups == name).sum())),
            "scores": scores.corpus(inside) if count else {},
            "intervals": scores.intervals(inside) if count else {},
        }
        for name, rows in members.items()
        if rows
    ]
