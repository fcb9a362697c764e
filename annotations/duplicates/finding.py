"""Compares each picture, once, with those that came before it. The list of duplicates and the splits both go by it."""

import math
import time
from collections import defaultdict

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from threadpoolctl import threadpool_limits

from annotations.collection.images import rendition_name
from annotations.collection.models import Image
from annotations.core.storage import stored_bytes
from annotations.duplicates.models import Bookmark, Resemblance, Sketch
from annotations.suggestions import embeddings
from annotations.suggestions.index import picture_index
from ml.duplicates import BLANK_SKETCH, CANDIDATES, SIMILAR_MEANING, are_copies, sketch_of
from ml.progress import Progress, no_progress

PICTURES_AT_ONCE = 128


def current_bookmark() -> Bookmark:
    key = embeddings.encoder_key()
    return Bookmark.objects.filter(pk=key).first() or Bookmark(pk=key)


def compare_new_pictures(progress: Progress, seconds: float = math.inf) -> bool:
    """Returns whether it got through them all in this time. Two at once repeat each other's work, and lose none."""
    compared, embedded = current_bookmark().compared, embeddings.current_embeddings().count()
    step, deadline = _("Looking for duplicates"), time.monotonic() + seconds
    if embedded - compared > PICTURES_AT_ONCE:
        progress(step, compared, embedded)
    else:
        progress = no_progress  # it is over in a moment
    while compared < embedded:
        with threadpool_limits(1, "blas"):  # on a busy machine, threads spend these small products waiting
            compared = min(_compare_from(compared), embedded)
        progress(step, compared, embedded)
        if time.monotonic() > deadline:
            break
    return compared >= embedded


def picture_families() -> dict[int, int]:
    """For each image that is a copy or has one, the id of an image that stands for them all."""
    copies = defaultdict(list)
    for later, earlier in Resemblance.objects.values_list("later", "earlier"):
        copies[later].append(earlier)
        copies[earlier].append(later)
    families: dict[int, int] = {}
    for first in copies:
        reached = [first]
        while reached:
            if (image := reached.pop()) not in families:
                families[image] = first
                reached += copies[image]
    return families


def _compare_from(start: int) -> int:
    with picture_index() as index:
        began = time.monotonic()
        image_ids = index.keys[start : start + PICTURES_AT_ONCE].tolist()
        vectors = embeddings.image_vectors(image_ids)
        closest = index.closest_earlier(np.stack([vectors[pk] for pk in image_ids]), start, CANDIDATES)
    candidates = {
        (later, earlier): cosine
        for later, found in zip(image_ids, closest, strict=True)
        for earlier, cosine in found.items()
        if cosine >= SIMILAR_MEANING
    }
    sketches = _sketches({pk for pair in candidates for pk in pair})
    resemblances = [
        Resemblance(later_id=later, earlier_id=earlier)
        for (later, earlier), cosine in candidates.items()
        if are_copies(cosine, sketches[later], sketches[earlier])
    ]
    seconds_each = (time.monotonic() - began) / len(image_ids)
    with transaction.atomic():
        Resemblance.objects.bulk_create(resemblances, ignore_conflicts=True)
        bookmark = current_bookmark()
        bookmark.compared, bookmark.seconds_each = max(bookmark.compared, start + len(image_ids)), seconds_each
        bookmark.save()
    return bookmark.compared


def _sketches(image_ids: set[int]) -> dict[int, bytes]:
    kept = {pk: bytes(greys) for pk, greys in Sketch.objects.filter(pk__in=image_ids).values_list("pk", "greys")}
    fresh = {}
    for pk, sha256 in Image.objects.filter(pk__in=image_ids - kept.keys()).values_list("pk", "sha256"):
        try:
            fresh[pk] = sketch_of(stored_bytes(rendition_name(sha256, "thumbnail")))
        except OSError:
            kept[pk] = BLANK_SKETCH  # so its embedding alone decides
    Sketch.objects.bulk_create([Sketch(image_id=pk, greys=greys) for pk, greys in fresh.items()], ignore_conflicts=True)
    return kept | fresh
