from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from annotations.core.errors import Refusal
from annotations.exchange.formats import grids, workbooks
from annotations.exchange.formats.lists import joined, parted
from annotations.exchange.formats.number_formats import shown_date, shown_number
from annotations.exchange.sources import read_source
from tests.annotations.exchange.files import rewritten, workbook

SHEET = "xl/worksheets/sheet1.xml"


def values(path, *names):
    return [tuple(record.values.get(name) for name in names) for record in read_source(path).records]


@given(st.lists(st.text("a\\|;"), min_size=1, max_size=4))
def test_any_list_fits_into_one_cell(items):
    assert parted(joined(items)) == items


def test_a_list_without_bars_is_written_plainly():
    assert joined(["Blake, William", "a\\b; c", "end\\"]) == "Blake, William|a\\b; c|end\\"


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (75.4, "General", "75.4"),
        (75.4, "0.00", "75.40"),
        (0.1 + 0.2, "General", "0.3"),
        (1615.0, "General", "1615"),
        (7, "000", "007"),
        (12345, "000", "12345"),
        (2.675, "0.00", "2.68"),
        (1.5, "#.0#", "1.5"),
        (702, '"A"00000', "A00702"),
        (19750004, r"0000\.0000", "1975.0004"),
        (1615, '"c. "General', "c. 1615"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (1500, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$1,500"),
        (1500, "#,##0\\ [$€-407]", "1,500 €"),
        (-500, "0", "-500"),
        (0.125, "0.0%", "12.5%"),
        (-500, '0" AD";0" BC"', None),
        (12.5, "# ?/?", None),
        (1500, "0.00E+00", None),
        (1500, "#,##0,", None),
    ],
)
def test_a_number_reads_as_shown_or_not_at_all(number, code, shown):
    assert shown_number(number, code) == shown


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("yyyy", "1937"),
        ("yyyy\\-mm\\-dd hh:mm:ss", "1937-05-04 15:07:09"),
        ("d mmmm yyyy", "4 May 1937"),
        ("[$-409]mmm-yy;@", "May-37"),
        ("DD.MM.YYYY", "04.05.1937"),
        ("h:mm AM/PM", "3:07 PM"),
        ("mm-dd-yy", None),
        ("[$-407]d. mmmm yyyy", None),
    ],
)
def test_a_date_reads_as_shown_or_not_at_all(code, shown):
    assert shown_date(datetime.fromisoformat("1937-05-04T15:07:09"), code) == shown


def test_a_workbook_reads_as_the_person_saw_it(tmp_path):
    day = datetime.fromisoformat("1937-05-04")
    rows = [
        ["Our paintings"],
        [],
        ["ID", "Title", "Date", "Restricted"],
        [75.4, 1984, day, True],
        [7, "B", day],
        [],
        ["75.4"],
    ]
    path = workbook(tmp_path / "a.xlsx", rows, A4="0.00", A5="000", C4="yyyy", C5="mm-dd-yy")

    source = read_source(path)

    assert values(path, "museum_id", "title", "date", "restricted") == [
        ("75.40", "1984", "1937", True),
        ("007", "B", "1937-05-04", False),
        ("75.4", "", "", False),
    ]
    assert [record.place for record in source.records] == ["row 4", "row 5", "row 7"]
    assert ["“ID” holds numbers" in source.notes[0], "“Date” is read as in 1937-05-04" in source.notes[1]] == [True] * 2


def test_a_formula_gives_its_saved_result_or_says_that_it_has_none(tmp_path):
    def save_results(parts):
        for cell, result in (("B2", "Dawn"), ("B3", "")):
            formula = f"<f>C{cell[1]}</f>"
            parts[SHEET] = parts[SHEET].replace(
                f'"{cell}">{formula}<v />', f'"{cell}" t="str">{formula}<v>{result}</v>'
            )

    rows = [["id", "title", "note"], [1, "=C2", "#N/A"], [2, "=C3"], [3, "=C4"], [4, "#REF!"]]
    saved, empty, unsaved, error = read_source(rewritten(workbook(tmp_path / "a.xlsx", rows), save_results)).records

    assert (saved.values["title"], saved.values["other_columns"], saved.problem) == ("Dawn", {"note": "#N/A"}, "")
    assert (empty.values["title"], empty.problem) == ("", "")
    assert "“title” holds the formula =C4 without its result" in unsaved.problem
    assert error.problem == "“title” shows the error #REF!"


def test_excels_own_escapes_are_undone_once(tmp_path):
    def share(parts):
        namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        parts["xl/strings.xml"] = f'<sst xmlns="{namespace}"><si><t>a_x000D_\nb _x005F_x000D_</t></si></sst>'
        kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
        override = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", override)
        parts[SHEET] = parts[SHEET].replace('t="n"><v>99</v>', 't="s"><v>0</v>').replace("A1:B2", "A1")

    path = rewritten(workbook(tmp_path / "a.xlsx", [["id", "description"], [1, 99]]), share)
    assert values(path, "description") == [("a\nb _x000D_",)]


