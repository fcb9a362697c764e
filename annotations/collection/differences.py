"""Revisions in words, for people to read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from annotations.collection.history import BOOKKEEPING, field_label
from annotations.collection.models import Artist, Image, Painting, Revision, Tag


@dataclass(frozen=True)
class Difference:
    field: str
    before: str
    after: str


def described(revisions: Iterable[Revision]) -> list[tuple[Revision, list[Difference]]]:
    revisions = list(revisions)
    names = _Names([side for revision in revisions for side in (revision.before, revision.after)])
    return [(revision, list(_differences(revision, names))) for revision in revisions]


def _differences(revision: Revision, names: "_Names") -> Iterator[Difference]:
    for field, after in revision.after.items():
        before = revision.before[field]
        if field == "titles":
            sides = [(names.title, before[:1], after[:1]), (names.alternative, before[1:], after[1:])]
        elif field == "other_columns":
            sides = [(heading, before.get(heading), after.get(heading)) for heading in before | after]
        else:
            sides = [] if field in BOOKKEEPING else [(names.label(_model_of(revision), field), before, after)]
        for label, was, now in sides:
            if was != now:
                yield Difference(label, names.text(revision, field, was), names.text(revision, field, now))


def _model_of(revision: Revision) -> type[Painting | Artist | Tag]:
    return Painting if revision.painting_id else Artist if revision.artist_id else Tag


class _Names:
    """What the fields and keys in some revisions are called, each looked up once."""

    def __init__(self, sides: list[dict[str, Any]]) -> None:
        def keys(*fields: str) -> set[int]:
            return {side[field] for side in sides for field in fields if side.get(field)}

        self.title, self.alternative = _("Title"), _("Alternative")
        self.label = cache(lambda model, field: capfirst(field_label(model, field)))
        self._artists = Artist.objects.in_bulk(keys("artist_id", "merged_into_id"))
        self._images = Image.objects.in_bulk(keys("image_id"))
        self._tags = Tag.objects.in_bulk(
            {int(tag) for side in sides for tag in side.get("tags", ())} | keys("merged_into_id")
        )

    def text(self, revision: Revision, field: str, value: Any) -> str:
        match field, value:
            case (_, None):
                return ""
            case (_, bool()):
                return _("yes") if value else _("no")
            case ("merged_into_id", pk) if revision.tag_id:
                return str(self._tags[pk])
            case (("artist_id" | "merged_into_id"), pk):
                return str(self._artists[pk])
            case ("image_id", pk):
                return str(self._images[pk])
            case ("tags", tags):
                return "; ".join(str(self._tags[int(tag)]) for tag, source in tags.items() if source)
            case ("titles", titles):
                return "; ".join(title["text"] for title in titles)
            case (_, list()):
                return "; ".join(value)
        return str(value)
