"""Reads the chosen paintings a batch at a time, so that memory does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotations.collection.models import Image, Painting, PaintingQuerySet, PaintingTag, Tag
from annotations.core.batches import IDS_PER_QUERY, batched
from ml.progress import Progress

# A painting's fields by attribute name, with `artist` as a name, `image` as an `Image` and `tags` as `Link`s.
Work = dict[str, Any]

_BOOKKEEPING = ("imported", "imported_museum_id", "imported_accession_number", "imported_image_id")
_FIELDS = [field.attname for field in Painting._meta.concrete_fields if field.attname not in _BOOKKEEPING]


class Link(NamedTuple):
    label: str
    uri: str
    origin: str
    person: str
    model_version: str


def batches_of(paintings: PaintingQuerySet, progress: Progress, *, images: bool) -> Iterator[list[Work]]:
    """In the order in which they were added, each with its tags in alphabetical order."""
    total, done = paintings.count(), 0
    tags: dict[int, tuple[str, str]] = {}
    progress(_("Exporting"), 0, total)
    rest = paintings
    while works := list(rest.values(*_FIELDS, "artist__name")[:IDS_PER_QUERY]):
        rest = paintings.filter(pk__gt=works[-1]["id"])
        links = _links([work["id"] for work in works], tags)
        pictures = Image.objects.in_bulk({work["image_id"] for work in works} - {None}) if images else {}
        for work in works:
            work["artist"] = work["artist__name"] or ""
            work["tags"], work["image"] = sorted(links[work["id"]]), pictures.get(work["image_id"])
        yield works
        done += len(works)
        progress(_("Exporting"), done, max(done, total))


def _links(painting_ids: list[int], tags: dict[int, tuple[str, str]]) -> dict[int, list[Link]]:
    stored = PaintingTag.objects.filter(painting__in=painting_ids)
    rows = list(stored.values_list("painting", "tag", "origin", "person", "model_version"))
    for some in batched({row[1] for row in rows} - tags.keys()):
        tags |= {
            pk: (label, uri) for pk, label, uri in Tag.objects.filter(pk__in=some).values_list("pk", "label", "uri")
        }
    links = defaultdict(list)
    for row in rows:
        links[row[0]].append(Link._make(tags[row[1]] + row[2:]))
    return links
