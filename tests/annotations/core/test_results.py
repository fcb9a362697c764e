import csv
import io
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text

from annotations.core.charts import Chart, HeatMap, Series
from annotations.core.point_labels import label_points
from annotations.core.spreadsheets import escaped, unescaped
from annotations.core.tables import PValue, Table

AWKWARD = "<script>$5 & $6\x00 日本語"


@given(st.text("'=+-@ \ta1"))
def test_an_escaped_cell_is_no_formula_and_comes_back(text):
    assert not escaped(text).lstrip().startswith(("=", "+", "-", "@"))
    assert unescaped(escaped(text)) == text


def test_a_table_keeps_text_as_text_and_numbers_as_numbers():
    table = Table("100% & more", ["Title", "r"], [["=SUM(1+1)", -0.251], ["a_b", None]], decimals=2)
    assert list(csv.reader(io.StringIO(table.as_csv())))[1:] == [["'=SUM(1+1)", "-0.251"], ["a_b", ""]]
    assert table.shown_rows == [["=SUM(1+1)", "−0.25"], ["a_b", "–"]]
    assert r"\caption{100\% \& more.}" in table.as_latex()
    assert r"a\_b & – \\" in table.as_latex()


def test_each_point_links_to_its_own_place():
    points = Series("", [1, 2, 3], [9.0, float("nan"), 1.0], "points", tooltips="abc", links=["/a", "/b", "/c"])
    links = ElementTree.fromstring(Chart("Points", [points]).svg).findall(".//{*}a")
    heights = {link.get("href"): float(link.find("{*}use").get("y")) for link in links}
    assert heights.keys() == {"/a", "/c"}
    assert heights["/a"] < heights["/c"]


def test_charts_need_no_inline_style_and_keep_text_as_text():
    charts = [
        Chart(AWKWARD, [Series(AWKWARD, [AWKWARD, "b"], [1, 2], "bars", low=[0, 1], high=[2, 3])]),
        HeatMap("Pairs", [AWKWARD, "b"], ["a", "b"], [[None, 0.2], [0.2, None]], "p", marked=[(0, 1)]),
    ]
    for chart in charts:
        assert "style" not in chart.svg
        assert "<script>" not in chart.svg
        assert any("$5 & $6" in text for text in ElementTree.fromstring(chart.svg).itertext())


def test_a_p_value_is_never_shown_as_zero():
    table = Table("Tests", ["Test", "p"], [["a", PValue(0.0004)], ["b", PValue(0.0496)]])
    assert table.shown_rows == [["a", "< 0.001"], ["b", "0.050"]]
    assert "a,0.0004" in table.as_csv()


@pytest.mark.parametrize("seed", range(4))
def test_labels_cover_no_point_nor_each_other_and_stay_inside(seed):
    crowd = np.random.default_rng(seed).normal(0.5, 0.05, (8, 2))
    points = np.vstack([crowd, [[0.01, 0.01], [0.99, 0.99]]])
    axes = Figure((7.5, 4.6)).add_subplot(xlim=(0, 1), ylim=(0, 1))
    label_points(axes, [f"Style group number {n}" for n in range(10)], points, points[:, [0, 1, 1]])
    axes.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in axes.texts]  # without the lines that lead to them
    assert len(boxes) == 10
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not any(box.count_contains(axes.transData.transform(points)) for box in boxes)
    assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_labels_of_two_series_at_one_place_are_drawn_apart():
    series = [Series("", [0, 9], [0, 9], "points", labels=[name, ""]) for name in ("First", "Second")]
    places = {text.text: text.attrib for text in ElementTree.fromstring(Chart("", series).svg).findall(".//{*}text")}
    assert [places["First"][axis] for axis in "xy"] != [places["Second"][axis] for axis in "xy"]


def test_a_latex_table_shrinks_to_the_line_or_runs_over_pages_within_it():
    columns, row = ["Members", *"abcdefghijk"], ["boat; " * 9, *[0.5] * 11]
    short, long = (Table("Wide", columns, [row] * count).as_latex() for count in (3, 300))
    assert r"\resizebox" in short
    assert r"\begin{tabular}{p{18em}rrrrrrrrrrr}" in short
    assert r"\begin{longtable}" in long
    assert long.count("boat; " * 9) == 300
    shares = [float(share) for share in re.findall(r"dimexpr([\d.]+)", long)]
    assert len(shares) == 12
    assert sum(shares) == pytest.approx(1, abs=0.01)
