from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from annotations.collection.models import Painting
from annotations.core.garbage import rarely_collected
from annotations.exchange import archives
from annotations.exchange.file_names import details_from
from annotations.exchange.paths import paired
from annotations.exchange.pictures import each_picture
from annotations.exchange.scratch import scratch_folder
from ml.images import read_picture
from tests.annotations.exchange.files import zipped
from tests.helpers import command, import_rows, import_sheet, picture, sheet
from tests.small_museum import patterned

pytestmark = pytest.mark.django_db


def widths():
    return dict(Painting.objects.values_list("museum_id", "image__width"))


def wide(folder, width):
    return picture(folder / f"made/{width}.png", size=(width, 9))


@pytest.mark.parametrize(
    ("wanted", "available", "pairs"),
    [
        (["C:\\Scans\\ÉTÉ.JPG"], ["pictures/ete.jpg"], [(0, 0)]),
        (["a/1.jpg", "b/1.jpg"], ["x/B/1.jpg", "x/A/1.jpg"], [(0, 1), (1, 0)]),
        (["1.JPG", "a/1.JPG"], ["1.jpg", "a/1.jpg"], [(0, 0), (1, 1)]),
        (["A.jpg", "a.JPG"], ["a.jpg"], [(0, 0), (1, 0)]),
        (["É.jpg", "E.jpg"], ["e.jpg", "e\u0301.jpg"], [(0, 1), (1, 0)]),
        (["a/1.jpg", "b/1.jpg"], ["1.jpg"], []),
        (["a/1.jpg", "b/1.jpg"], ["a/1.jpg", "c/1.jpg"], [(0, 0)]),
        (["1.jpg"], ["a/1.jpg", "b/1.jpg"], []),
        (["A.JPG"], ["a.jpg", "A.jpg"], []),
    ],
)
def test_names_are_paired_where_there_is_no_doubt(wanted, available, pairs):
    assert paired(wanted, available) == {wanted[first]: available[second] for first, second in pairs}


def test_a_sheet_on_disk_finds_its_pictures_beside_it_above_it_or_by_a_full_path(tmp_path):
    picture(tmp_path / "sheets/scans/Été.png", size=(1, 9))
    picture(tmp_path / "Pictures/b.png", size=(2, 9))
    picture(tmp_path / "sheets/scans/c.png")
    files = ["D:\\Museum\\SCANS\\ete.PNG", "..\\pictures\\B.png", str(wide(tmp_path, 3)), "verso/c.png"]
    import_sheet(tmp_path / "sheets", *({"id": number, "file": file} for number, file in enumerate(files)))
    assert widths() == {"0": 1, "1": 2, "2": 3, "3": None}


def test_a_zip_file_brings_its_sheet_and_pictures(tmp_path, settings):
    members = {
        "export/works.csv": "id,accession no,file,title\n1,,C:\\scans\\ÉTÉ.PNG,A\n2,75.40,,B\n3,,gone.png,C\n",
        "export/images/e\u0301te\u0301.png": wide(tmp_path, 1),
        "export\\images\\75.40.png": wide(tmp_path, 2),
        "export/images/75.4.png": wide(tmp_path, 3),
        "__MACOSX/export/._works.csv": "",
        "README.txt": "",
    }
    output = command("import_collection", zipped(tmp_path / "a.zip", members))

    assert widths() == {"1": 1, "2": 2, "3": None}
    assert "No row names the picture images/75.4.png" in output
    assert "Without a picture, and kept until one is added: 1." in output
    assert list((settings.HOME / "scratch").iterdir()) == []


@pytest.mark.parametrize("pictures", ["made", "a.zip"])
def test_a_sheets_pictures_may_be_anywhere(tmp_path, pictures):
    zipped(tmp_path / "a.zip", {"x/5.png": wide(tmp_path, 5)})
    path = sheet(tmp_path / "a.csv", [{"id": "1", "file": "5.PNG"}])
    command("import_collection", path, "--pictures", tmp_path / pictures)
    assert widths() == {"1": 5}


def test_a_sheet_in_a_zip_file_reaches_nothing_outside(tmp_path):
    outside = wide(tmp_path, 1)
    names = [outside, f"{'../' * 20}{outside}"]
    command("import_collection", zipped(tmp_path / "a.zip", {"a.csv": f"id,file\n1,{names[0]}\n2,{names[1]}"}))
    assert widths() == {"1": None, "2": None}


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"../a.png": ""}, "leads out of it"),
        ({"a\\..\\..\\a.png": ""}, "leads out of it"),
        ({"a.csv": "", "b.xlsx": ""}, "several sheets: a.csv, b.xlsx"),
        ({f"{n}.png": "" for n in range(4)}, "over the limit of 3 files"),
        ({"a.png": "", "a.png/b.png": ""}, "cannot be unpacked"),
        ({"notes.doc": ""}, "no paintings in a.zip"),
    ],
)
def test_a_zip_file_that_will_not_do_says_why(tmp_path, monkeypatch, members, cause):
    monkeypatch.setattr(archives, "MAX_FILES", 3)
    with pytest.raises(CommandError, match=cause):
        command("import_collection", zipped(tmp_path / "a.zip", members))


