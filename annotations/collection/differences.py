"""Revisions in words, for people to read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from annotations.collection.history import BOOKKEEPING, field_label
from annotations.collection.models import Artist, Image, Revision, Tag


@dataclass(frozen=True)
class Difference:
    field: str
    before: str
    after: str


def described(revisions: Iterable[Revision]) -> list[tuple[Revision, list[Difference]]]:
    revisions = list(revisions)
    names = _Names([side for revision in revisions for side in (revision.before, revision.after)])
    return [
        (
            revision,
            [
                Difference(
                    capfirst(field_label(revision.record, field)),
                    names.text(field, revision.before[field]),
                    names.text(field, value),
                )
                for field, value in revision.after.items()
                if field not in BOOKKEEPING
            ],
        )
        for revision in revisions
    ]


class _Names:
    """What the keys in some revisions stand for, fetched together."""

    def __init__(self, sides: list[dict[str, Any]]) -> None:
        def keys(*fields: str) -> set[int]:
            return {side[field] for side in sides for field in fields if side.get(field)}

        self._artists = Artist.objects.in_bulk(keys("artist_id", "merged_into_id"))
        self._images = Image.objects.in_bulk(keys("image_id"))
        self._tags = Tag.objects.in_bulk({int(tag) for side in sides for tag in side.get("tags", ())})

    def text(self, field: str, value: Any) -> str:
        match field, value:
            case (_, None):
                return ""
            case (_, bool()):
                return _("yes") if value else _("no")
            case (("artist_id" | "merged_into_id"), pk):
                return str(self._artists[pk])
            case ("image_id", pk):
                return str(self._images[pk])
            case ("tags", tags):
                return "; ".join(str(self._tags[int(tag)]) for tag, source in tags.items() if source)
            case ("titles", titles):
                return "; ".join(title["text"] for title in titles)
            case (_, dict()):
                return "; ".join(f"{name}: {text}" for name, text in value.items())
            case (_, list()):
                return "; ".join(value)
        return str(value)
