import csv

import pytest
from django.core.management import CommandError

from annotations.collection.models import Painting, Tag
from annotations.collection.undo import undo
from annotations.exchange.sources import read_source
from tests.annotations.exchange.files import exported, real_file
from tests.helpers import command, import_rows, import_sheet, last_revisions, sheet, tags_of, titles_of

pytestmark = pytest.mark.django_db

GERMAN = {"Inv.-Nr.": "75.40", "Bezeichnung": "Morgen", "Wert": "9000", "Raum": "4"}
CHOICES = ["--column", "inv.-nr.=accession_number", "--column", "Bezeichnung=title", "--column", "Wert=ignore"]


@pytest.mark.parametrize(
    "headings",
    [
        ["ObjectID", "ObjectNumber", "Title", "DisplayName", "Dated"],
        ["id", "accession_number", "title", "artist", "dateText", "year"],
        ["Object ID", "Object Number", "Title", "Artist Display Name", "Object Date", "Object Name"],
        ["o:id", "dcterms:identifier", "dcterms:title", "dcterms:creator", "dcterms:date"],
        ["Identifier", "Accession #", "Title(s)", "Primary Maker", "Date"],
        ["Item Id", "Dublin Core:Identifier", "Dublin Core:Title", "Dublin Core:Creator", "Dublin Core:Date"],
    ],
)
def test_the_usual_headings_are_recognised(tmp_path, headings):
    columns = read_source(sheet(tmp_path / "a.csv", [dict.fromkeys(reversed(headings), "1")])).columns
    uses = [column.use for column in reversed(columns)]
    assert uses == ["museum_id", "accession_number", "title", "artist", "date", "keep"][: len(headings)]


def test_tags_take_the_uris_beside_them(tmp_path):
    aat = "http://vocab.getty.edu/page/aat/"
    output = import_sheet(
        tmp_path,
        {"Object ID": "1", "Tags": "Women|Blake, William|Cats", "Tags AAT URL": f"{aat}3||{aat}1"},
        {"Object ID": "2", "Tags": "Dogs|Trees", "Tags AAT URL": f"{aat}2"},
    )
    uris = dict(Tag.objects.values_list("label", "uri"))
    assert uris == {"Women": f"{aat}3", "Blake, William": "", "Cats": f"{aat}1", "Dogs": "", "Trees": ""}
    assert "row 3: added: its URIs were left out" in output


def test_a_cell_of_tags_means_the_same_whatever_the_other_rows_have(tmp_path):
    _first, second = import_rows(tmp_path, {"tags": "a|b"}, {"tags": "river; tree"})
    assert tags_of(second) == ["river", "tree"]


def test_a_heading_may_come_twice(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,dc:subject,Note,dc:subject,Note,Note (2)\n1,sea,a,sky,b,c\n")
    assert "as they are: Note, Note (2), Note (2) (2)." in command("import_collection", path)
    painting = Painting.objects.get()
    assert (tags_of(painting), painting.other_columns) == (
        ["sea", "sky"],
        {"Note": "a", "Note (2)": "b", "Note (2) (2)": "c"},
    )


def test_two_columns_with_one_fields_heading_can_be_told_apart(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,Title,Title\n1,Dawn,Morning\n")
    with pytest.raises(CommandError, match=r"two columns headed “Title”.*second.*“Title \(2\)”"):
        command("import_collection", path)
    command("import_collection", path, "--column", "Title (2)=alternative_titles")
    assert titles_of(Painting.objects.get()) == ["Dawn", "Morning"]


def test_a_saved_mapping_serves_the_next_sheet_with_these_headings(tmp_path):
    path = sheet(tmp_path / "a.csv", [GERMAN])
    with pytest.raises(CommandError, match=r"no column headed “id”.*--column"):
        command("import_collection", path)
    command("import_collection", path, *CHOICES, "--save-mapping")

    (tmp_path / "b.csv").write_text("Bestand im Mai;;;\nRAUM;Wert;Bezeichnung;Inv.-Nr.\n5;100;Abend;75.4\n")
    assert "as was saved" in command("import_collection", tmp_path / "b.csv")

    stored = [(p.accession_number, p.title, p.other_columns) for p in Painting.objects.order_by("pk")]
    assert stored == [("75.40", "Morgen", {"Raum": "4"}), ("75.4", "Abend", {"RAUM": "5"})]


def test_a_corrected_mapping_moves_a_kept_column_into_its_field(tmp_path):
    path = sheet(tmp_path / "a.csv", [{"id": "1", "title": "Dr", "Name": "Dawn", "Topic 1": "sea", "Topic 2": "sky"}])
    command("import_collection", path)
    uses = ["title=keep", "Name=title", "Topic 1=tags", "Topic 2=tags"]
    command("import_collection", path, *(f"--column={use}" for use in uses))
    (row,) = exported(tmp_path / "out.csv")
    assert (row["title"], row["tags"], row["title (as imported)"], "Name" in row) == ("Dawn", "sea|sky", "Dr", False)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("Titel=title", "no column headed “Titel”"),
        ("Raum=title", "only one column as “Title”"),
        ("Raum=room", "one of: id"),
    ],
)
def test_a_wrong_choice_of_columns_says_why(tmp_path, choice, cause):
    with pytest.raises(CommandError, match=cause):
        command("import_collection", sheet(tmp_path / "a.csv", [GERMAN]), *CHOICES, "--column", choice)


