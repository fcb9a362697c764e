"""Reads a CSV file as people save it."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.columns import FIELDS, KEY_FIELDS, OTHER, BadCell, heading_key, recognised
from annotations.exchange.paths import FileFinder
from annotations.exchange.records import Record, Source

MAX_SHEET_BYTES = 1024**3
ROWS_ABOVE_HEADINGS = 30
DELIMITERS = ",;\t|"
ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC  # what spreadsheets write

csv.field_size_limit(MAX_SHEET_BYTES)  # cells have limits of their own, which refuse one row and not the file


def read_sheet(path: Path) -> Source:
    text, encoding = _decoded(path)
    delimiter, heading_row = _find_headings(text, path.name)
    rows = _numbered_rows(text, delimiter, heading_row, path.name)
    table = _Table(next(rows)[1], path)
    source = Source(path.name, [table.record(number, cells) for number, cells in rows if table.is_record(cells)])
    if not (text.isascii() or encoding.lower().startswith("utf")):
        note = _("%(file)s was read as %(encoding)s. If accents look wrong, save it as “CSV UTF-8” and import again.")
        source.notes.append(note % {"file": path.name, "encoding": encoding})
    if table.other_headings:
        note = _("These columns match no field, and are kept as they are: %(headings)s.")
        source.notes.append(note % {"headings": ", ".join(table.other_headings)})
    tag_lists = [record.values.get("tags", []) for record in source.records]
    if all(len(tags) < 2 for tags in tag_lists) and (tag := next((t[0] for t in tag_lists if t and "," in t[0]), None)):
        source.notes.append(_("“%(tag)s” is read as one tag. To list several, put | between them.") % {"tag": tag})
    return source


def _decoded(path: Path) -> tuple[str, str]:
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise Refusal(_("%(file)s is over the limit of 1 GB.") % {"file": path.name})
    content = path.read_bytes()
    encoding = chardet.detect(content, encoding_era=ENCODINGS, max_bytes=MAX_SHEET_BYTES, prefer_superset=True)[
        "encoding"
    ]
    if encoding is None:
        raise Refusal(_("%(file)s is not plain text. Save it as “CSV UTF-8”.") % {"file": path.name})
    try:
        return content.decode(encoding), encoding
    except UnicodeDecodeError as error:
        raise Refusal(
            _("%(file)s, line %(line)s: the text is not %(encoding)s like the rest. Save it as “CSV UTF-8”.")
            % {"file": path.name, "line": content.count(b"\n", 0, error.start) + 1, "encoding": encoding}
        ) from error


def _find_headings(text: str, name: str) -> tuple[str, int]:
    """The delimiter and the row, counted from 0, under which the most columns are recognised."""
    candidates = {
        (delimiter, number): recognised(cells).values()
        for delimiter in DELIMITERS
        for number, cells in enumerate(
            islice(_reader(io.StringIO(text[:100_000], newline=""), delimiter), ROWS_ABOVE_HEADINGS)
        )
    }
    keyed = [place for place, fields in candidates.items() if any(key in fields for key in KEY_FIELDS)]
    if not keyed:
        raise Refusal(
            _("%(file)s has no column headed “id”, “accession number” or “file” to tell its paintings apart.")
            % {"file": name}
        )
    return max(keyed, key=lambda place: len(candidates[place]))


def _reader(lines: io.StringIO, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _numbered_rows(text: str, delimiter: str, skipped: int, name: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    number = len(list(islice(_reader(lines, delimiter), skipped)))
    try:
        # Strict, or one unclosed quotation mark would swallow the rows after it.
        for cells in _reader(lines, delimiter, strict=True):
            number += 1
            yield number, cells
    except csv.Error as error:
        raise Refusal(
            _("%(file)s, row %(row)s: a quotation mark is unclosed or misplaced. Inside a quoted cell, write it twice.")
            % {"file": name, "row": number + 1}
        ) from error


class _Table:
    def __init__(self, headings: list[str], path: Path) -> None:
        self._headings = [one_line(heading) for heading in headings]
        self._fields = recognised(headings)
        self._files = FileFinder(path.parent)
        known = {heading_key(headings[position]) for position in self._fields}
        keys = [heading_key(heading) if heading_key(heading) in known else heading for heading in self._headings]
        if twice := next((h for h, key in zip(self._headings, keys, strict=True) if h and keys.count(key) > 1), None):
            raise Refusal(_("%(file)s has two columns headed “%(heading)s”.") % {"file": path.name, "heading": twice})
        self._width = max(position for position, heading in enumerate(self._headings) if heading) + 1

    @property
    def other_headings(self) -> list[str]:
        return [heading for position, heading in enumerate(self._headings) if heading and position not in self._fields]

    def is_record(self, cells: list[str]) -> bool:
        """Not an empty row, nor the headings again where two exports were joined."""
        tidied = [one_line(cell) for cell in cells[: self._width]]
        return any(map(str.strip, cells)) and tidied != self._headings[: self._width]

    def record(self, number: int, cells: list[str]) -> Record:
        record = Record(_("row %(number)s") % {"number": number}, {"other_columns": {}})
        cells = cells + [""] * (self._width - len(cells))
        for position, cell in enumerate(cells[: self._width]):
            heading = self._headings[position] or _("column %(number)s") % {"number": position + 1}
            name = self._fields.get(position)
            try:
                value = (FIELDS[name] if name else OTHER).value(cell)
            except BadCell as reason:
                record.problem = f"“{heading}” {reason}"
                continue
            if name:
                record.values[name] = value
            else:
                record.values["other_columns"][heading] = value
            if name == "file_name" and value:
                record.path, record.file_as_written = self._files.find(cell.strip()), cell

        if any(map(str.strip, cells[self._width :])):
            record.problem = _(
                "it has more cells than there are headings; does a cell hold a separator outside quotation marks?"
            )
        elif not any(record.values.get(key) for key in KEY_FIELDS):
            record.problem = record.problem or _("it has no id, accession number or file")
        return record
