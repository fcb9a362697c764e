import pytest
from django.core.management import CommandError

from annotations.collection.models import Image, Painting
from annotations.collection.services import replace_image, set_deleted
from annotations.exchange import importer
from tests.helpers import command, edit, import_rows, import_sheet, picture, sheet, tags_of, titles_of

pytestmark = pytest.mark.django_db


def test_pictures_that_came_first_take_their_records_from_a_sheet(tmp_path):
    picture(tmp_path / "a.png")
    command("import_collection", tmp_path)
    import_sheet(tmp_path, {"id": "recto", "file": "a.png", "title": "A"}, {"id": "verso", "file": "a.png"})
    command("import_collection", tmp_path)
    assert list(Painting.objects.order_by("pk").values_list("museum_id", flat=True)) == ["recto", "verso"]
    assert Image.objects.count() == 1


def test_a_repeated_id_is_refused_where_the_rows_differ(tmp_path):
    output = import_sheet(tmp_path, *({"id": "1", "title": title} for title in "AAB"))
    assert "row 3: unchanged: it has the same id as row 2" in output
    assert "row 4: refused: it has the same id as row 2" in output
    assert Painting.objects.get().title == "A"


def test_a_second_import_applies_the_files_changes_and_keeps_the_catalogers(cleo, tmp_path):
    row = {"id": "1", "title": "Dawn", "date": "1600", "style": "Baroque", "medium": "Oil", "tags": "sea|sky|sun"}
    (painting,) = import_rows(tmp_path, row)
    edit(cleo, painting, date="c. 1605", medium="Tempera", titles=["Dawn", "Morning"], tags=["sea", "sun", "boat"])

    output = import_sheet(tmp_path, row | {"title": "Daybreak", "date": "1601", "style": "", "tags": "sea|sky|cloud"})

    assert titles_of(painting) == ["Daybreak", "Morning"]
    assert (painting.date, painting.medium, painting.style) == ("c. 1605", "Tempera", "")
    assert tags_of(painting) == ["boat", "cloud", "sea"]
    assert "row 2: updated: style, tags, titles; kept the date that a cataloger gave it\n" in output


def test_a_primary_title_that_a_cataloger_chose_stays_primary(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "Untitled"})
    edit(cleo, painting, titles=["Morning", "Untitled"])
    assert "kept the titles" in import_sheet(tmp_path, {"id": "p0", "title": "Dawn"})
    assert titles_of(painting) == ["Morning", "Dawn"]


def test_columns_that_a_sheet_lacks_are_left_alone(tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "Dawn", "tags": "sea", "room": "4", "colour": "red"})
    import_sheet(tmp_path, {"id": "p0", "date": "1600"})
    assert (titles_of(painting), tags_of(painting), painting.other_columns) == (["Dawn"], ["sea"], {"room": "4"})
    assert painting.image


def test_deleted_paintings_and_replaced_pictures_do_not_return(cleo, tmp_path):
    picture(tmp_path / "in/a.png", "red")
    picture(tmp_path / "in/b.png", "blue")
    command("import_collection", tmp_path / "in")
    first, second = Painting.objects.order_by("pk")
    set_deleted(by=cleo, painting_id=first.pk, deleted=True)
    replace_image(by=cleo, painting_id=second.pk, path=picture(tmp_path / "c.png", size=(9, 9)), file_name="c.png")

    assert "a.png: unchanged: it was deleted" in command("import_collection", tmp_path / "in")
    assert list(Painting.objects.present().values_list("image__width", "file_name")) == [(9, "c.png")]


def test_a_sheet_finds_an_upload_by_its_name_when_the_file_is_elsewhere(tmp_path):
    command("import_collection", picture(tmp_path / "desk/a.png"))
    output = import_sheet(tmp_path, {"id": "1", "file": "C:\\scans\\a.png", "title": "Dawn"})
    assert Painting.objects.values_list("museum_id", "image__width").get() == ("1", 64)
    assert "left out" not in output


@pytest.mark.parametrize("chunk", [1, 64])
@pytest.mark.parametrize("order", [1, -1])
def test_a_row_without_a_key_never_overwrites_a_keyed_painting_of_its_sheet(tmp_path, monkeypatch, chunk, order):
    monkeypatch.setattr(importer, "RECORDS_AT_ONCE", chunk)
    picture(tmp_path / "a.png")
    rows = [
        {"id": "1", "accession_number": "1900.1", "file": "a.png", "title": "Recto"},
        {"file": "a.png", "title": "Verso"},
    ]
    import_sheet(tmp_path, *rows[::order])
    stored = list(Painting.objects.values())
    import_sheet(tmp_path, *rows[::order])
    assert list(Painting.objects.values()) == stored
    assert Painting.objects.get(museum_id="1", accession_number="1900.1").title == "Recto"


