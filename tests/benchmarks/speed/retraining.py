"""Retrains each kind on the made-up museums, and lets a worker renew every painting's suggestions.

The phrase vectors of the tags and titles are made up and stored first, since the encoder would read 70,000 titles for
about 25 minutes. It does that once for each title, at the rate in the last table. What the engines write while they
are evaluated is really encoded. All but the thumbnails of the pictures are deleted, so none can be encoded again.
"""

from datetime import UTC, datetime
from functools import partial

import numpy as np
from django.core.files.storage import default_storage
from django.db.models import Min

from annotations.collection.images import original_name, rendition_name
from annotations.collection.models import Image
from annotations.core.batches import batched
from annotations.jobs.models import Job
from annotations.suggestions import embeddings
from annotations.suggestions.engines import encoder, live_engines, workshop
from annotations.suggestions.models import Kind, Suggestions
from annotations.suggestions.pipeline import illustrated
from annotations.suggestions.works import works_of
from annotations.training.labels import labels_of
from ml.progress import no_progress
from ml.tags.prompts import subject_phrases
from ml.titles.default.precedents import phrase_of
from ml.vectors import unit
from tests.benchmarks.speed.bench import measured, median_milliseconds, note, table
from tests.benchmarks.speed.museum import DIMENSIONS
from tests.benchmarks.speed.records import catalogue

KINDS = ("tags", "titles")
LIKE_ITS_PICTURE = 0.15
PHRASES_TIMED = 128


def prepare():
    """As if the starter had made the stored suggestions, and the encoder had read the museum's words."""
    chance, works = np.random.default_rng(0), works_of(illustrated())
    shown = {phrase: 0 for subject in workshop(no_progress).subjects for phrase in subject_phrases(subject)}
    shown |= {phrase_of(labels.taught): works[pk].vector for pk, labels in labels_of(Kind.TITLES)}
    for some in batched(shown):
        noise = unit(chance.standard_normal((len(some), DIMENSIONS), np.float32))
        embeddings.save_phrase_vectors(
            {phrase: unit(own + LIKE_ITS_PICTURE * shown[phrase]) for phrase, own in zip(some, noise, strict=True)}
        )
    engines = live_engines(no_progress)
    Suggestions.objects.update(titles_basis=engines.titles_basis, tags_basis=engines.tags_basis)
    for image in Image.objects.iterator():
        default_storage.delete(original_name(image))
        default_storage.delete(rendition_name(image.sha256, "display"))


def first_renewal(kind):
    return Job.objects.filter(batch__kind=f"renew_{kind}").aggregate(first=Min("finished_at"))["first"]


def phrases_a_second(titles):
    embed = partial(encoder(no_progress).embed_phrases, list(map(phrase_of, titles)))
    return 1000 * len(titles) / median_milliseconds(embed, repeats=1)


def run(bench):
    trainings, renewals = ({kind: [] for kind in KINDS} for _ in range(2))
    rows = []
    for size in bench.sizes:
        home = bench.museum(size)
        home.call(prepare, seconds=None)
        for kind in KINDS:
            note(f"Retraining and renewing the {kind} of {size:,} paintings")
            trainings[kind].append(measured(home, "retrain", kind, "--promote"))
            began = datetime.now(UTC)
            renewals[kind].append(cost := measured(home, "worker", "--until-idle"))
            assert home.count(f"suggestions_suggestions where {kind}_version = '{kind}-1'") == size
            assert home.count("suggestions_embedding") == size
            first = f"{(home.call(first_renewal, kind) - began).total_seconds():.1f} s"
            rows.append([kind, f"{size:,}", first, cost, f"{size / cost.seconds:,.0f}"])

    table(
        "Renewing suggestions after a promotion, from the worker's start, with no picture to encode",
        ["", "paintings", "the review queue's next", "all", "paintings a second"],
        rows,
    )
    table(
        f"Growth with {bench.sizes[-1] / bench.sizes[0]:.0f} times the paintings",
        ["", *(f"{size:,}" for size in bench.sizes), "time", "memory"],
        [
            growth("`retrain tags`, which also assigns the splits", trainings["tags"]),
            growth("`retrain titles`", trainings["titles"]),
            *(growth(f"renewing {kind}", costs) for kind, costs in renewals.items()),
        ],
    )
    titles = [row["title"] for row in catalogue(bench.data)[:PHRASES_TIMED]]
    rate = home.call(phrases_a_second, titles)
    table(
        "Reading titles for the first time",
        ["titles a second", "70,000"],
        [[f"{rate:.0f}", f"{70_000 / rate / 60:.0f} min"]],
    )


def growth(name, costs):
    least, most = costs[0], costs[-1]
    return [name, *costs, f"{most.seconds / least.seconds:.1f}×", f"{most.megabytes / least.megabytes:.1f}×"]
