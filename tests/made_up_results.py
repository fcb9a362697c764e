"""What trainings and tag discovery store, in the shape and size that they store it, with figures drawn by chance."""

import random
import secrets
from itertools import pairwise

from django.db.models import Max
from django.utils import timezone

from annotations.collection.models import Painting, Split, Tag
from annotations.discovery import decisions
from annotations.discovery.models import Candidate, MergeProposal, Part, Run
from annotations.jobs.models import Priority
from annotations.jobs.services import enqueue
from annotations.suggestions.embeddings import encoder_key
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.versions import starter
from annotations.training import tasks
from annotations.training.models import Evaluation
from annotations.training.styles import PAPERS_GROUPS
from ml.metrics.names import METRICS
from ml.tags.paper.results import Method

TAGS_STUDIED = 8  # in the experiments, for each of `rows`
WORDS_COUNTED = 100

_chance = random.Random(0).random


def add_versions(by, rows):
    """And a titles version that is still training."""
    curves = {f"Learning: {split}": [_chance() for _epoch in range(40)] for split in ("train", "val")}
    made = {"engine": "default", "requested_by": by, "encoder": encoder_key(), "curves": curves}
    ModelVersion.objects.filter(finished_at=None).update(finished_at=timezone.now())
    latest = {}
    for kind, results in ((Kind.TITLES, _of_titles()), (Kind.TAGS, _of_tags())):
        rival = starter(kind)
        first = ModelVersion.objects.filter(kind=kind).aggregate(last=Max("number"))["last"] + 1
        for number in range(first, first + rows):
            version = ModelVersion.objects.create(kind=kind, number=number, finished_at=timezone.now(), **made)
            figures = {"paintings": 1_000, "score": _chance(), "lead": [0.2, 0.1, 0.3], "results": results}
            Evaluation.objects.create(version=version, rival=rival, **figures)
        latest[kind] = version
    (job,) = enqueue(tasks.train, [({}, 1)], priority=Priority.BULK)
    training = ModelVersion.objects.create(kind=Kind.TITLES, number=latest[Kind.TITLES].number + 1, job=job, **made)
    return {f"{kind}_version": version.pk for kind, version in latest.items()} | {"training": training.pk}


def add_discoveries(by, rows):
    """Each candidate is in one description of twenty, and every fourth has been approved."""
    paintings = list(Painting.objects.order_by("pk").values_list("pk", flat=True))
    Run.objects.all().delete()
    results = {Part.WORDS: _of_words(WORDS_COUNTED * rows), Part.EXPERIMENTS: _of_experiments(TAGS_STUDIED * rows)}
    runs = {
        part: Run.objects.create(part=part, finished_at=timezone.now(), results=results.get(part, {})).pk
        for part in Part.values
    }
    candidates = Candidate.objects.bulk_create(
        Candidate(
            key=(name := secrets.token_hex(6)),
            label=name,
            **_figures("visibility learnt named"),
            painting_count=len(some := paintings[number % 20 % len(paintings) :: 20]),
            examples=[(pk, ["It shows a ", name, " in the distance."]) for pk in some[:8]],
            evidence=dict.fromkeys(some, f"It shows a {name} in the distance, as the artist knew it from his youth."),
        )
        for number in range(rows)
    )
    for candidate in candidates[1::4]:
        decisions.approve(by=by, candidate_id=candidate.pk, label=candidate.label)
    tags = Tag.objects.in_use().order_by("pk")[: rows + 1]
    MergeProposal.objects.all().delete()
    proposals = MergeProposal.objects.bulk_create(
        MergeProposal(first=first, second=second, likeness=_chance(), is_spelling=False, examples=[paintings[:6]] * 2)
        for first, second in pairwise(tags)
    )
    return runs | {"candidate": candidates[0].pk, "proposal": proposals[0].pk, "survivor": proposals[0].first_id}


def _figures(names):
    return {name: _chance() for name in names.split()}


def _of_titles():
    def scored(name):
        scores = {metric: 50 * _chance() for metric in METRICS}
        return {"name": name, "scores": scores, "intervals": {key: [0.9 * s, 1.1 * s] for key, s in scores.items()}}

    facts = {"works": dict.fromkeys(Split.values, 500), "artists": 20, "judged": 100}
    shown = Painting.objects.values_list("pk", "image__sha256")[:12]
    return {
        "methods": [scored(name) | _figures("length distinct") for name in ("new", "starter", "constant", "nearest")],
        "constant": "Landscape",
        "reference_length": 3.5,
        "meteor_variant": "METEOR",
        "groups": [scored(name) | facts for name in PAPERS_GROUPS],
        "samples": [{"painting": pk, "sha256": sha, "reference": "A", "titles": [["new", "B"]]} for pk, sha in shown],
    }


def _scores():
    return _figures("precision recall f1 ratio_f1 mean_average_precision")


def _of_tags():
    return {
        "methods": [{"name": name, "scores": _scores()} for name in ("new", "starter", "commonest", "random")],
        "tags": 500,
        "calibration": {"error": 0.02, "bins": [_figures("confidence accuracy") for _bin in range(10)]},
    }


def _of_words(count):
    levels = [
        {"support": support, "with_stop_words": kept, "itemsets": count, "rules": count}
        | _figures("tags_per_painting tags_margin lift compound_lift")
        for support in (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
        for kept in (False, True)
    ]
    return {
        "descriptions": count,
        "sentences": count,
        "itemsets": [
            {"label": f"word {n}", "words": 1 + n % 3, "paintings": n, **_figures("support lift")} for n in range(count)
        ],
        "rules": [{"given": "a", "then": "b", **_figures("support confidence lift")} for _rule in range(count)],
        "levels": levels,
    }


def _of_experiments(count):
    labels = [f"tag {number}" for number in range(count)]
    compared = {"tags": count, "model": _scores(), "commonest": _scores(), "default": _scores()}
    silhouettes = [[_chance() for _tag in range(TAGS_STUDIED)] for _group in labels[::TAGS_STUDIED]]
    meta_tags = {
        "reductions": [compared | _figures("share silhouette") | {"silhouettes": silhouettes} for _step in range(10)],
        "map": [{"label": label, "meta_tag": n // TAGS_STUDIED, **_figures("x y")} for n, label in enumerate(labels)],
    }
    space = {
        "mined": count,
        "tags": count,
        "methods": {method.value: _scores() for method in Method},
        "meta_tags": [meta_tags | {"method": method.value} for method in (Method.FINE_TUNED, Method.FROZEN)],
        "per_tag": {
            "losses": [{"label": x, "is_performant": _chance() < 0.2, **_figures("frequency loss")} for x in labels],
            "trend": [(step / 20, _chance()) for step in range(20)],
            "margin": 0.01,
            "all": compared,
            "performant": compared,
        },
    }
    return {
        "paintings": dict.fromkeys(Split.values, 1_000),
        "autoencoder_losses": [_chance() for _epoch in range(100)],
        "frequency_limits": (0.05, 0.8),
        "spaces": [
            space | {"support": support, "with_stop_words": kept} | ({} if support == 0.01 else {"meta_tags": []})
            for support in (0.1, 0.05, 0.01)
            for kept in (False, True)
        ],
    }
