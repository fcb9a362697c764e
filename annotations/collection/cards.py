"""Paintings as a wall shows them: a small picture with its caption."""

from collections.abc import Sequence

from django.core.paginator import Page
from django.http import HttpRequest

from annotations.collection.models import Painting, PaintingQuerySet
from annotations.collection.prepared import prepared
from annotations.core.http import page_of


def cards_of(ids: Sequence[int]) -> list[Painting]:
    """In this order."""
    found = {painting.pk: painting for painting in _cards(ids)}
    return [found[pk] for pk in ids]


def page_of_cards(request: HttpRequest, paintings: PaintingQuerySet, per_page: int) -> Page:
    """Only the keys are paged through, which spares the skipped rows their joins."""
    page = page_of(request, paintings.values_list("pk", flat=True), per_page)
    page.object_list = cards_of(list(page))
    return page


@prepared
def _cards(ids: Sequence[int]) -> PaintingQuerySet:
    return Painting.objects.for_cards().filter(pk__in=ids)
