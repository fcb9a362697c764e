"""CSV and TSV, as people save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import IO

import chardet
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.core.spreadsheets import escaped, unescaped
from annotations.exchange.formats.pages import MAX_SHEET_BYTES, ROWS_ABOVE_HEADINGS, Page, Row

DELIMITERS = ",;\t|"
ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC  # what spreadsheets write
_FENCE = re.compile(r"```+ ?\w*")
_QUOTED_FOR_EXCEL = re.compile(r'="([^"]*)"')  # how some systems protect the zeros of 007

Text = Callable[[], IO[str]]  # opens it anew. As one string it could take four times the file's size

csv.field_size_limit(MAX_SHEET_BYTES)  # cells have limits of their own, which refuse one row and not the file


@contextmanager
def pages(path: Path) -> Iterator[list[Page]]:
    text, notes = decoded(path)
    start = text().read(100_000)
    yield [
        Page(
            list(islice(_reader(io.StringIO(start, newline=""), delimiter), ROWS_ABOVE_HEADINGS)),
            partial(_rows, text, delimiter, path.name),
            notes,
        )
        for delimiter in DELIMITERS
    ]


def decoded(path: Path) -> tuple[Text, list[str]]:
    """The text, and a note if its encoding had to be guessed."""
    content = path.read_bytes()
    guess = chardet.detect(content, encoding_era=ENCODINGS, max_bytes=MAX_SHEET_BYTES, prefer_superset=True)
    if (encoding := guess["encoding"]) is None:
        raise Refusal(_("%(file)s is not plain text. Save it as “CSV UTF-8”.") % {"file": path.name})
    try:
        is_ascii = content.decode(encoding).isascii()
    except UnicodeDecodeError as error:
        raise Refusal(
            _("%(file)s, line %(line)s: the text is not %(encoding)s like the rest. Save it as “CSV UTF-8”.")
            % {"file": path.name, "line": content.count(b"\n", 0, error.start) + 1, "encoding": encoding}
        ) from error

    def text() -> IO[str]:
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")

    if is_ascii or encoding.lower().startswith("utf"):
        return text, []
    note = _("%(file)s was read as %(encoding)s. If accents look wrong, save it as “CSV UTF-8” and import again.")
    return text, [note % {"file": path.name, "encoding": encoding}]


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(text: Text, delimiter: str, name: str, first: int) -> Iterator[list[str]]:
    lines = text()
    above = list(islice(_reader(lines, delimiter), first))
    # Strict, or one unclosed quotation mark would swallow the rows after it.
    rows, number = _reader(lines, delimiter, strict=True), len(above)
    try:
        for cells in _within_fence(rows, name) if any(map(_is_fence, above)) else rows:
            number += 1
            yield [_as_shown(cell) if cell and cell[0] in "'=" else cell for cell in cells]
    except csv.Error as error:
        raise Refusal(
            _("%(file)s, row %(row)s: a quotation mark is unclosed or misplaced. Inside a quoted cell, write it twice.")
            % {"file": name, "row": number + 1}
        ) from error


def _within_fence(rows: Iterator[list[str]], name: str) -> Iterator[list[str]]:
    """A table that was copied from Markdown ends where its block of code does."""
    yield from takewhile(lambda cells: not _is_fence(cells), rows)
    if after := next(filter(str.strip, map(" ".join, rows)), None):
        message = _("%(file)s goes on after the ``` that ends its table: “%(text)s”. Keep only the table.")
        raise Refusal(message % {"file": name, "text": after.strip()[:100]})


def _is_fence(cells: list[str]) -> bool:
    return bool(_FENCE.fullmatch("".join(cells).strip()))


def _as_shown(cell: str) -> str:
    return quoted[1] if (quoted := _QUOTED_FOR_EXCEL.fullmatch(cell)) else unescaped(cell)


_as_json = json.JSONEncoder(ensure_ascii=False).encode


def cell_text(cell: object) -> str:
    return cell if isinstance(cell, str) else _as_json(cell) if cell else ""


def write(file: IO[bytes], headings: list[str], rows: Iterable[Row]) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")  # Excel needs the mark to know UTF-8
    writer = csv.writer(text)
    writer.writerow(map(escaped, headings))
    writer.writerows([escaped(cell_text(cell)) if cell else "" for cell in map(row.get, headings)] for row in rows)
    text.detach()
