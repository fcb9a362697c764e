"""Which column of a sheet goes where: as the user says, as was saved for such a sheet, or by its usual heading."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.columns import (
    CHANGED_AT,
    FIELDS,
    KEY_FIELDS,
    LIST_FIELDS,
    NUMBERS,
    SUGGESTION_HEADINGS,
    heading_key,
)
from annotations.exchange.formats.grids import Grid
from ml.text import label_key

KEEP, IGNORE = "keep", "ignore"
# What a column may be used as.
USES = {KEEP: gettext_lazy("Keep as it is"), IGNORE: gettext_lazy("Leave out")} | {
    name: meaning.label for name, meaning in FIELDS.items()
}
EXAMPLES = 3
ROWS_FOR_EXAMPLES = 200
_PASSED_OVER = set(map(heading_key, (CHANGED_AT, *SUGGESTION_HEADINGS)))

Uses = Mapping[str, str]  # by heading


@dataclass(frozen=True)
class Column:
    heading: str
    use: str
    examples: list[str]


class MappingNeeded(Refusal):
    """The sheet can be read, and another choice of columns may mend what is wrong with it."""

    def __init__(self, message: str, columns: list[Column]) -> None:
        super().__init__(message)
        self.columns = columns


def signature(headings: Sequence[str]) -> str:
    """Equal for sheets with the same headings, in any order and case."""
    return hashlib.sha256("\n".join(sorted(filter(None, map(label_key, headings)))).encode()).hexdigest()


@dataclass(frozen=True)
class Mapper:
    chosen: Uses = field(default_factory=dict)
    saved: Mapping[str, Uses] = field(default_factory=dict)  # by signature

    def rating(self, headings: list[str]) -> int:
        """How well a row would do as the headings."""
        fields = [use for use in self._uses(headings) if use in FIELDS]
        return len(fields) if any(key in fields for key in KEY_FIELDS) else 0

    def columns(self, grid: Grid, name: str) -> list[Column]:
        """Or the reason why the sheet cannot be imported like this."""
        if not grid.headings:
            raise Refusal(_("%(file)s is empty.") % {"file": name})
        uses = self._uses(grid.headings)
        columns = [
            Column(heading, use, _examples(grid, position))
            for position, (heading, use) in enumerate(zip(_named(grid.headings), uses, strict=True))
        ]
        if problem := self._problem(columns, grid.headings):
            raise MappingNeeded(f"{name} {problem}", columns)
        return columns

    def _uses(self, headings: list[str]) -> list[str]:
        corrections = (*self.saved.get(signature(headings), {}).items(), *self.chosen.items())
        exact, alike = dict(corrections), {label_key(heading): use for heading, use in corrections}
        uses = [exact.get(heading) or alike.get(label_key(heading), "") for heading in _named(headings)]
        keys = [heading_key(heading) for heading in headings]
        free = {key: position for position, key in reversed(list(enumerate(keys))) if not uses[position]}
        defaults = dict.fromkeys(_PASSED_OVER, IGNORE)
        for name, meaning in FIELDS.items():
            if name not in uses and (key := next((k for k in map(heading_key, meaning.headings) if k in free), None)):
                uses[free.pop(key)] = name
                if name in LIST_FIELDS:  # Omeka and others repeat a heading for each further value
                    defaults[key] = name
        return [use or defaults.get(key, KEEP) for use, key in zip(uses, keys, strict=True)]

    def _problem(self, columns: list[Column], headings: list[str]) -> str:
        is_confirmed = bool(self.chosen) or signature(headings) in self.saved
        present = {label_key(column.heading) for column in columns}
        if unknown := [heading for heading in self.chosen if label_key(heading) not in present]:
            return _("has no column headed “%(heading)s”.") % {"heading": unknown[0]}
        if not is_confirmed and (twins := _twins(columns, headings)):
            return _("has two columns headed “%(first)s”. Say what the second holds: here it is “%(second)s”.") % twins
        fields = [column.use for column in columns if column.use in FIELDS]
        if twice := next((use for use in fields if fields.count(use) > 1 and use not in LIST_FIELDS), None):
            return _("can have only one column as “%(field)s”.") % {"field": FIELDS[twice].label}
        if not any(key in fields for key in KEY_FIELDS):
            return _("has no column headed “id”, “accession number” or “file” to tell its paintings apart.")
        # The ids in a list of artists or a side table would otherwise meet paintings that have the same.
        if len(fields) == 1 and fields[0] in NUMBERS and not is_confirmed:
            return _(
                "does not seem to list works: it has no column for a title, a picture file, an artist or any other "
                "detail of a painting. Its columns are: %(headings)s."
            ) % {"headings": ", ".join(column.heading for column in columns)}
        return ""


def _named(headings: list[str]) -> list[str]:
    """A name of its own for each column."""
    names: dict[str, None] = {}
    repeats = Counter[str]()
    for position, heading in enumerate(headings, start=1):
        name = base = heading or f"column {position}"
        while name in names:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        names[name] = None
    return list(names)


def _examples(grid: Grid, position: int) -> list[str]:
    cells = (Truncator(one_line(cells[position][:200])).chars(50) for _number, cells in grid.rows[:ROWS_FOR_EXAMPLES])
    return list(dict.fromkeys(filter(None, cells)))[:EXAMPLES]


def _twins(columns: list[Column], headings: list[str]) -> dict[str, str]:
    """Two columns that are headed like a field which only one of them can fill."""
    keyed = list(zip(map(heading_key, headings), columns, strict=True))
    used = {key: column.heading for key, column in keyed if column.use in FIELDS}
    return next(({"first": used[key], "second": c.heading} for key, c in keyed if key in used and c.use == KEEP), {})
