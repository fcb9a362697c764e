import csv
import io
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from annotations.core.charts import Chart, HeatMap, Series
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


def test_the_labels_of_close_points_do_not_cover_each_other():
    points = Series("", [0, 0.01, 9], [0, 0, 9], "points", labels=["First", "Second", "Far"])
    heights = {
        text.text: text.get("y") for text in ElementTree.fromstring(Chart("", [points]).svg).findall(".//{*}text")
    }
    assert abs(float(heights["First"]) - float(heights["Second"])) >= 9
