"""One JSON object to a line, whose keys are the headings."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.exchange.formats.delimited import cell_text, decoded
from annotations.exchange.formats.lists import joined
from annotations.exchange.formats.pages import Page, Row

_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)  # 75.40 is not 75.4


@contextmanager
def pages(path: Path) -> Iterator[list[Page]]:
    text, notes = decoded(path)
    headings: dict[str, None] = {}
    rows = []
    for number, line in enumerate(text(), start=1):
        cells = _parsed(line, number, path.name)
        if not cells.keys() <= headings.keys():
            headings |= dict.fromkeys(cells)
        rows.append([cell if type(cell) is str else _text(cell) for cell in map(cells.get, headings)])
    for row in rows:
        row += [""] * (len(headings) - len(row))
    yield [Page([list(headings)], lambda first: chain([list(headings)], rows), notes, first_number=0)]


def _parsed(line: str, number: int, name: str) -> dict[str, Any]:
    try:
        value = _AS_WRITTEN.decode(line) if line.strip() else {}
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise Refusal(_("%(file)s, line %(line)s: this is not one whole JSON object.") % {"file": name, "line": number})
    return value


def _text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return joined(value)
    return json.dumps(value) if isinstance(value, bool) else cell_text(value)


def write(file: IO[bytes], headings: list[str], rows: Iterable[Row]) -> None:
    for row in rows:
        line = json.dumps({heading: row.get(heading, "") for heading in headings}, ensure_ascii=False)
        file.write(f"{line}\n".encode())
