import json
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from jsonschema import Draft7Validator
from PIL import Image

from annotations.collection.models import Painting, Tag
from annotations.collection.services import set_deleted
from annotations.collection.undo import undo
from annotations.collection.vocabulary import add_tag
from annotations.exchange.exporting import reading
from annotations.exchange.exporting.iiif import rights_uri
from annotations.suggestions.decisions import decide_tag
from annotations.suggestions.models import Suggestions, TagHint
from tests.annotations.exchange.files import exported, real_file
from tests.helpers import command, edit, import_rows, import_sheet, last_revisions, picture, titles_of

pytestmark = pytest.mark.django_db

BASE = "https://art.example.org/iiif"


def test_a_filter_chooses_as_in_the_gallery_across_batches(cleo, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "IDS_PER_QUERY", 2)
    paintings = import_rows(
        tmp_path, *({"title": "Storm", "tags": tags} for tags in ["sea", "sea", "sky", "sea", "sea"])
    )
    set_deleted(by=cleo, painting_id=paintings[1].pk, deleted=True)
    rows = exported(tmp_path / "a.csv", "--filter", "tag=sea", "--filter", "q=storm")
    assert [row["id"] for row in rows] == ["p0", "p3", "p4"]
    assert list(rows[0])[:10] == [
        "id",
        "accession_number",
        "file",
        "title",
        "alternative_titles",
        "artist",
        "date",
        "style",
        "description",
        "tags",
    ]


def test_queries_do_not_grow_with_the_rows(tmp_path):
    def queries(count):
        rows = [
            {"id": f"{count}-{n}", "artist": f"{count}-{n}", "tags": f"a{count}-{n}|b{count}"} for n in range(count)
        ]
        with CaptureQueriesContext(connection) as made:
            import_sheet(tmp_path, *rows)
            exported(tmp_path / "a.csv", "--with-suggestions", "--since", "2020-01-01")
        return len(made)

    assert queries(2) == queries(40)


def test_changes_since_a_moment_include_deletions(cleo, tmp_path):
    _same, changed, deleted = import_rows(tmp_path, *[{"title": "A", "tags": "sea"}] * 3)
    import_rows(tmp_path, {"id": "undone", "title": "B"}, {"id": "again", "title": "C"})
    mistake, since = last_revisions(), timezone.now().isoformat()
    edit(cleo, changed, date="1600")
    set_deleted(by=cleo, painting_id=deleted.pk, deleted=True)
    undo(by=cleo, revisions=mistake)
    import_rows(tmp_path, {"id": "never exported", "title": "D"})
    undo(by=cleo, revisions=last_revisions())
    import_rows(tmp_path, {"id": "again", "title": "C"})

    def changes(*options):
        return [(row["id"], row["record_change"]) for row in exported(tmp_path / "a.csv", "--since", since, *options)]

    assert changes("--filter", "tag=sea") == [("p1", "changed"), ("p2", "deleted"), ("undone", "withdrawn")]
    assert changes() == [("p1", "changed"), ("p2", "deleted"), ("undone", "withdrawn"), ("again", "added")]
    assert "0 added, 0 updated, 2 unchanged, 2 refused" in command("import_collection", tmp_path / "a.csv")


def test_open_suggestions_leave_only_when_asked_for_and_never_come_back_as_facts(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "Dawn", "tags": "sea", "colour": "red"})
    tags = [{"label": label, "suggested": label != "cat"} for label in ("Sea", "ship", "wave", "cat")]
    titles = [{"text": text} for text in ("DAWN", "Storm", "Gale")]
    versions = {"titles_version": "titles-2", "tags_version": "starter"}
    Suggestions.objects.create(painting=painting, image=painting.image, titles=titles, tags=tags, **versions)
    decide_tag(by=cleo, label="wave", accepted=[], rejected=[painting.pk])

    assert "Storm" not in str(exported(tmp_path / "a.csv"))
    (row,) = exported(tmp_path / "a.csv", "--with-suggestions")
    assert (row["suggested_titles"], row["suggested_tags"], row["suggested_by_models"]) == (
        "Storm|Gale",
        "ship",
        "titles-2|starter",
    )
    command("import_collection", tmp_path / "a.csv")
    assert (titles_of(painting), painting.other_columns) == (["Dawn"], {})


