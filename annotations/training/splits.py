"""Puts each painting into one split, and its near-duplicates with it."""

from itertools import accumulate

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import F, Q
from django.utils.translation import gettext as _

from annotations.collection.images import rendition_name
from annotations.collection.models import Painting, PaintingQuerySet, Split
from annotations.core.batches import IDS_PER_QUERY
from annotations.suggestions import embeddings
from annotations.suggestions.pipeline import embed_all, illustrated, is_embedded
from annotations.training.models import Placement
from ml.duplicates import SKETCH_SIDE, earlier_copies, sketch_of
from ml.progress import Progress

IS_PLACED = Q(placement__image=F("image"), placement__asked_split=F("split"))

# Of two copies that a sheet puts on different sides, the held-out one decides.
_PLACED_FIRST = [Split.TEST.value, Split.VAL.value, Split.TRAIN.value, ""]


def placed(*splits: str) -> PaintingQuerySet:
    return illustrated().filter(IS_PLACED, placement__split__in=splits or Split.values)


def held_out() -> PaintingQuerySet:
    return placed(Split.VAL, Split.TEST)


def assign_splits(progress: Progress, paintings: PaintingQuerySet | None = None) -> None:
    """Embeds those of `paintings` (default: all) that need it, then places every painting that is embedded."""
    embed_all(illustrated() if paintings is None else paintings, progress)
    ready = illustrated().filter(is_embedded())
    unplaced = ready.exclude(pk__in=ready.filter(IS_PLACED)).values_list("pk", "image", "image__sha256", "split")
    waiting = sorted(unplaced, key=lambda row: (_PLACED_FIRST.index(row[3]), row[0]))
    if not waiting:
        return
    # A deleted painting counts: a version may have trained on it, and it may come back.
    standing = Painting.objects.filter(IS_PLACED, is_embedded())
    old = list(Placement.objects.filter(painting__in=standing).order_by("pk"))
    new = []
    for pk, image_id, sha256, asked in waiting:
        split = asked or _drawn_split(sha256)
        placement = Placement(painting_id=pk, image_id=image_id, asked_split=asked, split=split, family=image_id)
        placement.sketch = _sketch(sha256)
        new.append(placement)
        progress(_("Choosing the paintings to hold out"), len(new), len(waiting))

    every = [*old, *new]
    vectors = embeddings.image_vectors(placement.image_id for placement in every)
    originals = earlier_copies(
        np.stack([vectors[placement.image_id] for placement in every]),
        [bytes(placement.sketch) for placement in every],
        start=len(old),
        progress=progress,
    )
    for placement, original in zip(new, originals.tolist(), strict=True):
        if original >= 0:
            placement.family, placement.split = every[original].family, every[original].split
    Placement.objects.bulk_create(
        new,
        batch_size=IDS_PER_QUERY,
        update_conflicts=True,
        unique_fields=["painting"],
        update_fields=["split", "family", "sketch", "image", "asked_split"],
    )


def _drawn_split(sha256: str) -> str:
    """By the picture's hash, so that it is the same in every home."""
    lot = int(sha256, 16) % sum(settings.SPLIT_SHARES)
    return next(split for split, end in zip(Split.values, accumulate(settings.SPLIT_SHARES), strict=True) if lot < end)


def _sketch(sha256: str) -> bytes:
    try:
        with default_storage.open(rendition_name(sha256, "thumbnail")) as file:
            return sketch_of(file.read())
    except OSError:
        return bytes(SKETCH_SIDE**2)  # like no other, so its embedding alone decides
