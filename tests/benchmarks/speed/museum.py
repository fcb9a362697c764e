"""Gives imported records what years of use would: pictures, embeddings, suggestions, decisions and ratings.

All of it is made up, since encoding 80,000 real pictures takes hours. The admin is "ada".
"""

import hashlib
import io
import os
import random
from collections import defaultdict

import numpy as np
import PIL.Image
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import connection, transaction

from annotations.accounts.models import Role, User
from annotations.collection.bulk import insert_rows
from annotations.collection.images import original_name, rendition_name
from annotations.collection.models import Action, Change, Image, Painting, PaintingTag, Revision
from annotations.core.batches import batched
from annotations.jobs.models import Job
from annotations.studies.models import DECOY, REAL
from annotations.suggestions import embeddings
from annotations.suggestions.models import STARTER_VERSION, Decision, Outcome, Suggestions
from ml.vectors import unit
from tests.benchmarks.speed import records
from tests.helpers import PASSWORD
from tests.simulated_studies import add_simulated_ratings, simulated_study

DIMENSIONS = 768
SIDE = 32
REVIEWED = 0.25
ONE_COPY_IN = 100


def furnish(data):
    ada = User.objects.create(username="ada", role=Role.ADMIN, password=make_password(PASSWORD))
    with transaction.atomic():
        paintings = list(Painting.objects.order_by("pk").values_list("pk", "artist__name", "style"))
        images = _add_pictures([pk for pk, _artist, _style in paintings])
        tags = defaultdict(list)
        for pk, tag in PaintingTag.objects.values_list("painting", "tag"):
            tags[pk].append(tag)
        _add_embeddings(paintings, images, tags)
        _add_suggestions(paintings, images, records.catalogue(data))
        _add_decisions(ada, [pk for pk, *_rest in paintings[: round(REVIEWED * len(paintings))]], images, tags)
        # For 80,000 paintings, 100,000 ratings of 8,000 titles.
        sampled = list(Painting.objects.select_related("image").order_by("-pk")[: len(paintings) // 40])
        study = simulated_study(ada, sampled, [STARTER_VERSION, "titles-1", REAL, DECOY])
        add_simulated_ratings(study, experts=len(paintings) // 160, others=len(paintings) // 160, hand=100)
        Job.objects.all().delete()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as the server does by itself, a minute later


def _add_pictures(painting_ids):
    """A few pixels of noise each, stored as an import would."""
    chance, images = np.random.default_rng(0), []
    for _pk in painting_ids:
        file = io.BytesIO()
        PIL.Image.fromarray(chance.integers(0, 256, (SIDE, SIDE, 3), np.uint8)).save(file, "JPEG")
        image = {"sha256": hashlib.sha256(file.getvalue()).hexdigest(), "format": "jpg", "width": SIDE, "height": SIDE}
        names = [original_name(Image(**image)), *(rendition_name(image["sha256"], r) for r in ("display", "thumbnail"))]
        original, *renditions = paths = [settings.MEDIA_ROOT / name for name in names]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        original.write_bytes(file.getvalue())
        for rendition in renditions:
            os.link(original, rendition)
        images.append(image)
    keys = dict(zip(painting_ids, insert_rows(Image, images), strict=True))
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE collection_painting SET image_id = %s WHERE id = %s", [r[::-1] for r in keys.items()]
        )
    return keys


def _add_embeddings(paintings, images, tags):
    """Alike where artist, style or tags are, about as far as real ones are."""
    chance = np.random.default_rng(0)
    looks = defaultdict(lambda: unit(chance.standard_normal(DIMENSIONS)))
    for some in batched(paintings):
        vectors = {}
        for pk, artist, style in some:
            subject = unit(np.sum([looks[tag] for tag in tags[pk]], axis=0))
            own = unit(chance.standard_normal(DIMENSIONS))
            vector = unit(2 * looks[None] + looks["artist", artist] + looks["style", style] + subject + 1.3 * own)
            if vectors and pk % ONE_COPY_IN == 0:
                vector = unit(next(reversed(vectors.values())) + 0.1 * own)
            vectors[images[pk]] = vector
        embeddings.save_image_vectors(vectors)


def _add_suggestions(paintings, images, catalogue):
    chance, labels = random.Random(0), records.vocabulary(catalogue)
    for some in batched(paintings):
        rows = [
            {
                "painting_id": pk,
                "image_id": images[pk],
                "artist": artist or "",
                "style": style,
                "titles": [{"text": row["title"], "score": chance.random()} for row in chance.sample(catalogue, 5)],
                "tags": [
                    {"label": label, "score": 1 / (2 + place), "suggested": place < 6}
                    for place, label in enumerate(chance.sample(labels, 20))
                ],
                "titles_version": STARTER_VERSION,
                "tags_version": STARTER_VERSION,
                "certainty": chance.random(),
                "informativeness": chance.random(),
            }
            for pk, artist, style in some
        ]
        insert_rows(Suggestions, rows)


def _add_decisions(by, painting_ids, images, tags):
    """Each keeps its title, and has three of its tags from a suggestion."""
    changes = insert_rows(Change, [{"action": Action.REVIEW.value, "user_id": by.pk}] * len(painting_ids))
    reviewed = {"before": {"reviewed": False}, "after": {"reviewed": True}}
    pairs = zip(painting_ids, changes, strict=True)
    revisions = insert_rows(Revision, [{"painting_id": pk, "change_id": change, **reviewed} for pk, change in pairs])
    decisions = [
        {
            "revision_id": revision,
            "painting_id": pk,
            "image_id": images[pk],
            "tag_id": tag,
            "outcome": (Outcome.ACCEPTED if tag else Outcome.REJECTED).value,
            "model_version": STARTER_VERSION,
        }
        for pk, revision in zip(painting_ids, revisions, strict=True)
        for tag in (None, *tags[pk][:3])
    ]
    insert_rows(Decision, decisions)
    Painting.objects.filter(pk__lte=painting_ids[-1]).update(reviewed=True)
