"""Draws charts with matplotlib, as SVG that needs no inline style and so passes the content security policy."""

import io
import threading
import warnings
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from annotations.core.charts import Chart, Drawable, HeatMap, Series
from annotations.core.point_labels import label_points
from annotations.core.text import one_line

SVG, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
INK = "#010101"  # stands in for the page's text colour
COLOURS = ["#3a8ea5", "#c9722b", "#8d72b8", "#5c9447", "#c4587a", "#85827b"]  # legible on light and on dark
MARKERS = "os^Dv<"  # so that colour is never the only difference
STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a title may hold dollar signs
    "font.size": 10,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "figure.edgecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.alpha": 0.12,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    "grid.color": INK,
}

ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", XLINK)
_lock = threading.Lock()  # matplotlib's settings are global


def drawn(chart: Drawable) -> str:
    file = io.BytesIO()
    # The salt keeps the ids of two charts on one page apart.
    with _lock, mpl.rc_context(STYLE | {"svg.hashsalt": repr(chart)}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text, not matplotlib's
        assert isinstance(chart, Chart | HeatMap)
        figure = Figure(chart.size, layout="constrained")
        if isinstance(chart, Chart):
            _draw_chart(figure.add_subplot(), chart)
        else:
            _draw_heat_map(figure.add_subplot(), chart)
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        FigureCanvasSVG(figure).print_svg(file, metadata=no_metadata)  # `savefig` would draw it all twice
    root = ElementTree.fromstring(file.getvalue())
    has_links = isinstance(chart, Chart) and _add_tooltips_and_links(root, chart)
    _without_styles(root)
    root.attrib |= {"class": "chart", "role": "group" if has_links else "img", "aria-label": one_line(chart.title)}
    return ElementTree.tostring(root, encoding="unicode")


def _draw_chart(axes: Axes, chart: Chart) -> None:
    categories = list(dict.fromkeys(x for series in chart.series for x in series.x if isinstance(x, str)))
    side_by_side = [number for number, series in enumerate(chart.series) if categories and series.mark != "line"]
    width = 0.8 / max(1, len(side_by_side))
    places = [np.array([categories.index(x) if isinstance(x, str) else x for x in s.x], float) for s in chart.series]
    for number, (series, x) in enumerate(zip(chart.series, places, strict=True)):
        if number in side_by_side:
            x += width * (side_by_side.index(number) - (len(side_by_side) - 1) / 2)
        _draw_series(axes, series, x, number, width)

    is_labelled = any(any(series.labels) for series in chart.series)
    if is_labelled:
        axes.margins(0.1)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, ylim=chart.y_range)
    axes.grid(axis="y")
    if categories:
        crowded = sum(map(len, categories)) > 9 * chart.size[0]
        slant: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        axes.set_xticks(range(len(categories)), _short(categories), **slant)
        axes.set_xlim(-0.6, len(categories) - 0.4)
    elif chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter("")
    elif all(isinstance(x, int) for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if names := axes.get_legend_handles_labels()[1]:
        room, widths = 11 * chart.size[0], [len(name) + 7 for name in names]  # in characters
        columns = len(names) if sum(widths) <= room else max(1, int(room // max(widths)))
        axes.figure.legend(loc="outside upper left", ncols=columns)
    if is_labelled:
        _label(axes, chart.series, places)


def _draw_series(axes: Axes, series: Series, x: np.ndarray, number: int, bar_width: float) -> None:
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    look: Any = {"color": colour, "label": one_line(series.name)}
    if series.mark == "band":
        axes.fill_between(x, series.low, series.high, alpha=0.18, linewidth=0, **look)
    elif series.mark == "bars":
        _draw_bars(axes, x, series.y, bar_width, look)
    elif series.mark == "dashes":
        axes.plot(x, series.y, linestyle="--", linewidth=1, **look)
    elif series.mark == "points":
        axes.plot(x, series.y, marker, alpha=0.8, markeredgewidth=0, markersize=7, gid=f"points-{number}", **look)
    else:
        axes.plot(x, series.y, marker=marker, markersize=4, markevery=max(1, len(x) // 12), **look)
    if len(series.low) and series.mark != "band":
        axes.vlines(x, series.low, series.high, INK if series.mark == "bars" else colour, linewidth=1)


def _draw_bars(axes: Axes, x: np.ndarray, heights: Sequence[float], width: float, look: Any) -> None:
    """As one artist, since `axes.bar` makes one of each, which for hundreds takes half a second."""
    sides = zip(x - width / 2, x + width / 2, heights, strict=True)
    corners = [[(left, 0), (left, top), (right, top), (right, 0)] for left, right, top in sides if np.isfinite(top)]
    bars = PolyCollection(corners, linewidth=0, **look)
    bars.sticky_edges.y.append(0)
    axes.add_collection(bars)
    axes.autoscale_view()


def _label(axes: Axes, all_series: Sequence[Series], places: list[np.ndarray]) -> None:
    named: list[tuple[str, float, float]] = []
    marks: list[tuple[float, float, float]] = []
    for series, x in zip(all_series, places, strict=True):
        named += [each for each in zip(_short(series.labels), x, series.y, strict=False) if each[0]]
        marks += zip(x, series.y, series.y, strict=True)
        marks += zip(x, series.low, series.high, strict=False)
    axes.figure.figure.draw_without_rendering()  # which settles the layout
    labels, points = [label for label, *_point in named], np.array([point for _label, *point in named], float)
    label_points(axes, labels, points, np.array(marks, float))


def _draw_heat_map(axes: Axes, chart: HeatMap) -> None:
    colours = LinearSegmentedColormap.from_list("tint", [(COLOURS[0], 0.1), (COLOURS[0], 1)], N=10)  # on any ground
    colours = colours.reversed() if chart.dark_is_low else colours
    cells = axes.pcolormesh(np.array(chart.values, float), cmap=colours, clim=chart.value_range)
    axes.figure.colorbar(cells, label=chart.value_label)
    axes.set_xticks(np.arange(len(chart.columns)) + 0.5, _short(chart.columns), rotation=90)
    axes.set_yticks(np.arange(len(chart.rows)) + 0.5, _short(chart.rows))
    axes.invert_yaxis()
    if chart.marked:
        rows, columns = np.array(chart.marked).T + 0.5
        axes.plot(columns, rows, "o", color="#000", markeredgecolor="#fff", markersize=5)


def _short(texts: Sequence[str]) -> list[str]:
    return [line if len(line) <= 30 else f"{line[:29]}…" for line in map(one_line, texts)]


def _add_tooltips_and_links(root: ElementTree.Element, chart: Chart) -> bool:
    """Afterwards, since one artist for each point would take seconds."""
    for number, series in enumerate(chart.series):
        group = root.find(f".//*[@id='points-{number}']/{{{SVG}}}g")
        if group is None or not series.tooltips:
            continue
        drawn_points = np.flatnonzero(np.isfinite(series.y)).tolist()
        for place, (point, index) in enumerate(zip(list(group), drawn_points, strict=True)):
            link = series.links[index] if series.links else ""
            group[place] = ElementTree.Element(f"{{{SVG}}}{'a' if link else 'g'}", {"href": link} if link else {})
            ElementTree.SubElement(group[place], f"{{{SVG}}}title").text = one_line(series.tooltips[index])
            group[place].append(point)
    return any(series.links for series in chart.series)


def _without_styles(root: ElementTree.Element) -> None:
    for element in list(root.iter()):
        for sheet in element.findall(f"{{{SVG}}}style"):
            element.remove(sheet)
        if element.tag == f"{{{SVG}}}g":
            element.attrib.pop("id", None)  # the same in every chart, and nothing refers to them
        for declaration in filter(None, element.attrib.pop("style", "").split(";")):
            name, _colon, value = map(str.strip, declaration.partition(":"))
            element.set(name, "system-ui, sans-serif" if name == "font-family" else value.replace(INK, "currentColor"))
