import csv
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.core.errors import Refusal
from annotations.core.text import one_line, paragraphs
from annotations.exchange.sources import read_source
from tests.helpers import picture

ROWS = [
    ["id", "title", "artist", "description"],
    ["75.40", "Le Déjeuner sur l’herbe", "Édouard Manet (1832–1883)", 'Called "Le Bain", at first;\nrefused in 1863.'],
    ["007", "Café, São Paulo", "Müller", ""],
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(tmp_path / "a.csv").records

    return read


SAVED_AS = {
    "BOM": as_csv(ROWS).encode("utf-8-sig"),
    "UTF-16 with tabs": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "Windows": as_csv(ROWS).encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", as_csv(ROWS)),
    "semicolons": as_csv(ROWS, delimiter=";"),
    "Excel's hint": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "old Mac line ends": as_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title rows": as_csv([["Paintings by id", "", ""], [], *ROWS]),
    "a quoted word in a title row": '"Paintings" as of May\r\n' + as_csv(ROWS),
    "empty rows and columns": as_csv([[*ROWS[0], ""], [""] * 5, [*ROWS[1], ""], [], [*ROWS[2], "", ""], [" "]]),
    "headings by hand": as_csv([[" ID", "Title ", "ARTIST", "Description"], *ROWS[1:]]),
    "two exports joined": as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
    "short rows": as_csv([*ROWS[:2], ROWS[2][:3]]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    records = read(SAVED_AS[form])
    fields = ("museum_id", "title", "artist", "description")
    assert [[record.values[name] for name in fields] for record in records] == ROWS[1:]
    assert not any(record.problem or record.values["other_columns"] for record in records)


printable = st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from('\n\r\t",;'))


@given(st.lists(st.tuples(printable, printable), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives(read, cells, delimiter):
    rows = [[f"n{number}", "x", title, description] for number, (title, description) in enumerate(cells)]
    records = read(as_csv([["id", "date", "title", "description"], *rows], delimiter=delimiter))
    expected = [(one_line(title), paragraphs(description)) for title, description in cells]
    assert [(record.values["title"], record.values["description"]) for record in records] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,born\nManet,1832\n", "no column headed “id”"),
        ("", "a.csv is empty"),
        ("id,title\n", "no paintings"),
        (b"PK\x03\x04\x00\x00" * 20, "not plain text"),
        ("id,title\n1,Été à Noël\n".encode() + b"2,\xe9", "line 3: the text is not utf-8"),
        ("id,title,Title\n1,a,b\n", "two columns headed “title”"),
        ('id,title\n1,a\n2,"b\n3,c\n', "row 3: a quotation mark"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,Apples, Pears,no", "more cells than there are headings"),
        (",Apples,no", "no id, accession number or file"),
        ("2,Apples,maybe", "“restricted” is “maybe”"),
        (f"2,{'a' * 2001},no", "“title” is longer than 2,000"),
    ],
    ids=range(4),
)
def test_a_doubtful_row_is_refused_alone(read, row, cause):
    good, doubtful = read(f"id,title,restricted\n1,Dawn,no\n{row}\n")
    assert not good.problem
    assert doubtful.place == "row 3"
    assert cause in doubtful.problem


@pytest.mark.parametrize("written", ["scans\\été.JPG", "./Scans/Été.jpg", "Scans/E\u0301te\u0301.jpg"])
def test_files_are_found_however_the_path_is_spelt(read, tmp_path, written):
    path = picture(tmp_path / "Scans/Été.jpg")
    (record,) = read(f"file\n{written}\n".encode("utf-8-sig"))
    assert (record.path.resolve(), record.file_as_written) == (path, written)


@pytest.mark.parametrize(
    ("cell", "tags"),
    [
        ("river; tree", ["river", "tree"]),
        ("river\r\ntree", ["river", "tree"]),
        ("a; b|Blake,\nWilliam", ["Blake, William", "a; b"]),
        ("a, b", ["a, b"]),
        pytest.param("river; tree; " * 50, ["river", "tree"], id="longer than one tag may be"),
    ],
)
def test_tags_are_parted_by_bars_or_else_semicolons_or_lines(read, cell, tags):
    assert read(as_csv([["id", "tags"], ["1", cell]]))[0].values["tags"] == tags


def test_the_reader_says_what_it_may_have_misunderstood(tmp_path):
    (tmp_path / "a.csv").write_bytes('id,artsit,Value ($),Value (€),tags\n1,Müller,2,3,"river, boat"'.encode("cp1252"))
    encoding, columns, tags = read_source(tmp_path / "a.csv").notes
    assert "was read as" in encoding
    assert "artsit, Value ($), Value (€)" in columns
    assert "“river, boat” is read as one tag" in tags


def test_a_row_that_a_line_break_has_cut_in_two_is_pointed_out(tmp_path):
    (tmp_path / "a.tsv").write_text("id\ttitle\tartist\n1\tDawn\t\n\n2\tSaint\nFrancis\tRubens\n")
    (note,) = read_source(tmp_path / "a.tsv").notes
    assert note.startswith("Rows with fewer cells than there are headings: 2, from row 4.")
