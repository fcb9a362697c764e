"""A file of any table format as headings and rows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType

from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.formats.pages import MAX_SHEET_BYTES, Page

MAX_ROWS = 1_048_576  # as in a worksheet, which therefore need not be read to its end before it is refused
MAX_CELLS = 50_000_000  # twice the Met's whole export; a small file of short rows under many headings has more
MAX_COLUMNS = 900  # a form takes 1,000 fields
# Modules of this package, each with `pages` for reading and `write`.
_MODULES = dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], "delimited") | {
    ".xlsx": "workbooks",
    ".xlsm": "workbooks",
    ".jsonl": "json_lines",
}
SHEET_SUFFIXES = frozenset(_MODULES)


@dataclass(frozen=True)
class Grid:
    headings: list[str]  # tidied, and ending with the last column
    # Numbered as in the file, and no shorter than the headings. Anything beyond those has slipped there.
    rows: list[tuple[int, list[str]]]
    notes: list[str]
    short_rows: list[int] = field(default_factory=list)  # the numbers of those that had too few separators


def table_format(suffix: str) -> ModuleType:
    return import_module(f"{__package__}.{_MODULES.get(suffix.lower(), 'delimited')}")


def read_grid(path: Path, recognise: Callable[[list[str]], int]) -> Grid:
    """The headings are the row that `recognise` rates highest or, if it rates all 0, the one most like headings.

    Empty rows are left out, and so are the headings where they come again because two exports were joined.
    """
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise Refusal(_("%(file)s is over the limit of 1 GB.") % {"file": path.name})
    with table_format(path.suffix).pages(path) as pages:
        if not (found := _find_headings(pages, recognise)):
            return Grid([], [], [])
        page, position = found
        numbered = enumerate(page.rows_from(position), start=position + page.first_number)
        headings = [one_line(cell) for cell in _trimmed(next(numbered)[1])]
        rows, short_rows, width = [], [], len(headings)
        for number, cells in numbered:
            is_short = len(cells) < width and not page.has_fixed_columns
            if _trimmed(cells) and not _repeats(cells, headings):
                rows.append((number, cells))
                if is_short:
                    short_rows.append(number)
                width = max(width, len(cells)) if page.has_fixed_columns else width
            if len(rows) > MAX_ROWS or width > MAX_COLUMNS or len(rows) * width > MAX_CELLS:
                break
    if len(rows) > MAX_ROWS:
        raise _over_limit(path, _("%(limit)s rows") % {"limit": f"{MAX_ROWS:,}"})
    if width > MAX_COLUMNS:
        raise _over_limit(path, _("%(limit)s columns") % {"limit": f"{MAX_COLUMNS:,}"})
    if len(rows) * width > MAX_CELLS:
        raise _over_limit(path, _("%(limit)s cells") % {"limit": f"{MAX_CELLS:,}"})
    headings += [""] * (width - len(headings))
    for _number, cells in rows:
        cells.extend([""] * (width - len(cells)))
    return Grid(headings, rows, list(page.notes), short_rows)


def _find_headings(pages: list[Page], recognise: Callable[[list[str]], int]) -> tuple[Page, int] | None:
    ratings = {}
    for index, page in enumerate(pages):
        rows_as_long = Counter(map(len, page.top))
        for position, cells in enumerate(page.top):
            if filled := sum(bool(cell.strip()) for cell in cells):
                known = recognise(cells[: MAX_COLUMNS + 1])
                support = len(page.top) if page.has_fixed_columns else rows_as_long[len(cells)]
                ratings[index, position] = (known, 0 if known else (filled - 1) * support)
    if not ratings:
        return None
    index, position = max(ratings, key=ratings.__getitem__)
    return pages[index], position


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _repeats(cells: list[str], headings: list[str]) -> bool:
    return len(cells) == len(headings) and all(map(str.__eq__, map(one_line, cells), headings))


def _over_limit(path: Path, limit: str) -> Refusal:
    return Refusal(_("%(file)s is over the limit of %(limit)s. Split it.") % {"file": path.name, "limit": limit})
