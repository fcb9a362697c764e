"""Judges a version, beside the live one, on paintings that neither has seen."""

import random
from dataclasses import replace
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotations.suggestions.engines import engine_of, workshop
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.recipes import works_a_second
from annotations.suggestions.versions import live_version
from annotations.suggestions.works import works_from
from annotations.training import tags, titles
from annotations.training.judging import Trial
from annotations.training.material import Material, digest_of, seen_by
from annotations.training.models import Evaluation
from annotations.training.styles import StyleGroups
from ml.hub import ModelUnavailable
from ml.progress import Progress

TASKS: dict[str, Any] = {Kind.TITLES: titles, Kind.TAGS: tags}  # each has `examples` and `evaluate`

FEWEST_TO_COMPARE = 20
FEWEST_FOR_AN_INTERVAL = 10
MOST_JUDGED = 3_000  # more cost minutes, and narrow an interval little
SECONDS_FOR_EACH_ENGINE = 300  # a slower one is judged on a sample


def evaluate(version: ModelVersion, progress: Progress) -> Evaluation:
    """Not yet saved. The splits must have been assigned."""
    lent, material = workshop(progress), Material.current(version.kind)
    evaluation = Evaluation(version=version, basis=_basis(material), paintings=0)
    engines, seen = {version: engine_of(version, lent)}, seen_by(version)
    if (live := live_version(version.kind)) != version:
        try:
            engines[live], seen = engine_of(live, lent), seen | seen_by(live)
            evaluation.rival = live
        except ModelUnavailable as reason:  # retraining is the way out of a damaged version, so it must go on
            evaluation.notes.append(_("It could not be compared with the live version. %(why)s") % {"why": reason})

    rows = [row for row in material.judged if row.facts.key not in seen]
    most = min(MOST_JUDGED, int(SECONDS_FOR_EACH_ENGINE * min(map(works_a_second, engines))))
    if len(rows) > most:
        evaluation.notes.append(_("These are a sample of the %(count)s held-out paintings.") % {"count": len(rows)})
        rows = random.Random(0).sample(rows, most)
    if rows:
        if not version.is_starter:  # its baselines and its table of splits are of what it learnt from
            material = replace(Material.of(version), judged=material.judged)
        works = works_from(row.facts for row in rows)
        trial = Trial(engines, material, rows, [works[row.facts.key] for row in rows], progress)
        findings = TASKS[version.kind].evaluate(trial)
        own, *rivals = findings.main_scores
        evaluation.paintings, evaluation.score, evaluation.results = len(rows), float(own.mean()), findings.results
        evaluation.lead = _lead(own - rivals[0]) if rivals else None
        evaluation.notes += findings.notes
    return evaluation


def current_evaluation(version: ModelVersion, progress: Progress) -> Evaluation:
    """The stored one, unless the held-out paintings or the style groups have changed since."""
    stored = Evaluation.objects.filter(version=version, basis=_basis(Material.current(version.kind))).first()
    if stored is None:
        (stored := evaluate(version, progress)).save()
    return stored


def is_no_worse(evaluation: Evaluation) -> bool:
    """Than the version that is live now, on enough paintings to tell."""
    is_of_the_live_one = evaluation.rival == live_version(evaluation.version.kind)
    if not (is_of_the_live_one and evaluation.lead):
        return False
    return evaluation.paintings >= FEWEST_TO_COMPARE and evaluation.lead[0] >= 0


def _basis(material: Material) -> str:
    return digest_of(material.judged, StyleGroups.current().styles)


def _lead(differences: np.ndarray) -> list[float]:
    """The mean difference and, where there are enough paintings or tags, its 95% interval by a paired bootstrap."""
    if len(differences) < FEWEST_FOR_AN_INTERVAL:
        return [float(differences.mean())]
    draws = np.random.default_rng(0)
    means = [draws.choice(differences, len(differences)).mean() for _ in range(1000)]
    return [float(differences.mean()), *np.percentile(means, [2.5, 97.5]).tolist()]
