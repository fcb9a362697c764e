"""XLSX, with each cell as the person saw it. Imported only when needed, since openpyxl is slow to load."""

import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from defusedxml.ElementTree import iterparse
from django.utils.translation import gettext as _
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import MAX_ROW, SHARED_STRINGS, SHEET_MAIN_NS

from annotations.core.errors import Refusal
from annotations.exchange.formats.delimited import cell_text
from annotations.exchange.formats.number_formats import plain_date, plain_number, shown_date, shown_number
from annotations.exchange.formats.pages import MAX_SHEET_BYTES, ROWS_ABOVE_HEADINGS, OddCell, Oddity, Page, Row

MAX_CELL_LENGTH = 32_767
EXACT_DIGITS = 15  # a spreadsheet turns any more into zeros
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError)
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
# What XML cannot hold is written as _x001F_, and so is the underscore of text that looks like such an escape.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

Merges = dict[int, list[tuple[int, int]]]  # by its first row, each merged cell's column and last row


@contextmanager
def pages(path: Path) -> Iterator[list[Page]]:
    with _explaining_damage(path.name), ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename) > MAX_SHEET_BYTES:
            raise Refusal(_("%(file)s is over the limit of 1 GB when unpacked.") % {"file": path.name})
    with _opened(path, results=False) as reader:
        if not (sheets := [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]):
            message = _("%(file)s has no worksheet that can be read. Save it as “Excel Workbook”, not Strict Open XML.")
            raise Refusal(message % {"file": path.name})
        with _explaining_damage(path.name):
            merges = reader.merges()
        yield [_page(path, sheet, sheets, merges[sheet.title]) for sheet in sheets]


def _page(path: Path, sheet: Any, sheets: list[Any], merges: Merges) -> Page:
    sheet.reset_dimensions()  # which many programs state wrongly
    about = {"sheet": sheet.title, "others": ", ".join(f"“{other.title}”" for other in sheets if other is not sheet)}
    notes = [_("Only the worksheet “%(sheet)s” was read, and not %(others)s.") % about] if about["others"] else []
    rows_from = partial(_rows, path, sheet, merges)
    return Page(list(islice(rows_from(0), ROWS_ABOVE_HEADINGS)), rows_from, notes, has_fixed_columns=True)


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Leaves escapes whole. openpyxl undoes half of them, after which "_x000D_" may be text or a line break."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as source:
                for _event, node in iterparse(source):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()

    def merges(self) -> dict[str, Merges]:
        """By worksheet. A streamed one does not tell."""
        found: dict[str, Merges] = defaultdict(lambda: defaultdict(list))
        for sheet, part in self.parser.find_sheets():
            for span in _MERGED.findall(self.archive.read(part.target)):
                column, top, _last_column, bottom = range_boundaries(span.decode())
                found[sheet.name][top].append((column - 1, bottom))
        return found


@contextmanager
def _opened(path: Path, *, results: bool) -> Iterator[_Reader]:
    """A workbook gives either its formulas or their saved results."""
    with path.open("rb") as file:
        with _explaining_damage(path.name), warnings.catch_warnings(action="ignore"):  # of styles that it cannot keep
            reader = _Reader(file, read_only=True, data_only=results, keep_links=False)
            reader.read()
        yield reader


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = _("%(file)s is damaged, locked by a password or not an Excel workbook. Save it again as .xlsx.")
        raise Refusal(message % {"file": name}) from error


def _rows(path: Path, sheet: Any, merges: Merges, first: int) -> Iterator[list[str]]:
    with _explaining_damage(path.name), closing(_numbered_results(path, sheet.title)) as results:
        merged: dict[int, tuple[str, int]] = {}
        for number, cells in enumerate(islice(sheet.iter_rows(), MAX_ROW), start=1):
            if any(cell.data_type == "f" for cell in cells):
                saved = next(row for row_number, row in results if row_number == number)
                texts = [_shown_result(cell, result) for cell, result in zip(cells, saved, strict=True)]
            else:
                texts = [_shown(cell) for cell in cells]
            for column, (text, bottom) in merged.items():
                if number <= bottom and any(texts):
                    texts += [""] * (column + 1 - len(texts))
                    texts[column] = text
            merged |= {at: (texts[at], bottom) for at, bottom in merges.get(number, ()) if at < len(texts)}
            if number > first:
                yield texts


def _numbered_results(path: Path, title: str) -> Any:
    """Reads the file a second time, and so only once a formula has been met."""
    with _opened(path, results=True) as reader:
        reader.wb[title].reset_dimensions()
        yield from enumerate(reader.wb[title].iter_rows(), start=1)


def _shown_result(cell: Any, result: Any) -> str:
    if cell.data_type == "f" and result.value is None and result.data_type != "str":
        return OddCell.of(getattr(cell.value, "text", cell.value), Oddity.FORMULA)
    return _shown(result)


def _shown(cell: Any) -> str:
    if (value := cell.value) is None:
        return ""
    if isinstance(value, str):
        return OddCell.of(value, Oddity.ERROR) if cell.data_type == "e" else unescape(value)
    if isinstance(value, bool):
        return str(value).upper()
    is_number = isinstance(value, int | float)
    shown = (shown_number if is_number else shown_date)(value, cell.number_format)
    if shown is None:
        return OddCell.of(plain_number(value) if is_number else plain_date(value), Oddity.UNFORMATTED)
    if is_number and value % 1 == 0 and abs(value) < 10**EXACT_DIGITS:
        return shown
    return OddCell.of(shown, Oddity.REINTERPRETED)


def write(file: IO[bytes], headings: list[str], rows: Iterable[Row]) -> None:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Catalogue")
    sheet.freeze_panes = "A2"
    cells = [WriteOnlyCell(sheet) for _heading in headings]  # used again for every row
    for number, cell in enumerate(cells, start=1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = 24
        column.number_format = cell.number_format = "@"  # so that editing 007 or 75.40 leaves it text
        cell.font = Font(name="Calibri", size=11, bold=True)

    for number, row in enumerate(chain([dict(zip(headings, headings, strict=True))], rows), start=1):
        texts = [_NEEDS_ESCAPE.sub(_escape, cell_text(row.get(heading))) for heading in headings]
        if number > MAX_ROW or max(map(len, texts)) > MAX_CELL_LENGTH:
            sheet.close()
            raise Refusal(_("Row %(row)s does not fit into a worksheet. Export as CSV instead.") % {"row": number})
        for cell, text in zip(cells, texts, strict=True):
            cell.value, cell.data_type = text, "s"  # never a formula or an error, whatever it looks like
            if number == 2:
                cell.font = Font(name="Calibri", size=11)
        sheet.append([cell if cell.value else None for cell in cells])
    workbook.save(file)


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
