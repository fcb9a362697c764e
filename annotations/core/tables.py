"""Tables of results, for a page (`parts/table.html`), a CSV file or a LaTeX paper."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace

from annotations.core.latex import latex_table
from annotations.core.spreadsheets import escaped

Cell = str | int | float | None  # a float is rounded only for showing, and None is a dash


class PValue(float):
    """Shown to three decimals whatever the table's, and never as 0."""


@dataclass(frozen=True)
class Table:
    """The first cell of each row names it."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    decimals: int = 1

    @property
    def shown_rows(self) -> list[list[str]]:
        return [[shown(cell, self.decimals) for cell in row] for row in self.rows]

    def as_csv(self) -> str:
        return "".join(map(csv_line, [self.columns, *self.rows]))

    def as_latex(self) -> str:
        return latex_table(f"{self.title}. {self.note}".strip(), self.columns, self.shown_rows)

    def as_text(self) -> str:
        rows = [self.columns, *self.shown_rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
        return "\n".join([self.title, *lines, *filter(None, [self.note])])


def csv_line(cells: Sequence[Cell], end: str = "\r\n") -> str:
    writer = csv.writer(SimpleNamespace(write=str))  # which returns what it has written
    line = writer.writerow([escaped(cell) if isinstance(cell, str) else cell for cell in cells])
    return line.removesuffix("\r\n") + end


def shown(cell: Cell, decimals: int) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or not math.isfinite(cell):
        return "–"
    if isinstance(cell, PValue):
        return "< 0.001" if cell < 0.001 else f"{cell:.3f}"
    return (f"{cell:z,.{decimals}f}" if isinstance(cell, float) else f"{cell:,}").replace("-", "−")
