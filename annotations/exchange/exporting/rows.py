"""Paintings as the rows of a table, which an import reads back without loss."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath

from django.db.models import Count, Value
from django.db.models.functions import Coalesce, Lower
from django.utils import timezone

from annotations.collection.models import Painting, PaintingQuerySet
from annotations.exchange.columns import CHANGED_AT, FIELDS, NUMBERS, SUGGESTION_HEADINGS, kept_heading
from annotations.exchange.exporting.changes import with_changes
from annotations.exchange.exporting.options import ExportOptions
from annotations.exchange.exporting.reading import Work
from annotations.exchange.formats.lists import joined, joined_terms
from annotations.exchange.formats.pages import Row
from annotations.exchange.kept_columns import kept_headings
from annotations.exchange.paths import parts_of
from annotations.suggestions.offers import offers_for
from ml.images import SUFFIXES

_AS_STORED = ["accession_number", "artist", "date", "style", "description", "medium", "dimensions", "credit_line"]
_AS_STORED += ["rights", "split"]
_CHANGE = FIELDS["record_change"].heading
MAX_NAME_BYTES = 200  # file systems take 255


class RowMaker:
    def __init__(self, options: ExportOptions, paintings: PaintingQuerySet) -> None:
        self._options = options
        with_others = paintings.exclude(other_columns={}).values_list("other_columns", flat=True)
        others = dict.fromkeys(chain.from_iterable(with_others.iterator()))
        self._others = {heading: kept_heading(heading) for heading in others}
        self.headings = [
            *([_CHANGE, CHANGED_AT] if options.since else []),
            *(field.heading for field in FIELDS.values() if field.heading != _CHANGE),
            *(SUGGESTION_HEADINGS if options.with_suggestions else []),
            *dict.fromkeys([*kept_headings(), *self._others.values()]),
        ]
        named = Painting.objects.present().exclude(file_name="").values(name=Lower("file_name"))
        pictures = named.annotate(pictures=Count(Coalesce("image", Value(0)), distinct=True))
        self._shared_names = {name.lower() for name in pictures.filter(pictures__gt=1).values_list("name", flat=True)}
        self.needs_images = options.with_pictures or bool(self._shared_names)

    def rows(self, works: list[Work]) -> Iterator[tuple[Work, Row]]:
        since = self._options.since
        suggestions = _open_suggestions(works) if self._options.with_suggestions else {}
        for work in with_changes(works, since) if since else works:
            row = self._row(work)
            if since:
                row[_CHANGE] = work["change"]
                row[CHANGED_AT] = timezone.localtime(work["updated_at"]).isoformat(timespec="seconds")
            yield work, row | suggestions.get(work["id"], {})

    def _row(self, work: Work) -> Row:
        titles, tags = work["titles"], work["tags"]
        row = {name: work[name] for name in _AS_STORED}
        for heading in work["other_columns"].keys() & self._others:  # all, unless an import is adding more meanwhile
            row[self._others[heading]] = work["other_columns"][heading]
        return row | {
            "id": work["museum_id"],
            "file": self._file(work),
            "title": titles[0]["text"] if titles else "",
            "alternative_titles": joined([title["text"] for title in titles[1:]]),
            "tags": joined_terms([link.label for link in tags]),
            "tag_uris": joined([link.uri for link in tags]) if any(link.uri for link in tags) else "",
            "restricted": "yes" if work["restricted"] else "no",
            "suggestions_reviewed": "yes" if work["reviewed"] else "no",
            "titles_provenance": {t["text"]: _source(t["origin"], t["person"], t["model_version"]) for t in titles},
            "tags_provenance": {link.label: _source(*link[2:]) for link in tags},
        }

    def _file(self, work: Work) -> str:
        """The name that the museum knows, unless it must tell this picture from another, or be a path in a ZIP file."""
        name, image, packed = work["file_name"], work["image"], self._options.with_pictures
        if not image or work["deleted"]:
            return name
        is_the_key = not any(work[number] for number in NUMBERS)
        is_ambiguous = (packed or is_the_key) and name.lower() in self._shared_names
        if not (is_ambiguous or (packed and not _is_packable(name))):
            return name
        base_name = "".join(parts_of(name)[-1:])
        return f"{image.sha256}/{base_name if _is_packable(base_name) else f'picture.{image.format}'}"


def _open_suggestions(works: list[Work]) -> dict[int, Row]:
    """What review would show, by painting. One that is reviewed has none."""
    unreviewed = Painting.objects.present().filter(pk__in=[work["id"] for work in works], reviewed=False)
    rows = {}
    for pk, offer in offers_for(unreviewed.only("titles", "image")).items():
        versions = dict.fromkeys([offer.titles_version, offer.tags_version, *map(offer.version_of_tag, offer.tags)])
        rows[pk] = dict(zip(SUGGESTION_HEADINGS, map(joined, [offer.titles, offer.tags, list(versions)]), strict=True))
    return rows


@lru_cache(maxsize=1024)
def _source(origin: str, person: str, model_version: str) -> dict[str, str]:
    source = {"origin": origin, "model_version": model_version, "person": person}
    return {key: value for key, value in source.items() if value}


def _is_packable(name: str) -> bool:
    """A picture's path that every system can unpack, and that no import skips as hidden."""
    parts = name.split("/")
    is_plain = all(part and part[0] not in ".~@" and len(part.encode()) <= MAX_NAME_BYTES for part in parts)
    return is_plain and not set(name) & set('\\:*?"<>|') and PurePosixPath(name).suffix.lower() in SUFFIXES