def test_a_list_of_other_things_never_meets_the_paintings_with_its_ids(tmp_path):
    (painting,) = import_rows(tmp_path, {"id": "1", "title": "Dawn"})
    with pytest.raises(CommandError, match=r"does not seem to list works.*id, born"):
        import_sheet(tmp_path, {"id": "1", "born": "1832"})
    command("import_collection", tmp_path / "works.csv", "--column", "id=id")
    painting.refresh_from_db()
    assert painting.other_columns == {"born": "1832"}


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("aic_someArtworks", {"main_reference_number": "accession_number", "artist_title": "artist"}),
        ("tate_artwork_data", {"accession_number": "accession_number", "dateText": "date", "year": "year"}),
        ("tate_paintings_subjects", {"date": "date"}),
        ("wcma_tms_collection", {"filename": "file", "maker": "artist", "creation_date": "date"}),
    ],
)
def test_real_exports_import_untouched(tmp_path, name, columns):
    path = real_file(f"exports/{name}.csv")
    assert "0 updated, 0 unchanged, 0 refused" in command("import_collection", path)
    kept = read_source(path).kept_headings
    with path.open(encoding="utf-8-sig", newline="") as file:
        written = [
            [row[heading].split() for heading in ("id", "title", *columns, *kept)] for row in csv.DictReader(file)
        ]
    assert [
        [row[heading].split() for heading in ("id", "title", *columns.values(), *kept)]
        for row in exported(tmp_path / "a.jsonl")
    ] == written


@pytest.mark.parametrize("name", ["tate_artist_data", "nga_objects_historical_data"])
def test_real_files_that_list_no_works_say_what_is_missing(name):
    with pytest.raises(CommandError, match="no column for a title, a picture file"):
        command("import_collection", real_file(f"exports/{name}.csv"))


def test_every_export_has_the_museums_columns_in_their_order_until_their_import_is_undone(cleo, tmp_path):
    def own_columns(*options):
        return list(exported(tmp_path / "a.csv", *options)[0])[20:]

    import_rows(tmp_path, {"title": "Dawn", "signed": "", "room": "", "value": "9"}, {"title": "Dusk", "room": "4"})
    assert own_columns() == own_columns("--filter=q=dawn") == ["signed", "room", "value"]
    import_rows(tmp_path, {"title": "Day", "Signed": "", "frame": ""})
    assert own_columns() == ["signed", "room", "value", "frame"]
    undo(by=cleo, revisions=last_revisions())
    assert own_columns() == ["signed", "room", "value"]


def test_a_kept_column_is_the_same_in_another_case(tmp_path):
    import_rows(tmp_path, {"title": "Dawn", "room_no": "4"})
    assert import_rows(tmp_path, {"title": "Dawn", "Room No": "5"})[0].other_columns == {"room_no": "5"}


@pytest.mark.parametrize("number", ["12.0", "1.23457E+11"])
def test_an_id_that_looks_mangled_is_kept_and_pointed_out(tmp_path, number):
    assert f"has {number}. Has a program taken it for a number?" in import_sheet(tmp_path, {"id": number, "title": "A"})
    assert Painting.objects.get().museum_id == number


def test_a_total_row_is_no_painting(tmp_path):
    output = import_sheet(tmp_path, {"id": "1", "date": "1600"}, {"id": "Total", "date": "1600"})
    assert "row 3: refused: it looks like the sheet’s total" in output
