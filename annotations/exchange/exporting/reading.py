"""Reads the chosen paintings a batch at a time, so that memory does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotations.collection.bulk import among
from annotations.collection.history import BOOKKEEPING
from annotations.collection.models import Image, Painting, PaintingQuerySet, PaintingTag, Tag
from annotations.core.batches import IDS_PER_QUERY
from ml.progress import Progress

# A painting's fields by attribute name, with `artist` as a name, `image` as an `Image` and `tags` as `Link`s.
Work = dict[str, Any]

_FIELDS = [field.attname for field in Painting._meta.concrete_fields if field.attname not in BOOKKEEPING]


class Link(NamedTuple):
    label: str
    uri: str
    origin: str
    person: str
    model_version: str


def batches_of(paintings: PaintingQuerySet, progress: Progress, *, images: bool) -> Iterator[list[Work]]:
    """In the order in which they were added, each with its tags in alphabetical order."""
    total, done = paintings.count(), 0
    known: dict[tuple[Any, ...], Link] = {}
    progress(_("Exporting"), 0, total)
    rest = paintings
    while works := list(rest.values(*_FIELDS, "artist__name")[:IDS_PER_QUERY]):
        rest = paintings.filter(pk__gt=works[-1]["id"])
        links = _links([work["id"] for work in works], known)
        pictures = Image.objects.in_bulk({work["image_id"] for work in works} - {None}) if images else {}
        for work in works:
            work["artist"] = work["artist__name"] or ""
            work["tags"], work["image"] = sorted(links[work["id"]]), pictures.get(work["image_id"])
        yield works
        done += len(works)
        progress(_("Exporting"), done, max(done, total))


def _links(painting_ids: list[int], known: dict[tuple[Any, ...], Link]) -> dict[int, list[Link]]:
    """`known` keeps them from batch to batch, since most paintings have a tag in the same way as others."""
    stored = PaintingTag.objects.filter(painting__in=among(painting_ids))
    rows = [(row[0], row[1:]) for row in stored.values_list("painting", "tag", "origin", "person", "model_version")]
    new = {link for _painting, link in rows} - known.keys()
    tags = Tag.objects.filter(pk__in=among({link[0] for link in new})).in_bulk()
    known |= {link: Link(tags[link[0]].label, tags[link[0]].uri, *link[1:]) for link in new}
    links = defaultdict(list)
    for painting, link in rows:
        links[painting].append(known[link])
    return links