def test_a_zip_file_that_is_cut_short_or_swells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED_BYTES", 1000)
    with ZipFile(path := tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("a.png", bytes(100_000))
    with pytest.raises(CommandError, match=r"would unpack to 97.7.KB, over the limit"):
        command("import_collection", path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(CommandError, match="damaged, cut short"):
        command("import_collection", path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_names_in_a_zip_file_need_not_declare_their_encoding(tmp_path, encoding):
    written = "Søren Été.png".encode(encoding)
    path = zipped(tmp_path / "a.zip", {"#" * len(written): wide(tmp_path, 1)})
    path.write_bytes(path.read_bytes().replace(b"#" * len(written), written))
    command("import_collection", path)
    assert Painting.objects.get().file_name == "Søren Été.png"


def test_what_a_killed_process_left_is_removed_and_what_is_in_use_is_not(settings):
    (left := settings.HOME / "scratch/killed").mkdir(parents=True)
    with scratch_folder() as in_use, scratch_folder():
        assert (left.exists(), in_use.exists()) == (False, True)


def test_a_later_upload_finds_the_record_that_waits_for_it(cleo, tmp_path):
    def drop(width, name, folder=""):
        file = SimpleUploadedFile(name, wide(tmp_path, width).read_bytes())
        return cleo.client.post(reverse("exchange:upload"), {"pictures": file, "folder": folder}).content.decode()

    rows = [{"file": "S:\\a\\Été.png"}, {"file": "S:\\b\\Été.png"}, {"accession_number": "75.40"}, {"file": "x.png"}]
    import_rows(tmp_path, *({"title": "Dawn"} | row for row in rows))

    assert "now the picture of “Dawn”" in drop(1, "ete.PNG", "scans/b/")
    assert "already in the collection" in drop(1, "ete.PNG", "scans/b/")
    drop(2, "75.40.png")

    assert widths() == {"p0": None, "p1": 1, "p2": 2, "p3": None}
    assert "0 updated" in import_sheet(tmp_path, {"id": "p1", "title": "Dawn"} | rows[1])


def test_pictures_that_are_named_after_their_numbers_may_come_before_the_sheet(tmp_path):
    for width, name in enumerate(["75.40.png", "P1.PNG", "a/p2.png", "b/p2.png"], start=1):
        picture(tmp_path / "in" / name, size=(width, 9))
    command("import_collection", tmp_path / "in")
    rows = [{"title": "A", "file": "", "accession_number": number} for number in ("75.40", "75.4", "")]

    first, second, third = import_rows(tmp_path, *rows)

    assert (first.image.width, first.file_name, second.image.width, third.image) == (1, "75.40.png", 2, None)
    assert Painting.objects.count() == 5


def test_a_row_known_only_by_its_file_is_kept_found_again_and_given_its_picture(tmp_path):
    assert "1 added" in import_sheet(tmp_path, {"file": "a.png", "title": "Dawn"})
    assert "1 updated" in import_sheet(tmp_path, {"file": "A.png", "title": "Dusk"})
    picture(tmp_path / "a.png")
    assert "updated: picture" in import_sheet(tmp_path, {"file": "a.png", "title": "Dusk"})
    assert Painting.objects.get().title == "Dusk"


@pytest.mark.parametrize(
    ("path", "details"),
    [
        (
            "Post_Impressionism/vincent-van-gogh_the-starry-night-1889(1)",
            ("Vincent van Gogh", "The starry night", "1889"),
        ),
        ("Baroque/rembrandt_self-portrait-1660-1", ("Rembrandt", "Self portrait", "1660")),
        ("Ukiyo_e/katsushika-hokusai_36-views", ("Katsushika Hokusai", "36 views", None)),
        ("Art_Nouveau_Modern/a.y.-jackson_number-1", ("A.Y. Jackson", "Number 1", None)),
        ("Pop Art/erro_foodscape", ("Erro", "Foodscape", None)),
        ("Ukiyo-e/hiroshige_rain", ("Hiroshige", "Rain", None)),
        ("Luminous/fitz-henry-lane_harbor-1852", ("Fitz Henry Lane", "Harbor", "1852")),
        ("Realism/ilya-repin_not_detected_220727", ("Ilya Repin", None, None)),
        ("Realism/ilya-repin_img-0042", ("Ilya Repin", None, None)),
        *((path, (None, None, None)) for path in ["Baroque/IMG_0042", "Baroque/img_0042", "Baroque/dsc_1999"]),
        *((path, (None, None, None)) for path in ["Baroque/20240101_120000", "Scans/front-view_raw", "a-b_c-1900"]),
    ],
)
def test_only_wikiarts_layout_says_anything(path, details):
    found = details_from(PurePosixPath(f"{path}.jpg"))
    assert tuple(map(found.get, ["artist", "title", "date"])) == details


def test_a_wikiart_folder_imports_and_never_overrules_a_sheet(tmp_path):
    name = "Pop_Art/jane-doe_soup-cans-1962.png"
    picture(tmp_path / "in" / name)
    command("import_collection", tmp_path / "in")
    painting = Painting.objects.get(style="Pop Art", artist__name="Jane Doe", date="1962")
    assert painting.title == "Soup cans"

    import_sheet(tmp_path, {"file": f"in/{name}", "title": "Soup Cans, No. 2"})
    assert "1 unchanged" in command("import_collection", tmp_path / "in/Pop_Art")
    assert Painting.objects.get().title == "Soup Cans, No. 2"


def test_refused_pictures_keep_no_file_open(tmp_path):
    """Or after a thousand of them, no good one could be read."""
    whole = patterned(tmp_path / "whole.jpg", 1).read_bytes()
    contents = {tmp_path / "text.jpg": b"not a picture", tmp_path / "cut.jpg": whole[: len(whole) // 2]}
    for path, content in contents.items():
        path.write_bytes(content)

    with rarely_collected():
        reasons = each_picture(contents, read_picture)
        still_open = {descriptor.resolve() for descriptor in Path("/proc/self/fd").glob("*")}

    assert [str(reason)[:10] for reason in reasons.values()] == ["not a JPEG", "the image "]
    assert not still_open & contents.keys()
