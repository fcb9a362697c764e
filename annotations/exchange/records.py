"""What a folder or a sheet says about its paintings, and what became of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any

from django.utils.translation import gettext

from annotations.collection.differences import Difference
from annotations.collection.outcomes import Outcome
from annotations.collection.provenance import Provenance
from annotations.exchange.columns import FIELDS, NUMBERS, kept_heading
from annotations.exchange.mapping import Column
from ml.text import fold

_NOTHING: Mapping[str, Any] = MappingProxyType({})


@dataclass(slots=True)
class Record:
    place: str  # where to look for it: "row 12", or a file's name
    # Only the columns that the source has, named as in `columns.FIELDS`, with "other_columns" for the rest.
    values: dict[str, Any]
    path: Path | None = None  # of its picture, if that was found
    file_as_written: str = ""
    problem: str = ""  # why it cannot be imported
    remarks: Sequence[str] = ()
    is_picture: bool = False  # no row, so its values come from its file's name
    # Each by the text of a title or tag.
    titles_provenance: Mapping[str, Provenance] = field(default_factory=lambda: _NOTHING)
    tags_provenance: Mapping[str, Provenance] = field(default_factory=lambda: _NOTHING)
    tag_uris: Mapping[str, str] = field(default_factory=lambda: _NOTHING)

    @property
    def why_no_path(self) -> str:
        if self.file_as_written:
            return gettext("the file cannot be opened (No such file or directory)")
        return gettext("%(place)s names no file") % {"place": self.place}

    @property
    def stems(self) -> list[str]:
        """What its picture may be named, if it names none. As `paths.by_stem` has them, the likelier first."""
        return [fold(self.values.get(number, "")) for number in reversed(NUMBERS)]

    @property
    def label(self) -> str:
        """What a person knows it by."""
        number = self.values.get("accession_number") or self.values.get("museum_id")
        return " · ".join(filter(None, [number, self.values.get("title")]))


@dataclass
class Source:
    name: str
    records: list[Record]
    notes: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    signature: str = ""  # of a sheet's headings
    kept_headings: list[str] = field(default_factory=list)  # of the columns that match no field
    came_without_pictures: bool = False  # so that none is missing: all are yet to come

    @property
    def fields_headings(self) -> list[str]:
        """Under which an earlier import, mapped otherwise, may have kept what is now a field."""
        return [kept_heading(column.heading) for column in self.columns if column.use in FIELDS]

    @property
    def is_export(self) -> bool:
        """Whether Artionym wrote it, and not the museum's own system."""
        return any(column.use in ("titles_provenance", "tags_provenance", "reviewed") for column in self.columns)


@dataclass(slots=True)
class Result:
    record: Record
    outcome: Outcome = Outcome.UNCHANGED
    remarks: list[str] = field(default_factory=list)
    differences: Sequence[Difference] = ()
    painting_id: int | None = None
    lacks_picture: bool = False
    has_conflict: bool = False  # a cataloger's value was kept against the record's

    def refuse(self, reason: object) -> None:
        self.outcome, self.remarks = Outcome.REFUSED, [str(reason)]
