import re

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from annotations.collection.images import original_name
from annotations.collection.models import Change, Image, Painting, Tag
from annotations.exchange import importer
from annotations.jobs.models import Job
from tests.helpers import command, import_rows, import_sheet, picture, sheet, tags_of, titles_of

pytestmark = pytest.mark.django_db


def test_every_field_arrives_as_written(tmp_path):
    picture(tmp_path / "scans/a.jpg")
    written = {
        "accession_number": "075.40",
        "date": "c. 1615",
        "medium": "Oil on panel",
        "dimensions": "99 × 79 cm\nframed: 120 × 100 cm",
        "credit_line": "Gift of the artist",
        "style": "Baroque",
        "description": "=SUM(1+1)",
        "rights": "CC0",
        "split": "val",
    }
    lists = {"title": "Saint Francis", "alternative_titles": "Franciscus|A Monk", "tags": "Blake, William|Cats|cats"}
    others = {"id": "007", "file": "scans/a.jpg", "artist": "Rubens", "restricted": "Yes", "Gallery": "208"}

    import_sheet(tmp_path, written | lists | others)

    painting = Painting.objects.get(museum_id="007", artist__name="Rubens", restricted=True, **written)
    assert titles_of(painting) == ["Saint Francis", "Franciscus", "A Monk"]
    assert tags_of(painting) == ["Blake, William", "Cats"]
    assert painting.other_columns == {"Gallery": "208"}
    assert Job.objects.values_list("status", "arguments").get() == ("queued", {"painting_ids": [painting.pk]})


@pytest.mark.parametrize("path", ["", "works.csv"])
def test_importing_twice_adds_nothing(tmp_path, monkeypatch, path):
    monkeypatch.setattr(importer, "RECORDS_AT_ONCE", 2)
    rows = [{"file": picture(tmp_path / f"{n}.png", (n, 0, 0)).name, "tags": "a", "note": "b"} for n in range(5)]
    sheet(tmp_path / "works.csv", [{"id": n if n % 2 else "", **row} for n, row in enumerate(rows)])
    assert "5 added" in command("import_collection", tmp_path / path)
    stored = list(Painting.objects.values()), Change.objects.count(), Job.objects.count()

    assert "0 added, 0 updated, 5 unchanged" in command("import_collection", tmp_path / path)
    assert (list(Painting.objects.values()), Change.objects.count(), Job.objects.count()) == stored


def test_a_folder_names_what_it_cannot_use_and_imports_the_rest(tmp_path):
    good = picture(tmp_path / "room 1/good.JPG")
    (tmp_path / "z copy.jpg").write_bytes(good.read_bytes())
    (tmp_path / "cut.jpg").write_bytes(good.read_bytes()[:200])
    picture(tmp_path / "animation.gif")
    for name in ("notes.docx", "Thumbs.db", "._good.JPG"):
        (tmp_path / name).write_text("not a picture")

    output = command("import_collection", tmp_path)

    assert Painting.objects.count() == 1
    assert "cut.jpg: refused: the image is damaged" in output
    assert "animation.gif: refused: not a JPEG" in output
    assert "room 1/good.JPG: unchanged: it has the same picture as z copy.jpg" in output
    assert "notes.docx is not a picture" in output
    assert "Thumbs" not in output
    assert "._good" not in output


def test_a_record_outlasts_its_missing_picture_and_gets_it_later(tmp_path):
    row = {"id": "1", "title": "Dawn", "file": "late.png"}
    assert "row 2: added: the picture late.png was left out" in import_sheet(tmp_path, row)
    picture(tmp_path / "late.png")
    assert "1 updated" in import_sheet(tmp_path, row)
    assert Painting.objects.get().image.width == 64
    assert Job.objects.count() == 1


def test_a_dry_run_reports_the_same_and_stores_nothing(tmp_path, settings, monkeypatch):
    monkeypatch.setattr(importer, "RECORDS_AT_ONCE", 1)
    picture(tmp_path / "a.png")
    path = sheet(tmp_path / "works.csv", [{"id": n, "file": f"{n}.png", "tags": "sea"} for n in "ab"])
    dry = command("import_collection", path, "--dry-run")
    assert not any(model.objects.exists() for model in (Painting, Image, Tag, Change, Job))
    assert default_storage.listdir("") == ([], [])
    assert dry.replace("Dry run, nothing stored: ", "") == command("import_collection", path)


def test_a_dry_run_can_list_every_row(tmp_path):
    import_rows(tmp_path, {"title": "Dawn"})
    path = sheet(tmp_path / "a.csv", [{"id": "p0", "title": "Dawn"}, {"id": "p1", "title": "Dusk"}])
    output = command("import_collection", path, "--dry-run", "--all-rows")
    assert output.startswith("row 2: unchanged: p0 · Dawn\nrow 3: added: p1 · Dusk\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [("nowhere", "no file or folder"), ("", "Nothing could be imported"), ("a.pdf", "not a folder, a picture")],
)
def test_an_import_that_brings_nothing_fails(tmp_path, name, message):
    (tmp_path / "a.pdf").write_text("%PDF")
    (tmp_path / "empty.jpg").touch()
    with pytest.raises(CommandError, match=message):
        command("import_collection", tmp_path / name)


def test_upload_answers_for_each_file(cleo, tmp_path):
    content = picture(tmp_path / "a.png").read_bytes()

    def upload():
        files = [SimpleUploadedFile("<b>.png", content), SimpleUploadedFile("broken.jpg", b"no")]
        return cleo.client.post(reverse("exchange:upload"), {"pictures": files}).content.decode()

    first, second = upload(), upload()

    assert "&lt;b&gt;.png" in first
    assert "not a JPEG, PNG, WebP or TIFF image" in first
    assert "already in the collection" in second
    assert Painting.objects.get().revisions.get().change.user == cleo


def test_pictures_that_are_dropped_together_are_one_change_of_their_senders_own(cleo, tmp_path):
    def drop(colour, change):
        file = SimpleUploadedFile(f"{colour}.png", picture(tmp_path / "a.png", colour).read_bytes())
        page = cleo.client.post(reverse("exchange:upload"), {"pictures": file, "change": change}).content.decode()
        return int(re.search(r'data-change="(\d+)"', page)[1])

    import_rows(tmp_path, {"title": "By the command"})
    another = Change.objects.get().pk
    first = drop("red", "")
    assert drop("blue", first) == first
    assert Change.objects.get(pk=first).revisions.count() == 2
    assert drop("green", another) not in (first, another)


def test_a_row_that_is_only_a_key_changes_a_painting_but_makes_none(tmp_path):
    import_sheet(tmp_path, {"id": "1", "restricted": "yes"})
    output = import_sheet(tmp_path, {"id": "1", "restricted": ""}, {"id": "Total: 1"}, {"id": "2", "born": "1832"})
    assert output.count("refused: it matches no painting") == 2
    assert Painting.objects.get().restricted is False


def test_importing_again_mends_what_storage_lost(tmp_path, cleo):
    (painting,) = import_rows(tmp_path, {"colour": "red"})
    zoom = reverse("images:zoom", args=[painting.image.sha256])
    default_storage.delete(original_name(painting.image))
    assert cleo.client.get(zoom).status_code == 404
    import_rows(tmp_path, {"colour": "red"})
    assert cleo.client.get(zoom).status_code == 202  # a worker cuts the tiles