def test_the_open_suggestions_are_those_that_review_shows_in_as_few_queries_for_many(cleo, tmp_path):
    add_tag(by=cleo, label="harbour")

    def export(count):
        import_rows(tmp_path, *[{"tags": "boats", "colour": "red"}] * count)
        for painting in Painting.objects.filter(suggestions=None):
            tags = [{"label": label, "suggested": True} for label in ("boat", "wave")]
            Suggestions.objects.create(painting=painting, image=painting.image, titles=[], tags=tags)
            TagHint.objects.create(painting=painting, tag=Tag.objects.get(label="harbour"), evidence="In the harbour.")
        with CaptureQueriesContext(connection) as made:
            rows = exported(tmp_path / "a.csv", "--with-suggestions")
        assert [row["suggested_tags"] for row in rows] == ["harbour|wave"] * count
        assert rows[0]["suggested_by_models"].endswith("discovery")
        return len(made)

    assert export(1) == export(5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format=csv", "--filter=colour=red"], "no filter “colour”"),
        (["--format=csv", "--filter=style=Baroque"], "style: Select a valid choice"),
        (["--format=csv", "--filter=tag=a", "--filter=tag=b"], "takes one value"),
        (["--format=csv", "--since=31/03/2025"], "write it as 2025-03-31"),
        (["--format=csv", "--with-pictures"], "must end in .zip"),
        (["--format=iiif", "--base-url=art.example.org"], "must look like https://"),
        (["--format=iiif", "--with-suggestions"], "is for the public"),
        (["--format=xlsx"], "Row 2 does not fit"),
    ],
)
def test_an_export_that_cannot_be_made_says_why_and_leaves_the_old_file(tmp_path, options, cause):
    import_rows(tmp_path, {"tags": "|".join(f"{number:0400}" for number in range(90))})
    (output := tmp_path / "out").write_text("old")
    with pytest.raises(CommandError, match=cause):
        command("export_collection", "--output", output, *options)
    assert output.read_text() == "old"


def test_a_workbook_escapes_what_libreoffice_would_take_for_a_control_character(tmp_path):
    import_rows(tmp_path, {"title": "scan_x2_final"})
    assert exported(tmp_path / "out.xlsx")[0]["title"] == "scan_x2_final"
    assert b"scan_x005F_x2_final" in ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


def test_an_emoji_takes_two_places_of_a_worksheets_cell(tmp_path):
    import_rows(tmp_path, {"title": "Sunflowers"})
    Painting.objects.update(description="🌻" * 2**14)
    with pytest.raises(CommandError, match="Row 2 does not fit"):
        exported(tmp_path / "out.xlsx")


def test_a_zip_file_says_that_it_has_restricted_pictures(tmp_path):
    import_rows(tmp_path, {"colour": "red", "restricted": "yes"}, {"colour": "blue"}, {"restricted": "yes"})
    output = command("export_collection", "--format=csv", "--with-pictures", "--output", tmp_path / "a.zip")
    assert "restricted to staff: 1." in output


@pytest.fixture
def published(cleo, tmp_path):
    picture(tmp_path / "large.png", size=(2400, 1200))
    full = {
        "file": "large.png",
        "title": "Dawn",
        "alternative_titles": "Morning",
        "artist": "<i>Manet</i>",
        "value": "9000",
    }
    full |= {"rights": "CC BY-SA 4.0", "credit_line": "Gift of a friend", "description": "Calm.", "tags": "sea|sky"}
    rows = [full | {"tag_uris": "http://vocab.getty.edu/aat/300008694|"}, {"colour": "red"}, {"title": "No picture"}]
    paintings = import_rows(
        tmp_path, *rows, {"colour": "blue", "restricted": "yes", "title": "Secret"}, {"colour": "blue"}
    )
    decide_tag(by=cleo, label="ship", accepted=[paintings[0].pk], rejected=[])
    output = command("export_collection", "--format=iiif", "--output", tmp_path / "site", "--base-url", f"{BASE}/")
    return paintings, output


