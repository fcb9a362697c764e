"""Paintings as a wall shows them: a small picture with its caption."""

from collections.abc import Sequence

from annotations.collection.models import Painting, PaintingQuerySet
from annotations.collection.prepared import prepared


def cards_of(ids: Sequence[int]) -> list[Painting]:
    """In this order."""
    found = {painting.pk: painting for painting in _cards(ids)}
    return [found[pk] for pk in ids]


@prepared
def _cards(ids: Sequence[int]) -> PaintingQuerySet:
    return Painting.objects.for_cards().filter(pk__in=ids)
