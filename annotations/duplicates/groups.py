"""The paintings that may be in the catalogue twice."""

from collections import defaultdict
from functools import cache

from django.db.models import Count

from annotations.collection.models import Painting
from annotations.duplicates.finding import picture_families
from annotations.duplicates.models import Distinction, Resemblance

# For each painting, sets of the paintings that it is said to differ from. It may be in them itself.
ToldApart = dict[int, tuple[frozenset[int], ...]]


def duplicate_groups() -> list[list[int]]:
    """The ids of paintings whose pictures are one file or copies, less those told apart. The newest group first."""
    shared = Painting.objects.filter(image__isnull=False).values("image").alias(n=Count("image")).filter(n__gt=1)
    images = shared.union(Resemblance.objects.values("later"), Resemblance.objects.values("earlier"))
    families, members = picture_families(), defaultdict(set)
    for pk, image in Painting.objects.present().filter(image__in=images).values_list("pk", "image"):
        members[families.get(image, image)].add(pk)
    told_apart = _told_apart()
    groups = (_in_doubt(group, told_apart) for group in members.values() if len(group) > 1)
    return sorted(filter(None, groups), key=lambda group: group[-1], reverse=True)


def _told_apart() -> ToldApart:
    found: ToldApart = {}
    for lists in Distinction.objects.values_list("among", "apart"):
        among, apart = map(frozenset, lists)
        for pk in among:
            found[pk] = (*found.get(pk, ()), among if pk in apart else apart)
    return found


def _in_doubt(group: set[int], told_apart: ToldApart) -> list[int]:
    """Those that may still be the same work as another."""
    # Thousands may share one "no picture available", and then they share their distinctions too.
    remaining = cache(group.difference)
    return sorted(pk for pk in group if any(other != pk for other in remaining(*told_apart.get(pk, ()))))
