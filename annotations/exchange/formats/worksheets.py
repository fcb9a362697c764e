"""A workbook's cells as the person saw them. Text, which most are, is read without openpyxl's slow objects."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from defusedxml import ElementTree as Defused
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from annotations.exchange.formats.number_formats import plain_date, plain_number, shown_date, shown_number
from annotations.exchange.formats.pages import OddCell, Oddity

EXACT_DIGITS = 15  # a spreadsheet turns any more into zeros
_STRING, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("si", "r", "t"))
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")

Merges = dict[int, list[tuple[int, int]]]  # by its first row, each merged cell's column and last row


class Reader(ExcelReader):
    visible: dict[str, str]  # by title, each worksheet's part of the archive

    def read_strings(self) -> None:
        """openpyxl undoes half of the escapes, after which "_x000D_" may be text or a line break."""
        if part := self.package.find(SHARED_STRINGS):
            self.shared_strings += map(_string, self._elements(part.PartName[1:], _STRING))

    def read_worksheets(self) -> None:
        self.visible = {
            sheet.name: part.target
            for sheet, part in self.parser.find_sheets()
            if sheet.state == "visible" and part.target in self.valid_files and "chartsheet" not in part.Type
        }

    def merges(self, title: str) -> Merges:
        """They stand after the rows."""
        found: Merges = defaultdict(list)
        content = self.archive.read(self.visible[title])
        for span in _MERGED.findall(content) if b"mergeCell" in content else ():
            column, top, _last_column, bottom = range_boundaries(span.decode())
            found[top].append((column - 1, bottom))
        return found

    def rows(self, title: str) -> Iterator[list[str]]:
        """From the first, with an empty one for each that the file leaves out."""
        parser, last = _Parser(self), 0
        for row in self._elements(self.visible[title], ROW_TAG):
            number, cells = parser.parse_row(row)
            yield from ([] for _missing in range(last + 1, number))
            if number > last:
                texts = [""] * max(cells, default=(0,))[0]
                for column, text in cells:
                    texts[column - 1] = text
                last = number
                yield texts

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        # Entities are declared before the first element, so the slow parser that refuses them need go no further.
        with self.archive.open(part) as source:
            next(Defused.iterparse(source, ["start"]))
        with self.archive.open(part) as source:
            for _event, element in iterparse(source):
                if element.tag == tag:
                    yield element
                    element.clear()


class _Parser(WorkSheetParser):
    col_counter: int

    def __init__(self, reader: Reader) -> None:
        book = reader.wb
        super().__init__(None, reader.shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        self._sheet = Worksheet(book)  # through which a cell finds its format

    def parse_cell(self, element: Element) -> tuple[int, str]:
        """Its column, from 1, and its text."""
        kind, place = element.get("t"), element.get("r")
        if kind == "s" and (index := element.findtext(VALUE_TAG)):
            text = self.shared_strings[int(index)]
        elif kind == "inlineStr" and (string := element.find(INLINE_STRING)) is not None:
            text = _string(string)
        else:
            text = self._other(element)
            return self.col_counter, text
        self.col_counter = column_index_from_string(place.rstrip("0123456789")) if place else self.col_counter + 1
        return self.col_counter, text

    def _other(self, element: Element) -> str:
        cell = ReadOnlyCell(self._sheet, **super().parse_cell(element))
        if element.find(FORMULA_TAG) is not None:
            formula = self.parse_formula(element)  # which later cells may share
            if cell.value is None and cell.data_type != "str":
                return OddCell.of(getattr(formula, "text", formula), Oddity.FORMULA)
        return _shown(cell)


def _string(element: Element) -> str:
    """Without its formatting and its phonetic guides."""
    runs = [run.findtext(_TEXT, "") for run in element.findall(_RUN)]
    text = element.findtext(_TEXT, "") + "".join(runs)
    return unescape(text) if "_x" in text else text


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
