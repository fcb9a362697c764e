"""XLSX. Imported only when needed, since openpyxl is slow to load."""

import io
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from itertools import chain, islice
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.utils.translation import gettext as _
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.xml.constants import MAX_ROW

from annotations.core.errors import Refusal
from annotations.exchange.formats.delimited import cell_text
from annotations.exchange.formats.pages import MAX_SHEET_BYTES, ROWS_ABOVE_HEADINGS, Page, Row
from annotations.exchange.formats.worksheets import Merges, Reader
from annotations.exchange.scratch import scratch_folder

MAX_CELL_LENGTH = 32_767  # in UTF-16, where an emoji counts twice
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError)
_WORKSHEET = "xl/worksheets/sheet1.xml"
_NO_ROWS = re.compile("<sheetData ?/>|<sheetData></sheetData>")
# What XML cannot hold is written as _x001F_, and so is the underscore of text that looks like such an escape.
# To LibreOffice, the middle of scan_x2_final.jpg does.
_NOT_IN_XML = "\x00-\x08\x0b-\x1f\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{1,4}}[_{_NOT_IN_XML}])")


@contextmanager
def pages(path: Path) -> Iterator[list[Page]]:
    with _explaining_damage(path.name), ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename) > MAX_SHEET_BYTES:
            raise Refusal(_("%(file)s is over the limit of 1 GB when unpacked.") % {"file": path.name})
    with path.open("rb") as file:
        with _explaining_damage(path.name), warnings.catch_warnings(action="ignore"):  # of styles that it cannot keep
            reader = Reader(file, read_only=True, keep_links=False)
            reader.read()
        if not reader.visible:
            message = _("%(file)s has no worksheet that can be read. Save it as “Excel Workbook”, not Strict Open XML.")
            raise Refusal(message % {"file": path.name})
        yield [_page(path.name, reader, title) for title in reader.visible]


def _page(name: str, reader: Reader, title: str) -> Page:
    about = {"sheet": title, "others": ", ".join(f"“{other}”" for other in reader.visible if other != title)}
    notes = [_("Only the worksheet “%(sheet)s” was read, and not %(others)s.") % about] if about["others"] else []
    with _explaining_damage(name):
        rows_from = partial(_rows, name, reader, title, reader.merges(title))
    return Page(list(islice(rows_from(0), ROWS_ABOVE_HEADINGS)), rows_from, notes, has_fixed_columns=True)


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = _("%(file)s is damaged, locked by a password or not an Excel workbook. Save it again as .xlsx.")
        raise Refusal(message % {"file": name}) from error


def _rows(name: str, reader: Reader, title: str, merges: Merges, first: int) -> Iterator[list[str]]:
    with _explaining_damage(name):
        merged: dict[int, tuple[str, int]] = {}
        for number, texts in enumerate(islice(reader.rows(title), MAX_ROW), start=1):
            for column, (text, bottom) in merged.items():
                if number <= bottom and any(texts):
                    texts += [""] * (column + 1 - len(texts))
                    texts[column] = text
            merged |= {at: (texts[at], bottom) for at, bottom in merges.get(number, ()) if at < len(texts)}
            if number > first:
                yield texts


def write(file: IO[bytes], headings: list[str], rows: Iterable[Row]) -> None:
    """openpyxl makes the workbook, and its rows are put in as text, which is several times as quick."""
    frame, styles = _empty_workbook(len(headings))
    with ZipFile(frame) as parts, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name in parts.namelist():
            if name != _WORKSHEET:
                archive.writestr(name, parts.read(name))
        start, end = _NO_ROWS.split(parts.read(_WORKSHEET).decode())
        # By way of a file, so that `zipfile` knows its size, and uses ZIP64 only where that needs it.
        with scratch_folder() as folder:
            with (folder / "sheet").open("w", encoding="utf-8", newline="") as sheet:
                sheet.writelines(chain([start, "<sheetData>"], _as_xml(headings, rows, *styles), ["</sheetData>", end]))
            archive.write(folder / "sheet", _WORKSHEET)


def _empty_workbook(width: int) -> tuple[IO[bytes], list[int]]:
    """Also the numbers of its styles for the headings and for the rest."""
    workbook, frame = Workbook(write_only=True), io.BytesIO()
    sheet = workbook.create_sheet("Catalogue")
    sheet.freeze_panes = "A2"
    heading, cell = WriteOnlyCell(sheet), WriteOnlyCell(sheet)
    heading.font = Font(name="Calibri", size=11, bold=True)
    heading.number_format = cell.number_format = "@"  # so that editing 007 or 75.40 leaves it text
    for number in range(1, width + 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width, column.number_format = 24, "@"
    styles = [heading.style_id, cell.style_id]
    workbook.save(frame)
    return frame, styles


def _as_xml(headings: list[str], rows: Iterable[Row], heading_style: int, cell_style: int) -> Iterator[str]:
    """Each cell is a string, and so never a formula or an error, whatever it looks like."""
    letters = list(map(get_column_letter, range(1, len(headings) + 1)))
    for number, row in enumerate(chain([dict(zip(headings, headings, strict=True))], rows), start=1):
        cells = zip(letters, map(row.get, headings), strict=True)
        texts = {letter: _NEEDS_ESCAPE.sub(_escape, cell_text(cell)) for letter, cell in cells if cell}
        if number > MAX_ROW or _overflows_a_cell(texts.values()):
            raise Refusal(_("Row %(row)s does not fit into a worksheet. Export as CSV instead.") % {"row": number})
        rest = f'{number}" s="{cell_style if number > 1 else heading_style}" t="inlineStr"><is><t xml:space="preserve">'
        content = "".join([f'<c r="{letter}{rest}{escape(text, False)}</t></is></c>' for letter, text in texts.items()])
        yield f'<row r="{number}">{content}</row>'


def _overflows_a_cell(texts: Iterable[str]) -> bool:
    long = (text for text in texts if len(text) > MAX_CELL_LENGTH // 2)
    return any(len(text.encode("utf-16-le")) // 2 > MAX_CELL_LENGTH for text in long)


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
