"""Puts each painting into one split, and its near-duplicates with it."""

from itertools import accumulate

from django.conf import settings
from django.db.models import F, Q

from annotations.collection.models import Painting, PaintingQuerySet, Split
from annotations.core.batches import IDS_PER_QUERY
from annotations.duplicates.finding import compare_new_pictures, picture_families
from annotations.suggestions.pipeline import embed_all, illustrated, is_embedded
from annotations.training.models import Placement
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
    # A deleted painting counts: a version may have trained on it, and it may come back.
    standing = Placement.objects.filter(painting__in=Painting.objects.filter(IS_PLACED))
    placements = sorted(standing, key=lambda old: (old.split != Split.TRAIN, old.pk))  # what was taught cannot judge
    for pk, image_id, sha256, asked in waiting:
        split = asked or _drawn_split(sha256)
        placements.append(Placement(painting_id=pk, image_id=image_id, asked_split=asked, split=split, family=image_id))

    compare_new_pictures(progress)
    families, firsts, changed = picture_families(), dict[int, Placement](), []
    for placement in placements:
        first = firsts.setdefault(families.get(placement.image_id, placement.image_id), placement)
        # One that has its place moves only if it has turned out to be a copy, as a third picture can show.
        if placement._state.adding or (placement.family, placement.split) != (first.family, first.split):
            placement.family, placement.split = first.family, first.split
            changed.append(placement)
    Placement.objects.bulk_create(
        changed,
        batch_size=IDS_PER_QUERY,
        update_conflicts=True,
        unique_fields=["painting"],
        update_fields=["split", "family", "image", "asked_split"],
    )


def _drawn_split(sha256: str) -> str:
    """By the picture's hash, so that it is the same in every home."""
    lot = int(sha256, 16) % sum(settings.SPLIT_SHARES)
    return next(split for split, end in zip(Split.values, accumulate(settings.SPLIT_SHARES), strict=True) if lot < end)
