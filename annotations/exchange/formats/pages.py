"""What the readers of all formats have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

MAX_SHEET_BYTES = 1024**3
ROWS_ABOVE_HEADINGS = 30

# Of an export, by heading. A cell that is not text is JSON, and is written as such where the format has only text.
Row = dict[str, Any]


@dataclass(frozen=True)
class Page:
    """Where a file's table may be: on one worksheet, or in its text as one separator parts it."""

    top: list[list[str]]  # the rows among which its headings are
    rows_from: Callable[[int], Iterator[list[str]]]  # counted from 0
    notes: list[str] = field(default_factory=list)
    has_fixed_columns: bool = False  # so a cell without a heading cannot have slipped there
    first_number: int = 1  # by which a person finds its first row


class Oddity(Enum):
    ERROR = auto()  # such as #REF!
    FORMULA = auto()  # saved without its result
    UNFORMATTED = auto()  # looks otherwise in the spreadsheet
    REINTERPRETED = auto()  # may have been typed otherwise: 75.40 as 75.4, or 1.5 as the first of May


class OddCell(str):
    """The nearest text to a worksheet's cell. Whether that will do depends on what its column means."""

    oddity: Oddity

    @classmethod
    def of(cls, text: str, oddity: Oddity) -> "OddCell":
        cell = cls(text)
        cell.oddity = oddity
        return cell
