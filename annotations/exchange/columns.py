"""The columns that mean something, the headings that they usually have, and how their cells are read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import orjson
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH, PaintingTag, Split
from annotations.collection.provenance import Origin, Provenance, provenance
from annotations.core.text import one_line, paragraphs
from annotations.exchange.formats.lists import parted, parted_terms
from ml.text import words

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class BadCell(Exception):
    """Its text completes a sentence that begins with the column's name."""


@dataclass(frozen=True)
class Field:
    label: "StrOrPromise"
    read: Callable[[str], Any]
    heading: str  # in an export
    usual_headings: str = ""  # of which the first that a sheet has is taken; `heading` leads unless it is among them

    @property
    def headings(self) -> list[str]:
        usual = self.usual_headings.split(", ") if self.usual_headings else []
        return usual if self.heading in usual else [self.heading, *usual]


def _text(tidy: Callable[[str], str], limit: int) -> Callable[[str], str]:
    def read(cell: str) -> str:
        if len(text := cell and tidy(cell)) > limit:
            raise BadCell(_("is longer than %(limit)s characters") % {"limit": f"{limit:,}"})
        return text

    return read


_name, _title = _text(one_line, MAX_NAME_LENGTH), _text(one_line, MAX_TITLE_LENGTH)
_label = lru_cache(maxsize=2**14)(_name)  # for what comes again and again
_person, _model_version = (
    _text(one_line, column.field.max_length or 0) for column in (PaintingTag.person, PaintingTag.model_version)
)
any_text = _text(paragraphs, MAX_TEXT_LENGTH)


def _list(read: Callable[[str], str], part: Callable[[str], list[str]] = parted) -> Callable[[str], list[str]]:
    return lambda cell: list(map(read, part(cell))) if cell else []


def _one_of(meanings: dict[str, Any]) -> Callable[[str], Any]:
    def read(cell: str) -> Any:
        try:
            return meanings[cell if cell in meanings else one_line(cell).casefold()]
        except KeyError:
            choices = ", ".join(filter(None, meanings))
            raise BadCell(
                _("is “%(cell)s”, but must be empty or one of: %(choices)s") % {"cell": cell[:100], "choices": choices}
            ) from None

    return read


def _origins(cell: str) -> dict[str, Provenance]:
    """By the text that each is about, so that a title or tag changed in a spreadsheet does not inherit one."""
    try:
        listed = orjson.loads(cell) if cell.strip() else {}
        return {text: _origin(**source) for text, source in listed.items()}
    except (ValueError, TypeError, AttributeError):
        raise BadCell(_("is not as an export writes it; empty the cell if you have changed it")) from None


@lru_cache(maxsize=1024)
def _origin(origin: str, person: str = "", model_version: str = "") -> Provenance:
    return provenance(Origin(origin), _person(person), _model_version(model_version))


def _dublin_core(*terms: str) -> str:
    """As Omeka S and Omeka Classic head them."""
    return ", ".join(f"{prefix}:{term}" for term in terms for prefix in ("dcterms", "dc", "Dublin Core"))


_IDENTIFIER = f"{_dublin_core('identifier')}, identifier"
_flag = _one_of(
    dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0", ""], False)
)
_split = _one_of({"": "", "validation": Split.VAL.value} | {split: split for split in Split.values})

# In the order of an export.
FIELDS = {
    "museum_id": Field(_("Id"), _name, "id", f"museum id, id, object id, o:id, item id, record id, {_IDENTIFIER}"),
    "accession_number": Field(
        _("Accession number"),
        _name,
        "accession_number",
        "accession no, object number, inventory number, accession num, accession, acc no, acno, object no, "
        f"inventory no, inv no, main reference number, {_IDENTIFIER}",
    ),
    "file_name": Field(
        _("Picture file"), _name, "file", "file name, file, image, image file, image file name, image path, file path"
    ),
    "title": Field(_("Title"), _title, "title", f"object title, primary title, titles, {_dublin_core('title')}"),
    "alternative_titles": Field(
        _("Alternative titles"),
        _list(_title),
        "alternative_titles",
        f"alternative title, other titles, alternate titles, alt titles, {_dublin_core('alternative')}",
    ),
    "artist": Field(
        _("Artist"),
        _label,
        "artist",
        "maker, creator, primary maker, artist display name, artist title, artist name, artist display, "
        f"artist/maker, artists, creators, attribution, display name, {_dublin_core('creator')}",
    ),
    "date": Field(
        _("Date"),
        _label,
        "date",
        "object date, date text, creation date, dated, display date, date display, date made, date created, "
        f"{_dublin_core('date', 'created')}, year",
    ),
    "style": Field(_("Style"), _label, "style", "style title, movement"),
    "description": Field(_("Description"), any_text, "description", _dublin_core("description", "abstract")),
    "tags": Field(
        _("Tags"), _list(_label, parted_terms), "tags", f"subjects, keywords, subject titles, {_dublin_core('subject')}"
    ),
    "medium": Field(_("Medium"), any_text, "medium", f"medium display, technique, materials, {_dublin_core('medium')}"),
    "dimensions": Field(_("Dimensions"), any_text, "dimensions", f"measurements, {_dublin_core('extent')}"),
    "credit_line": Field(_("Credit line"), any_text, "credit_line", "credit"),
    "rights": Field(
        _("Rights"),
        any_text,
        "rights",
        "rights statement, rights and reproduction, copyright, copyright holder, copyright notice, license, licence, "
        + _dublin_core("rights", "license"),
    ),
    "restricted": Field(_("Picture restricted to staff"), _flag, "restricted"),
    "split": Field(_("Training split"), _split, "split"),
    "reviewed": Field(_("Suggestions reviewed"), _flag, "suggestions_reviewed"),
    "tag_uris": Field(_("URIs of the tags"), _list(_label), "tag_uris", "tags aat url, tags wikidata url"),
    "titles_provenance": Field(_("Where the titles came from"), _origins, "titles_provenance"),
    "tags_provenance": Field(_("Where the tags came from"), _origins, "tags_provenance"),
    "record_change": Field(_("Added, changed or deleted"), _label, "record_change"),
}
NUMBERS = ("museum_id", "accession_number")
KEY_FIELDS = (*NUMBERS, "file_name")
LIST_FIELDS = ("alternative_titles", "tags", "tag_uris")  # which several columns may fill
# An export may have these, and an import passes them over: a suggestion is no fact.
CHANGED_AT = "record_changed_at"
SUGGESTION_HEADINGS = ("suggested_titles", "suggested_tags", "suggested_by_models")


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    return "".join(words(heading))


def kept_heading(heading: str) -> str:
    """What an unmapped column is called from now on: never something that an export uses for a field."""
    return f"{heading} (as imported)" if heading_key(heading) in _reserved_keys() else heading


@lru_cache(maxsize=1)
def _reserved_keys() -> set[str]:
    ours = (heading for f in FIELDS.values() for heading in f.headings[: f.headings.index(f.heading) + 1])
    return set(map(heading_key, (*ours, CHANGED_AT, *SUGGESTION_HEADINGS)))