@pytest.mark.parametrize("key", ["museum_id", "accession_number"])
def test_a_key_that_a_cataloger_corrected_still_finds_its_painting(cleo, tmp_path, key):
    import_sheet(tmp_path, {key: "1900,1", "title": "Dawn"})
    edit(cleo, Painting.objects.get(), **{key: "1900.1"})
    for written in ("1900,1", "1900.1"):
        assert "1 unchanged" in import_sheet(tmp_path, {key: written, "title": "Dawn"})
    assert Painting.objects.values_list(key).get() == ("1900.1",)


def test_an_id_that_a_spreadsheet_altered_is_noticed_by_its_picture(tmp_path):
    import_rows(tmp_path, {"id": "007", "title": "Dawn", "colour": "red"})
    assert "added: “Dawn” has the same picture" in import_sheet(tmp_path, {"id": "7", "file": "007.png"})


def test_a_shared_accession_number_is_no_key_until_one_painting_is_deleted(cleo, tmp_path):
    first, second = import_rows(tmp_path, *[{"accession_number": "9", "title": "A"}] * 2)
    with pytest.raises(CommandError, match="Nothing could be imported"):
        import_sheet(tmp_path, {"accession_number": "9", "title": "B"})
    set_deleted(by=cleo, painting_id=first.pk, deleted=True)
    import_sheet(tmp_path, {"accession_number": "9", "title": "B"})
    assert (titles_of(first), titles_of(second)) == (["A"], ["B"])


@pytest.mark.parametrize(
    ("hers", "later_row", "expected"),
    [
        (["B", "A"], {"alternative_titles": ""}, ["B", "A"]),
        (["B", "A"], {"title": "", "alternative_titles": ""}, ["B"]),
        (["A", "Mine"], {"title": ""}, ["A", "Mine"]),
        (["A", "B"], {"title": "", "alternative_titles": ""}, []),
        (["A", "B"], {"title": "B", "alternative_titles": "A"}, ["B", "A"]),
    ],
)
def test_a_file_never_changes_the_primary_title_past_a_cataloger(cleo, tmp_path, hers, later_row, expected):
    (painting,) = import_rows(tmp_path, {"title": "A", "alternative_titles": "B"})
    edit(cleo, painting, titles=hers)
    import_rows(tmp_path, later_row)
    assert titles_of(painting) == expected


def test_a_file_takes_back_only_what_it_gave(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "A"})
    edit(cleo, painting, titles=["A", "Mine"], tags=["mine"])
    import_rows(tmp_path, {"alternative_titles": "Mine", "tags": "mine|theirs"})
    import_rows(tmp_path, {"alternative_titles": "", "tags": ""})
    assert (titles_of(painting), tags_of(painting)) == (["A", "Mine"], ["mine"])


def test_uploading_a_replacement_again_does_not_let_the_sheet_revert_it(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"colour": "red"})
    better = picture(tmp_path / "b.png", size=(9, 9))
    replace_image(by=cleo, painting_id=painting.pk, path=better, file_name="b.png")
    command("import_collection", better)
    assert import_rows(tmp_path, {"colour": "red"})[0].image.width == 9


def test_an_import_that_changes_nothing_visible_makes_no_open_form_stale(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"date": "1600", "tags": "a|b"})
    edit(cleo, painting, date="1610")
    assert import_rows(tmp_path, {"date": "1610", "tags": "b|a"})[0].version == 2


def test_a_preview_shows_only_the_kept_columns_that_change(tmp_path):
    row = {"id": "1", "title": "Dawn", "inscription": "x" * 400, "room": "4", "frame": "gilt", "loan": ""}
    import_sheet(tmp_path, row)
    changed = sheet(tmp_path / "a.csv", [row | {"room": "5", "frame": "", "loan": "Paris"}])
    shown = [line.strip() for line in command("import_collection", changed, "--dry-run").splitlines() if "->" in line]
    assert sorted(shown) == ["frame: 'gilt' -> ''", "loan: '' -> 'Paris'", "room: '4' -> '5'"]


def test_changed_fields_are_listed_in_the_order_of_the_columns(tmp_path):
    columns = ["date", "style", "medium", "dimensions", "credit_line", "description"]
    for text in ("old", "new"):
        import_rows(tmp_path, {"id": "1", **dict.fromkeys(columns, text)})
    assert list(Painting.objects.get().revisions.latest("pk").before)[: len(columns)] == columns
