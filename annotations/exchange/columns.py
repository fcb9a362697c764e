"""Which columns of a sheet mean what, and how their cells are read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotations.collection.models import MAX_NAME_LENGTH, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH, Split
from annotations.core.text import distinct_lines, one_line, paragraphs
from ml.text import words


class BadCell(Exception):
    """Its text completes a sentence that begins with the column's name."""


@dataclass(frozen=True)
class Field:
    read: Callable[[str], Any]
    max_length: int  # of the value, or of each item in a list
    other_headings: tuple[str, ...] = ()

    def value(self, cell: str) -> Any:
        value = self.read(cell)
        if any(len(str(item)) > self.max_length for item in (value if isinstance(value, list) else [value])):
            raise BadCell(_("is longer than %(limit)s characters") % {"limit": f"{self.max_length:,}"})
        return value


def _items(cell: str) -> list[str]:
    return distinct_lines(one_line(cell).replace("|", "\n"))


def _tags(cell: str) -> list[str]:
    """A comma never separates, since it belongs to names such as "Blake, William"."""
    return sorted(_items(cell if "|" in cell else cell.replace(";", "|")))


def _one_of(meanings: dict[str, Any]) -> Callable[[str], Any]:
    def read(cell: str) -> Any:
        try:
            return meanings[one_line(cell).casefold()]
        except KeyError:
            choices = ", ".join(filter(None, meanings))
            raise BadCell(
                _("is “%(cell)s”, but must be empty or one of: %(choices)s") % {"cell": cell, "choices": choices}
            ) from None

    return read


_FLAG = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0", ""], False)
_SPLIT = {"": "", "validation": Split.VAL.value} | {split: split for split in Split.values}

FIELDS = {
    "museum_id": Field(one_line, MAX_NAME_LENGTH, ("id", "object id")),
    "accession_number": Field(one_line, MAX_NAME_LENGTH, ("accession no", "object number", "inventory number")),
    "file_name": Field(one_line, MAX_NAME_LENGTH, ("file", "image", "image file")),
    "title": Field(one_line, MAX_TITLE_LENGTH),
    "alternative_titles": Field(_items, MAX_TITLE_LENGTH, ("alternative title", "other titles")),
    "artist": Field(one_line, MAX_NAME_LENGTH, ("maker", "creator")),
    "date": Field(one_line, MAX_NAME_LENGTH),
    "style": Field(one_line, MAX_NAME_LENGTH),
    "medium": Field(paragraphs, MAX_TEXT_LENGTH),
    "dimensions": Field(paragraphs, MAX_TEXT_LENGTH),
    "credit_line": Field(paragraphs, MAX_TEXT_LENGTH),
    "description": Field(paragraphs, MAX_TEXT_LENGTH),
    "rights": Field(paragraphs, MAX_TEXT_LENGTH, ("rights statement",)),
    "tags": Field(_tags, MAX_NAME_LENGTH, ("subjects", "keywords")),
    "restricted": Field(_one_of(_FLAG), MAX_NAME_LENGTH),
    "split": Field(_one_of(_SPLIT), MAX_NAME_LENGTH),
}
KEY_FIELDS = ("museum_id", "accession_number", "file_name")
OTHER = Field(paragraphs, MAX_TEXT_LENGTH)


def heading_key(heading: str) -> str:
    return "".join(words(heading))


def recognised(headings: list[str]) -> dict[int, str]:
    """Fields by position. Of two headings for one field, the one that `FIELDS` lists first wins."""
    keys = [heading_key(heading) for heading in headings]
    positions = {}
    for name, field in FIELDS.items():
        if key := next((key for key in map(heading_key, (name, *field.other_headings)) if key in keys), None):
            positions[keys.index(key)] = name
    return positions
