"""The columns of a file of ratings, and how their cells are read. An empty cell is None."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from annotations.collection.models import MAX_NAME_LENGTH, MAX_TITLE_LENGTH
from annotations.core.text import distinct_lines, one_line, paragraphs
from annotations.exchange.columns import BadCell
from annotations.studies.models import DECOY, MAX_COMMENT_LENGTH, MAX_LABEL_LENGTH, REAL, Panel
from annotations.studies.tidy import GROUP_PREFIX, SEPARATOR, WHOLE_SET_PREFIX
from ml.metrics.names import METRICS
from ml.text import fold, words

CANNOT_JUDGE = 0
LARGEST_NUMBER = 10**9
_MISSING = ("", "na", "n/a", "nan", "null", "-", "–")
_YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0"], False)
_PANELS = dict.fromkeys(["expert", "experts"], Panel.EXPERT.value) | dict.fromkeys(
    ["nonexpert", "nonexperts", "lay", "crowd"], Panel.NON_EXPERT.value
)
_SOURCES = dict.fromkeys(["real", "realtitle", "realtitles", "reference", "catalogue"], REAL) | dict.fromkeys(
    ["decoy", "otherpainting", "otherpaintingstitles"], DECOY
)

Reader = Callable[[str], Any]


def squeezed(text: str) -> str:
    return "".join(words(text))


def _text(limit: int, tidy: Callable[[str], str] = one_line) -> Reader:
    def read(cell: str) -> str | None:
        if len(text := tidy(cell)) > limit:
            raise BadCell(_("is longer than %(limit)s characters") % {"limit": f"{limit:,}"})
        return text or None

    return read


def _misread(cell: str, wanted: str) -> BadCell:
    return BadCell(_("is “%(cell)s”, but must be %(wanted)s") % {"cell": one_line(cell)[:60], "wanted": wanted})


def _is_missing(cell: str) -> bool:
    return one_line(cell).casefold() in _MISSING


def _panel(cell: str) -> str:
    if squeezed(cell) not in _PANELS:
        raise _misread(cell, _("“expert” or “non-expert”"))
    return _PANELS[squeezed(cell)]


def _flag(cell: str) -> bool | None:
    if not _is_missing(cell) and squeezed(cell) not in _YES_OR_NO:
        raise _misread(cell, _("“yes”, “no” or empty"))
    return _YES_OR_NO.get(squeezed(cell))


def _exclusion(cell: str) -> str | None:
    return None if _is_missing(cell) or _YES_OR_NO.get(squeezed(cell)) is False else _text(MAX_NAME_LENGTH)(cell)


def _rating(cell: str) -> int | None:
    if whole := re.fullmatch(r"([1-5])(?:[.,]0+)?", fold(cell)):
        return int(whole[1])
    if squeezed(cell) == "cannotjudge":
        return CANNOT_JUDGE
    if _is_missing(cell):
        return None
    raise _misread(cell, _("a whole number from 1 to 5, or “cannot judge”"))


def _number(cell: str) -> float | None:
    """A comma is a decimal one, since the only score in the thousands is a perfect CIDEr."""
    if _is_missing(cell):
        return None
    if (text := fold(cell).replace(",", ".").replace("−", "-")) == "1.000":
        raise _misread(cell, _("written as 1 or as 1000"))
    with suppress(ValueError):
        if abs(number := float(text)) <= LARGEST_NUMBER:
            return number
    raise _misread(cell, _("a number"))


def _numbers(cell: str) -> list[float | None]:
    return list(map(_number, cell.split(SEPARATOR)))


def _sources(cell: str) -> list[str]:
    names = distinct_lines((_text(MAX_NAME_LENGTH)(cell) or "").replace(SEPARATOR, "\n"))
    return [_SOURCES.get(squeezed(name), name) for name in names]


READERS: dict[str, Reader] = {
    "rater": _text(MAX_LABEL_LENGTH),
    "panel": _panel,
    "painting": _text(MAX_TITLE_LENGTH),
    "title": _text(MAX_TITLE_LENGTH),
    "rating": _rating,
    "excluded": _exclusion,
    "style_group": _text(MAX_NAME_LENGTH),
    "held_out": _flag,
    "real_title": _text(MAX_TITLE_LENGTH),
    "source": _sources,
    "cannot_judge": _flag,
    "comment": _text(MAX_COMMENT_LENGTH, paragraphs),
    "seconds": _number,
    **dict.fromkeys(METRICS, _number),
    **{prefix + metric: _numbers for prefix in (GROUP_PREFIX, WHOLE_SET_PREFIX) for metric in METRICS},
}
REQUIRED = ("rater", "panel", "painting", "title", "rating")
_OTHER_HEADINGS = {
    "rater": ["rater id", "participant", "worker id"],
    "painting": ["painting id", "accession number"],
    "rating": ["score"],
    "source": ["model", "version"],
    "comment": ["comments"],
}
COLUMNS = {squeezed(heading): name for name in READERS for heading in (name, *_OTHER_HEADINGS.get(name, ()))}
IGNORED = ("order",)  # of an export: the statistics do without
