"""A sheet's rows as records."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.exchange.columns import FIELDS, KEY_FIELDS, LIST_FIELDS, NUMBERS, BadCell, any_text, kept_heading
from annotations.exchange.formats.grids import Grid, read_grid
from annotations.exchange.formats.pages import OddCell, Oddity
from annotations.exchange.mapping import IGNORE, KEEP, Column, Mapper, signature
from annotations.exchange.paths import by_stem, files_near, paired
from annotations.exchange.records import Record, Source

_MANGLED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+|\d+\.0")  # 1.23457E+11, or the 12.0 of a data frame


def read_sheet(path: Path, *, mapper: Mapper | None = None, pictures: Mapping[str, Path] | None = None) -> Source:
    """Given `pictures`, by name, it reaches no other file. Otherwise its paths are relative to it."""
    mapper = mapper or Mapper()
    grid = read_grid(path, mapper.rating)
    reader = _RowReader(mapper.columns(grid, path.name), grid)
    grid.rows.reverse()
    records = [reader.record(*grid.rows.pop()) for _row in range(len(grid.rows))]  # each frees its row's memory
    source = Source(path.name, records, grid.notes, reader.columns, signature(grid.headings))
    source.kept_headings = list(map(kept_heading, reader.headings_used_as(KEEP)))
    if source.signature in mapper.saved and not mapper.chosen:
        source.notes.append(_("The columns were read as was saved for a sheet with these headings."))
    source.notes += reader.notes(records)

    names = {record.file_as_written.strip() for record in records} - {""}
    files = files_near(path.parent, names) if pictures is None else pictures
    found = paired(names, files, in_any_folder=pictures is not None)
    for record in records:
        if name := found.get(record.file_as_written.strip()):
            record.path = files[name]
    source.came_without_pictures = pictures == {}
    if pictures:
        source.notes += _match_by_number(records, pictures, spare=pictures.keys() - found.values())
    return source


def _match_by_number(records: list[Record], pictures: Mapping[str, Path], spare: set[str]) -> list[str]:
    """Rows that name no file take the picture that is named after them. Returns a note on those left over."""
    stems = by_stem(spare)
    for record in records:
        if not record.file_as_written.strip() and (name := next(filter(None, map(stems.get, record.stems)), None)):
            record.path, record.file_as_written = pictures[name], name
            record.values["file_name"] = FIELDS["file_name"].read(name.rpartition("/")[2])
            spare.discard(name)
    note = ngettext(
        "No row names the picture %(name)s, which was left out.",
        "No row names %(count)s of the pictures, such as %(name)s. They were left out.",
        len(spare),
    )
    return [note % {"count": f"{len(spare):,}", "name": min(spare)}] if spare else []


class _RowReader:
    def __init__(self, columns: list[Column], grid: Grid) -> None:
        self.columns = columns
        self._headings, self._short_rows = grid.headings, grid.short_rows
        readers = {name: field.read for name, field in FIELDS.items()} | {KEEP: any_text}
        self._plan = [
            (position, column.use, kept_heading(column.heading), readers[column.use])
            for position, column in enumerate(columns)
            if column.use != IGNORE
        ]
        self._place = _("row %(number)s")
        self._odd_cells: dict[tuple[int, Oddity], str] = {}

    def record(self, number: int, cells: list[str]) -> Record:
        others: dict[str, str] = {}
        values: dict[str, Any] = {"other_columns": others}
        record = Record(self._place % {"number": number}, values)
        for position, use, heading, read in self._plan:
            cell = cells[position]
            try:
                value = read(self._judged(cell, position) if isinstance(cell, OddCell) else cell)
            except BadCell as reason:
                record.problem = f"“{self.columns[position].heading}” {reason}"
                continue
            if use == KEEP:
                others[heading] = value
            elif use in LIST_FIELDS and use in values:
                values[use] += value
            else:
                values[use] = value
                if use == "file_name" and value:
                    record.file_as_written = cell
        self._finish_lists(record)

        if len(cells) > len(self.columns):
            record.problem = _(
                "it has more cells than there are headings; does a cell hold a separator outside quotation marks?"
            )
        elif values.pop("record_change", "") in ("deleted", "withdrawn"):
            record.problem = _("the file lists it as deleted, and an import deletes nothing")
        elif not any(map(values.get, KEY_FIELDS)):
            record.problem = record.problem or _("it has no id, accession number or file")
        return record

    def _judged(self, cell: OddCell, position: int) -> str:
        if cell.oddity == Oddity.FORMULA and self.columns[position].use != KEEP:
            message = _("holds the formula %(cell)s without its result; open the file in a spreadsheet and save it")
            raise BadCell(message % {"cell": cell[:100]})
        if cell.oddity == Oddity.ERROR and self.columns[position].use != KEEP:
            raise BadCell(_("shows the error %(cell)s") % {"cell": cell})
        self._odd_cells.setdefault((position, cell.oddity), cell)
        return str(cell)

    def _finish_lists(self, record: Record) -> None:
        values = record.values
        record.titles_provenance = values.pop("titles_provenance", record.titles_provenance)
        record.tags_provenance = values.pop("tags_provenance", record.tags_provenance)
        uris, tags = values.pop("tag_uris", []), values.get("tags", [])
        if tags:
            values["tags"] = sorted(set(tags) - {""})
        if values.get("alternative_titles"):
            values["alternative_titles"] = list(dict.fromkeys(filter(None, values["alternative_titles"])))
        if any(uris):
            labels = sorted(record.tags_provenance) or tags  # as exported, whatever was done to the tags since
            if len(labels) == len(uris):
                record.tag_uris = {label: uri for label, uri in zip(labels, uris, strict=True) if uri and label in tags}
            else:
                record.remarks = [_("its URIs were left out, since there is not one for each tag")]

    def headings_used_as(self, use: str) -> list[str]:
        """Leaves out the columns that have none."""
        return [c.heading for c, written in zip(self.columns, self._headings, strict=True) if written and c.use == use]

    def notes(self, records: list[Record]) -> Iterator[str]:
        notes = {
            KEEP: _("These columns match no field, and are kept as they are: %(headings)s."),
            IGNORE: _("These columns were left out: %(headings)s."),
        }
        for use, note in notes.items():
            if headings := self.headings_used_as(use):
                yield note % {"headings": ", ".join(headings)}
        if self._short_rows:
            yield _(
                "Rows with fewer cells than there are headings: %(count)s, from row %(first)s. Check them: a cell may "
                "hold a line break outside quotation marks, or the file may be cut short."
            ) % {"count": f"{len(self._short_rows):,}", "first": self._short_rows[0]}
        yield from self._notes_on_odd_cells()
        for column in self.columns:
            numbers = (record.values.get(column.use, "") for record in records if column.use in NUMBERS)
            if number := next(filter(_MANGLED_NUMBER.fullmatch, numbers), None):
                note = _("“%(heading)s” is read as text, and has %(number)s. Has a program taken it for a number?")
                yield note % {"heading": column.heading, "number": number}
        lists = [record.values.get("tags", ()) for record in records]
        if all(len(tags) < 2 for tags in lists) and (tag := next((t[0] for t in lists if t and "," in t[0]), None)):
            yield _("“%(tag)s” is read as one tag. To list several, put | between them.") % {"tag": tag}

    def _notes_on_odd_cells(self) -> Iterator[str]:
        notes = {
            Oddity.REINTERPRETED: _(
                "“%(heading)s” holds numbers or dates, such as %(cell)s, and not text. Check them: a spreadsheet turns "
                "75.40 into 75.4, unless the column is formatted as text before they are entered."
            ),
            Oddity.UNFORMATTED: _("“%(heading)s” is read as in %(cell)s, and may look otherwise in your spreadsheet."),
            Oddity.FORMULA: _("“%(heading)s” holds formulas without their results, and they are kept as text."),
            Oddity.ERROR: _("“%(heading)s” shows errors such as %(cell)s, which are kept as text."),
        }
        for (position, oddity), cell in self._odd_cells.items():
            column = self.columns[position]
            if oddity != Oddity.REINTERPRETED or column.use in NUMBERS:
                yield notes[oddity] % {"heading": column.heading, "cell": cell[:100]}
