"""Paintings as the engines see them."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import PIL.Image
from django.db.models import Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from annotations.collection.images import display_bytes
from annotations.collection.models import Image, Painting, PaintingQuerySet
from annotations.core.errors import Refusal
from annotations.suggestions import embeddings
from ml.engines import Pixels, Work
from ml.images import decoded


class Facts(NamedTuple):
    """What a `Work` is made from, in a form that JSON can keep."""

    key: int
    image_id: int
    sha256: str
    artist: str
    style: str


def facts_of(paintings: PaintingQuerySet) -> list[Facts]:
    rows = paintings.present().filter(image__isnull=False).order_by("pk")
    artist = Coalesce("artist__name", Value(""))
    return [Facts(*row) for row in rows.values_list("pk", "image", "image__sha256", artist, "style")]


def works_from(facts: Iterable[Facts]) -> dict[int, Work]:
    """By painting, for those that are embedded."""
    rows = list(facts)
    vectors = embeddings.image_vectors(row.image_id for row in rows)
    return {
        key: Work(vectors[image_id], artist, style, key, Pixels(sha256, partial(_picture, key, sha256)))
        for key, image_id, sha256, artist, style in rows
        if image_id in vectors
    }


def lost_pictures(paintings: Iterable[Painting]) -> Refusal:
    message = _("The stored picture is missing or damaged for %(names)s. Add its file again, then retry.")
    return Refusal(message % {"names": ", ".join(f"“{painting}”" for painting in paintings)})


def works_of(paintings: PaintingQuerySet) -> dict[int, Work]:
    return works_from(facts_of(paintings))


def _picture(key: int, sha256: str) -> PIL.Image.Image:
    try:
        return decoded(display_bytes(Image(sha256=sha256)))
    except OSError as error:
        raise lost_pictures(Painting.objects.filter(pk=key)) from error
