"""What a finding is, and the words that all of them share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Drawable, Series
from annotations.core.tables import Cell, PValue, Table, shown
from annotations.studies.models import Panel
from annotations.studies.results.observations import Title
from ml.statistics import intervals
from ml.statistics.ratings import Ratings
from ml.statistics.results import Estimate, Lack, NotEnoughData

RATING_RANGE = (0.8, 5.2)
WIDE = (9.0, 4.2)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Choice:
    version: str
    metric: str = "cider"
    panel: str = ""  # everyone
    more_metrics: tuple[str, ...] = ()  # which are plotted as well


@dataclass(frozen=True)
class Card:
    title: Title
    caption: str


@dataclass(frozen=True)
class Finding:
    key: str  # names its files
    heading: str
    sentences: Sequence[str]  # one for each result
    table: Table | None = None
    chart: Drawable | None = None
    cards: Sequence[Card] = ()
    folds_table: bool = False  # the chart or the cards say the same more plainly

    @property
    def has_wide_chart(self) -> bool:
        return isinstance(self.chart, Chart) and self.chart.size == WIDE


def attempt(
    statistic: Callable[Arguments, Result], *args: Arguments.args, **options: Arguments.kwargs
) -> Result | NotEnoughData:
    try:
        return statistic(*args, **options)
    except NotEnoughData as lack:
        return lack


def not_enough(lack: NotEnoughData, *, about: str = "", points: str = "") -> str:
    reason = {
        Lack.RATINGS: _("there are no ratings"),
        Lack.RATERS: _("it takes at least %(needed)s raters"),
        Lack.RATERS_IN_EACH: _("it takes at least %(needed)s raters in each panel"),
        Lack.PAINTINGS: _("it takes ratings of at least %(needed)s paintings"),
        Lack.POINTS: _("it takes at least %(needed)s %(points)s"),
        Lack.OVERLAP: _("it takes at least %(needed)s titles that were each rated twice or more"),
        Lack.RATINGS_VARY: _("the ratings do not vary"),
        Lack.METRIC_VARIES: _("the score is the same throughout"),
    }[lack.lack] % {"needed": lack.needed, "points": points}
    if about:
        return _("%(about)s: not enough data, since %(reason)s.") % {"about": about, "reason": reason}
    return _("Not enough data: %(reason)s.") % {"reason": reason}


def without_ratings(key: str, heading: str) -> Finding:
    return Finding(key, heading, [not_enough(NotEnoughData(Lack.RATINGS))])


def panel_names() -> dict[str, str]:
    return {"": _("All raters")} | {panel.value: str(panel.label) for panel in Panel}


def interval_columns() -> list[str]:
    return [_("95% from"), _("to")]


def bounds(found: Estimate | NotEnoughData) -> list[Cell]:
    return [found.low, found.high] if isinstance(found, Estimate) else [None, None]


def number(value: float) -> str:
    return shown(float(value), 2)


def interval(found: Estimate) -> str:
    return _("95%% interval %(low)s to %(high)s") % {"low": number(found.low), "high": number(found.high)}


def p_value(p: float) -> str:
    text = shown(PValue(p), 3)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def mean_of(ratings: Ratings) -> float | None:
    return float(ratings.score.mean()) if len(ratings) else None


def mean_sentence(subject: str, ratings: Ratings) -> str:
    found = attempt(intervals.mean, ratings)
    if isinstance(found, Estimate):
        text = _("%(subject)s: %(mean)s out of 5 on average (%(interval)s).")
        return text % {"subject": subject, "mean": number(found.value), "interval": interval(found)}
    if not len(ratings):
        return not_enough(found, about=subject)
    text = _("%(subject)s: %(mean)s out of 5 on average.") % {"subject": subject, "mean": number(ratings.score.mean())}
    return f"{text} {not_enough(found, about=_('Its interval'))}"


def means_with_bars(name: str, parts: dict[str, Ratings]) -> Series:
    """A mean that has no interval is drawn without one."""
    found = [attempt(intervals.mean, ratings) for ratings in parts.values()]
    return with_bars(name, list(parts), [mean_of(ratings) for ratings in parts.values()], found)


def with_bars(
    name: str, labels: list[str], values: Sequence[float | None], found: Sequence[Estimate | NotEnoughData]
) -> Series:
    low = [estimate.low if isinstance(estimate, Estimate) else math.nan for estimate in found]
    high = [estimate.high if isinstance(estimate, Estimate) else math.nan for estimate in found]
    return Series(name, labels, gaps(values), "points", low=low, high=high)


def gaps(values: Sequence[float | None]) -> list[float]:
    """For a chart, which leaves NaN undrawn."""
    return [math.nan if value is None else value for value in values]
