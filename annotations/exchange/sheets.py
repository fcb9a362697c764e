"""A sheet's rows as records."""

from pathlib import Path

from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.columns import FIELDS, KEY_FIELDS, OTHER, BadCell, heading_key, recognised
from annotations.exchange.formats.grids import read_grid
from annotations.exchange.paths import FileFinder
from annotations.exchange.records import Record, Source


def read_sheet(path: Path) -> Source:
    grid = read_grid(path, _rating)
    if not _rating(grid.headings):
        raise Refusal(
            _("%(file)s has no column headed “id”, “accession number” or “file” to tell its paintings apart.")
            % {"file": path.name}
        )
    table = _Table(grid.headings, path)
    source = Source(path.name, [table.record(number, cells) for number, cells in grid.rows], grid.notes)
    if table.other_headings:
        note = _("These columns match no field, and are kept as they are: %(headings)s.")
        source.notes.append(note % {"headings": ", ".join(table.other_headings)})
    tag_lists = [record.values.get("tags", []) for record in source.records]
    if all(len(tags) < 2 for tags in tag_lists) and (tag := next((t[0] for t in tag_lists if t and "," in t[0]), None)):
        source.notes.append(_("“%(tag)s” is read as one tag. To list several, put | between them.") % {"tag": tag})
    return source


def _rating(headings: list[str]) -> int:
    fields = recognised(headings).values()
    return len(fields) if any(key in fields for key in KEY_FIELDS) else 0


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
