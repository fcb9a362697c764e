"""A file's rows as raters, paintings, titles and answers. One bad row refuses the file, so nothing is half imported."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.exchange.columns import BadCell
from annotations.exchange.formats.grids import read_grid
from annotations.exchange.ratings.cells import CANNOT_JUDGE, COLUMNS, IGNORED, READERS, REQUIRED, squeezed
from annotations.studies.models import CONTROLS, WHOLE_SET
from annotations.studies.tidy import GROUP_PREFIX, WHOLE_SET_PREFIX
from ml.metrics.names import METRICS
from ml.text import label_key, words

MAX_MEGABYTES = 100
PROBLEMS_SHOWN = 5

Facts = dict[str, Any]  # by column, without the empty cells
TitleKey = tuple[str, str]  # the painting, and the title's words


@dataclass(frozen=True)
class GivenAnswer:
    score: int | None
    comment: str
    seconds: float | None = field(compare=False)
    row: int = field(compare=False)


@dataclass
class RatingSheet:
    name: str
    notes: list[str]
    raters: dict[str, Facts] = field(default_factory=lambda: defaultdict(dict))
    paintings: dict[str, Facts] = field(default_factory=lambda: defaultdict(dict))
    titles: dict[TitleKey, Facts] = field(default_factory=dict)  # with `title`, `sources` and the metrics
    answers: dict[tuple[str, TitleKey], GivenAnswer] = field(default_factory=dict)
    held_out_scores: dict[str, dict[str, Facts]] = field(default_factory=dict)
    spellings: dict[tuple[str, str], str] = field(default_factory=dict)

    def as_first_spelt(self, column: str, name: str) -> str:
        """Or "realism" in one row would make a second group beside "Realism"."""
        return self.spellings.setdefault((column, spelling_key(name)), name)


class BadRow(Exception):
    pass


def spelling_key(name: str) -> str:
    return label_key(name).rstrip(".")


def title_key(painting: str, title: str) -> TitleKey:
    return painting, " ".join(words(title)) or title


def refuse_rows(name: str, problems: dict[int, str]) -> None:
    if problems:
        lines = [_("Row %(row)s: %(why)s.") % {"row": row, "why": why} for row, why in problems.items()]
        if more := len(lines[PROBLEMS_SHOWN:]):
            lines[PROBLEMS_SHOWN:] = [_("Further rows with a fault: %(count)s.") % {"count": f"{more:,}"}]
        raise Refusal(" ".join([_("Nothing was imported from %(file)s.") % {"file": name}, *lines]))


def read_ratings(path: Path) -> RatingSheet:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise Refusal(_("%(file)s is over the limit of %(limit)s MB.") % {"file": path.name, "limit": MAX_MEGABYTES})
    grid = read_grid(path, lambda headings: len({COLUMNS.get(squeezed(heading)) for heading in headings} - {None}))
    positions = _positions(grid.headings, path.name)
    sheet, problems, unanswered = RatingSheet(path.name, grid.notes), {}, 0
    readers = {name: cache(READERS[name]) for name in positions}  # most cells come many times

    def read(name: str, cell: str) -> Any:
        try:
            return readers[name](cell)
        except BadCell as reason:
            raise BadRow(f"“{grid.headings[positions[name]]}” {reason}") from None

    for number, cells in grid.rows:
        try:
            if len(cells) > len(grid.headings):
                raise BadRow(_("it has more cells than there are headings; is a separator outside quotation marks?"))
            given = {name: read(name, cells[positions[name]]) for name in ("rating", "cannot_judge") if name in readers}
            if given["rating"] is None and not given.get("cannot_judge"):
                unanswered += 1
            else:
                _add_row(sheet, {name: read(name, cells[place]) for name, place in positions.items()}, number)
        except BadRow as reason:
            problems[number] = str(reason)
    refuse_rows(path.name, problems)
    if not sheet.answers:
        raise Refusal(_("%(file)s holds no ratings.") % {"file": path.name})
    if unanswered:
        sheet.notes.append(_("Rows without a rating, which were passed over: %(count)s.") % {"count": unanswered})
    if others := [h for p, h in enumerate(grid.headings) if h and p not in positions.values() and h not in IGNORED]:
        sheet.notes.append(_("These columns were not read: %(headings)s.") % {"headings": ", ".join(others)})
    return sheet


def _positions(headings: list[str], file: str) -> dict[str, int]:
    positions: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if (name := COLUMNS.get(squeezed(heading))) and positions.setdefault(name, place) != place:
            both = {"file": file, "first": headings[positions[name]], "second": heading}
            raise Refusal(_("In %(file)s, the columns “%(first)s” and “%(second)s” mean the same. Remove one.") % both)
    if missing := [name for name in REQUIRED if name not in positions]:
        raise Refusal(
            _("%(file)s lacks these columns: %(missing)s. It needs one row for each rating, with: %(required)s.")
            % {"file": file, "missing": ", ".join(missing), "required": ", ".join(REQUIRED)}
        )
    return positions


def _add_row(sheet: RatingSheet, row: Facts, number: int) -> None:
    if empty := next((name for name in ("rater", "painting", "title") if not row[name]), None):
        raise BadRow(_("“%(column)s” is empty") % {"column": empty})
    if row["rating"] and row.get("cannot_judge"):
        raise BadRow(_("it has both a rating and “cannot judge”"))
    row |= {column: sheet.as_first_spelt(column, row[column]) for column in ("rater", "style_group") if row.get(column)}
    key = title_key(row["painting"], row["title"])
    sources = [sheet.as_first_spelt("source", source) for source in row.get("source", [])]
    title = sheet.titles.setdefault(key, {"title": row["title"], "sources": {}})
    _merge(sheet.raters[row["rater"]], row, ("panel", "excluded"), row["rater"])
    _merge(sheet.paintings[row["painting"]], row, ("style_group", "held_out", "real_title"), row["painting"])
    _merge(title, row, METRICS, row["title"])
    if not title["sources"].keys() >= set(sources):
        title["sources"] |= dict.fromkeys(sources)
        _add_held_out_scores(sheet, row, [source for source in sources if source not in CONTROLS])

    score = None if row["rating"] == CANNOT_JUDGE else row["rating"]
    answer = GivenAnswer(score, row.get("comment") or "", row.get("seconds"), number)
    if (earlier := sheet.answers.setdefault((row["rater"], key), answer)) != answer:
        raise BadRow(_("this rater gave this title another answer in row %(row)s") % {"row": earlier.row})


def _merge(facts: Facts, row: Facts, columns: Iterable[str], of: str) -> None:
    for column in columns:
        if (value := row.get(column)) is not None and facts.setdefault(column, value) != value:
            raise BadRow(_("an earlier row gives “%(of)s” another “%(column)s”") % {"of": of, "column": column})


def _add_held_out_scores(sheet: RatingSheet, row: Facts, versions: list[str]) -> None:
    """A cell holds one figure for all the row's versions, or one for each."""
    groups = {WHOLE_SET_PREFIX: WHOLE_SET} | ({GROUP_PREFIX: row["style_group"]} if row.get("style_group") else {})
    for prefix, group in groups.items():
        for metric in METRICS:
            figures = row.get(prefix + metric, [None])
            if len(figures) not in (1, len(versions)):
                raise BadRow(_("“%(column)s” must hold one figure for each model") % {"column": prefix + metric})
            for version, figure in zip(versions, figures * len(versions), strict=False):
                if figure is not None:
                    scores = sheet.held_out_scores.setdefault(version, {}).setdefault(group, {})
                    _merge(scores, {metric: figure}, [metric], f"{version} {group}".strip())
