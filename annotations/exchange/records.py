"""What a folder or a sheet says about its paintings, and what became of each."""

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any


@dataclass
class Record:
    place: str  # where to look for it: "row 12", or a file's name
    # Only the columns that the source has, named as in `columns.FIELDS`, with "other_columns" for the rest.
    values: dict[str, Any]
    path: Path | None = None
    file_as_written: str = ""
    problem: str = ""  # why it cannot be imported


@dataclass
class Source:
    name: str
    records: list[Record]
    notes: list[str] = field(default_factory=list)


class Outcome(Enum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REFUSED = "refused"


@dataclass
class Result:
    record: Record
    outcome: Outcome = Outcome.UNCHANGED
    remarks: list[str] = field(default_factory=list)
    painting_id: int | None = None

    def refuse(self, reason: object) -> None:
        self.outcome, self.remarks = Outcome.REFUSED, [str(reason)]
