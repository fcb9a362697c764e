"""What a chart shows. `plotting` draws it, and `parts/chart.html` puts it on a page."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from django.core.cache import cache
from django.utils.safestring import SafeString, mark_safe


@dataclass(frozen=True)
class Series:
    name: str  # in the legend, unless empty
    x: Sequence[float] | Sequence[str]  # text makes an axis of categories
    y: Sequence[float]
    mark: Literal["line", "dashes", "points", "bars", "band"] = "line"
    low: Sequence[float] = ()  # with `high`: a band's edges, or else error bars
    high: Sequence[float] = ()
    labels: Sequence[str] = ()  # written beside the points
    tooltips: Sequence[str] = ()  # for points, which need them to have links
    links: Sequence[str] = ()


@dataclass(frozen=True)
class Drawable:
    title: str  # also what a screen reader says

    @property
    def svg(self) -> SafeString:
        """Takes its colours from the page that it stands in, and is a whole SVG file as well."""
        from annotations.core.plotting import drawn  # matplotlib takes half a second to import

        key = f"chart-{hashlib.sha256(repr(self).encode()).hexdigest()}"
        return mark_safe(str(cache.get_or_set(key, lambda: drawn(self), timeout=None)))

    @property
    def for_a_file(self) -> "Drawable":
        """Without links, which would lead nowhere from there."""
        return self


@dataclass(frozen=True)
class Chart(Drawable):
    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    log_x: bool = False
    y_range: tuple[float, float] | None = None
    size: tuple[float, float] = (6.4, 4.0)  # inches

    @property
    def for_a_file(self) -> "Chart":
        return replace(self, series=[replace(series, links=()) for series in self.series])


@dataclass(frozen=True)
class HeatMap(Drawable):
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    value_label: str
    value_range: tuple[float, float] = (0, 1)
    marked: Sequence[tuple[int, int]] = ()  # (row, column) of the cells that get a dot
    size: tuple[float, float] = (6.4, 5.2)
    dark_is_low: bool = False