def fetched(tmp_path, url):
    return tmp_path / "site" / url.removeprefix(f"{BASE}/")


def test_iiif_is_a_whole_folder_with_rights_credit_and_tags(published, tmp_path):
    collection = json.loads((tmp_path / "site/collection.json").read_text())
    full, bare = (json.loads(fetched(tmp_path, item["id"]).read_text()) for item in collection["items"])

    (canvas,) = full["items"]
    for shown in (canvas["items"][0]["items"][0]["body"], *full["thumbnail"]):
        assert Image.open(fetched(tmp_path, shown["id"])).size == (shown["width"], shown["height"])
    assert (full["label"], bare["label"]) == ({"none": ["Dawn"]}, {"none": ["p1"]})
    assert full["rights"] == "http://creativecommons.org/licenses/by-sa/4.0/"
    assert full["requiredStatement"]["value"] == {"none": ["Gift of a friend", "CC BY-SA 4.0"]}
    assert full["metadata"][1]["value"] == {"none": ["<span>&lt;i&gt;Manet&lt;/i&gt;</span>"]}
    sea, ship, _sky = canvas["annotations"][0]["items"]
    assert (sea["motivation"], sea["target"]) == ("tagging", canvas["id"])
    assert (sea["body"][0]["value"], sea["body"][1]["source"]) == ("sea", "http://vocab.getty.edu/aat/300008694")
    assert "review-by-tag" in ship["generator"]["name"]
    assert not any(private in json.dumps(full) for private in ("cleo", "9000"))


def test_iiif_validates_against_the_consortiums_schema(published, tmp_path):
    validator = Draft7Validator(json.loads(real_file("schemas/iiif_3_0.json").read_text()))
    documents = [json.loads(path.read_text()) for path in (tmp_path / "site").rglob("*.json")]
    assert [validator.is_valid(document) for document in documents] == [True] * 3


def test_restricted_pictures_stay_out_and_leave_a_folder_that_had_them(published, cleo, tmp_path):
    paintings, output = published
    assert "restricted to staff: 2." in output
    assert "no picture: 1." in output
    edit(cleo, paintings[0], restricted=True)
    (tmp_path / "site/.htaccess").touch()

    command("export_collection", "--format=iiif", "--output", tmp_path / "site")

    assert [path.parent.name for path in (tmp_path / "site").rglob("*.jpg")] == [str(paintings[1].pk)] * 2
    assert sorted(path.name for path in (tmp_path / "site").iterdir()) == [".htaccess", "collection.json", "paintings"]
    with pytest.raises(CommandError, match="holds other files"):
        command("export_collection", "--format=iiif", "--output", tmp_path)


@pytest.mark.parametrize(
    ("text", "uri"),
    [
        ("CC0", "creativecommons.org/publicdomain/zero/1.0/"),
        ("See https://creativecommons.org/licenses/by-nc/4.0/deed.de.", "creativecommons.org/licenses/by-nc/4.0/"),
        ("https://creativecommons.org/licenses/by/3.0/nl/", "creativecommons.org/licenses/by/3.0/nl/"),
        ("https://rightsstatements.org/page/InC/1.0/?language=en", "rightsstatements.org/vocab/InC/1.0/"),
        *((text, "") for text in ["CC BY", "Not CC0", "Public domain", "© The artist's estate"]),
    ],
)
def test_rights_become_a_uri_only_where_they_name_one(text, uri):
    assert rights_uri(text) == (uri and f"http://{uri}")