def test_the_table_is_found_on_any_worksheet_and_merged_cells_hold_for_each_row(tmp_path):
    book = load_workbook(workbook(tmp_path / "a.xlsx", [["Read me", "first"]]))
    works = book.create_sheet("Works")
    for row in [["id", "title", "artist"], [1, "A", "Manet"], [2, "B"], [3, "C", None, "no heading"]]:
        works.append(row)
    works.merge_cells("C2:C3")
    book.save(tmp_path / "a.xlsx")

    source = read_source(tmp_path / "a.xlsx")

    assert [record.values["artist"] for record in source.records] == ["Manet", "Manet", ""]
    assert source.records[2].values["other_columns"] == {"column 4": "no heading"}
    assert source.notes == ["Only the worksheet “Works” was read, and not “Sheet”."]


def test_json_lines_keep_numbers_as_written_and_take_real_lists(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"id": 75.40, "tags": ["a|b", "c"]}\n\n{"id": 7, "restricted": true, "title": null}'
    )
    assert values(tmp_path / "a.jsonl", "museum_id", "tags", "restricted") == [
        ("75.40", ["a|b", "c"], False),
        ("7", [], True),
    ]
    assert read_source(tmp_path / "a.jsonl").records[1].place == "row 3"


def test_a_csv_cell_that_guards_its_zeros_reads_as_shown(tmp_path):
    (tmp_path / "a.csv").write_text('id,title\n="007",\'Tis Morning\n')
    assert values(tmp_path / "a.csv", "museum_id", "title") == [("007", "'Tis Morning")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", "id,title\n1,A", "damaged, locked by a password or not an Excel workbook"),
        ("a.xls", "", "Save it as .xlsx"),
        ("a.jsonl", '{"id": 1}\n[1]', "line 2: this is not one whole JSON object"),
        ("a.csv", "id,title\n" + "1,A\n" * 4, "over the limit of 3 rows"),
        ("a.csv", "id,title," + ",".join(map(str, range(900))), "over the limit of 900 columns"),
        ("a.csv", "id,title,a,b,c,d\n1\n2", "over the limit of 10 cells"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(grids, "MAX_ROWS", 3)
    monkeypatch.setattr(grids, "MAX_CELLS", 10)
    (tmp_path / name).write_text(content)
    with pytest.raises(Refusal, match=cause):
        read_source(tmp_path / name)


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", [["id", "title"], [1, "a" * 30_000]])
    monkeypatch.setattr(workbooks, "MAX_SHEET_BYTES", path.stat().st_size * 2)
    with pytest.raises(Refusal, match="when unpacked"):
        read_source(path)


def test_a_workbook_in_strict_open_xml_is_not_called_empty(tmp_path):
    def make_strict(parts):
        for name in ("spreadsheetml/2006/main", "officeDocument/2006/relationships"):
            usual, strict = f"schemas.openxmlformats.org/{name}", f"purl.oclc.org/ooxml/{name.replace('2006/', '')}"
            parts |= {part: text.replace(usual, strict) for part, text in parts.items()}

    with pytest.raises(Refusal, match="Strict Open XML"):
        read_source(rewritten(workbook(tmp_path / "a.xlsx", [["id", "title"], [1, "A"]]), make_strict))


def test_text_that_reads_like_a_merge_is_none(tmp_path):
    rows = [["id", "title"], [1, 'mergeCell ref="B2:B3"'], [2, "B"]]
    assert values(workbook(tmp_path / "a.xlsx", rows), "title")[1] == ("B",)


def with_worksheet(tmp_path, old, new):
    def replace(parts):
        assert old in parts["xl/worksheets/sheet1.xml"]
        parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)

    return rewritten(workbook(tmp_path / "works.xlsx", [["id", "title", "date"]]), replace)


def test_formatted_text_reads_without_its_phonetic_guide_even_in_cells_that_name_no_place(tmp_path):
    title = '<r><t>神奈川</t></r><r><rPr><b/></rPr><t>沖</t></r><rPh sb="0" eb="3"><t>カナガワ</t></rPh>'
    row = f'<row r="4"><c><v>7</v></c><c t="inlineStr"><is>{title}</is></c><c><v>1831</v></c></row>'
    (record,) = read_source(with_worksheet(tmp_path, "</sheetData>", f"{row}</sheetData>")).records
    assert (record.place, record.label, record.values["date"]) == ("row 4", "7 · 神奈川沖", "1831")


def test_a_workbook_that_declares_entities_is_refused(tmp_path):
    path = with_worksheet(tmp_path, "<worksheet", f'<!--{" " * 100_000}--><!DOCTYPE a [<!ENTITY b "c">]><worksheet')
    with pytest.raises(Refusal, match="damaged"):
        read_source(path)
