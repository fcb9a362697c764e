import json
from contextlib import contextmanager
from zipfile import ZipFile

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from annotations.collection.history import recording
from annotations.collection.models import Action, Change, Painting
from annotations.collection.names import artist_ids, tag_ids
from annotations.collection.provenance import Origin, provenance, titled
from annotations.collection.terms import Term, enter_terms
from annotations.core.text import one_line, paragraphs
from annotations.exchange.columns import kept_heading
from annotations.suggestions.decisions import Verdict, decide
from annotations.suggestions.offers import Offer
from ml.text import label_key
from tests.annotations.exchange.files import exported
from tests.helpers import command, edit, import_rows, import_sheet, picture, sheet, tags_of, titles_of

pytestmark = pytest.mark.django_db

FORMATS = ["csv", "xlsx", "jsonl"]
AWKWARD = [
    *"=+-@'\"|;,\\\t\n\x1f\uffff\u202e{}<&é日😀",
    *["=SUM(1+1)", '="007"', "75.40", "1E5", "#N/A", "TRUE", "_x000D_", "_x005F", "_x2_", "\\|", "a; b", "id"],
    "<r>a</r>",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(exclude_categories=["Cs"]), max_size=4).map("".join)
lines, names = texts.map(one_line), texts.map(one_line).filter(bool)
sources = st.builds(provenance, st.sampled_from(Origin), lines, lines)
paintings = st.fixed_dictionaries(
    dict.fromkeys(["accession_number", "date", "style", "artist", "file_name"], lines)
    | dict.fromkeys(["description", "medium", "dimensions", "credit_line", "rights"], texts.map(paragraphs))
    | dict.fromkeys(["restricted", "reviewed"], st.booleans())
    | {
        "museum_id": names,
        "split": st.sampled_from(["", "train", "val", "test"]),
        "titles": st.lists(st.builds(titled, names, sources), max_size=3, unique_by=lambda title: title["text"]),
        "tags": st.lists(st.tuples(names, sources, st.booleans()), max_size=3, unique_by=lambda tag: label_key(tag[0])),
        "other_columns": st.dictionaries(
            (names | st.sampled_from(["Title", "maker", "Object ID"])).map(kept_heading),
            texts.map(paragraphs).filter(bool),
            max_size=2,
        ),
    }
)


@contextmanager
def empty_home():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def store(drawn):
    """Past the importer, so that it cannot hide a fault of its own."""
    with recording(Change(action=Action.IMPORT)) as ledger:
        for values in map(dict, drawn):
            tags, artist = values.pop("tags"), values.pop("artist")
            terms = [
                Term(label, uri=f"https://example.org/a|{len(label)}") for label, _source, has_uri in tags if has_uri
            ]
            enter_terms(ledger, terms, listed=False)
            ids = tag_ids(label for label, *_rest in tags)
            links = {ids[label]: source for label, source, _has_uri in tags}
            ledger.add_paintings([(values | {"artist_id": artist_ids([artist]).get(artist)}, links)])


def catalogue():
    fields = ["museum_id", "accession_number", "file_name", "titles", "artist__name", "date", "style", "description"]
    fields += ["medium", "dimensions", "credit_line", "rights", "restricted", "reviewed", "split", "other_columns"]
    return [
        (values, [(link.tag.label, link.tag.uri, link.provenance) for link in painting.sorted_tag_links()])
        for painting, values in zip(
            Painting.objects.order_by("pk"),
            Painting.objects.order_by("pk").values(*fields, "image__sha256"),
            strict=True,
        )
    ]


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25)
@given(drawn=st.lists(paintings, min_size=1, max_size=3, unique_by=lambda painting: painting["museum_id"]))
def test_an_export_imports_into_an_empty_home_as_the_same_catalogue(tmp_path, format, drawn):
    path = tmp_path / f"a.{format}"
    with empty_home():
        store(drawn)
        stored, rows = catalogue(), exported(path)
    with empty_home():
        command("import_collection", path)
        assert catalogue() == stored
        assert exported(path) == rows


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    import_rows(tmp_path, {"id": "007", "title": "=SUM(1+1)", "@note": "#N/A"})
    (row,) = exported(tmp_path / "a.csv")
    assert (row["title"], row["'@note"]) == ("'=SUM(1+1)", "#N/A")
    (row,) = exported(tmp_path / "a.xlsx")
    assert (row["id"], row["title"]) == ("007", "=SUM(1+1)")
    cells = [cell for row in load_workbook(tmp_path / "a.xlsx").active for cell in row if cell.value]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}


@pytest.mark.parametrize("format", FORMATS)
def test_pictures_come_along_in_a_zip_file(tmp_path, format):
    path = tmp_path / "out.zip"
    with empty_home():
        for colour in ("red", "blue"):
            command("import_collection", picture(tmp_path / "IMG_1.png", colour))
        picture(tmp_path / "scans/b.png", "green")
        import_rows(tmp_path, {"file": "scans/b.png"}, {"file": "scans\\b.png"}, {"file": "gone.png"})
        pictures = [values["image__sha256"] for values, _tags in catalogue()]
        command("export_collection", "--format", format, "--output", path, "--with-pictures")
        assert "5 unchanged" in command("import_collection", path)
    with ZipFile(path) as archive:
        assert sorted(name.split("/")[-1] for name in archive.namelist()) == ["IMG_1.png"] * 2 + ["b.png"] * 2 + [
            f"catalogue.{format}"
        ]
    command("import_collection", path)
    assert [values["image__sha256"] for values, _tags in catalogue()] == pictures


def test_paintings_known_only_by_their_pictures_make_the_trip_without_them(tmp_path):
    path = tmp_path / "out/a.csv"
    with empty_home():
        for name, colour in (("IMG_1.png", "red"), ("IMG_1.png", "blue"), ("b.png", "green")):
            command("import_collection", picture(tmp_path / name, colour))
        rows = exported(path)
        assert "0 added, 0 updated, 3 unchanged" in command("import_collection", path)
    assert "3 added" in command("import_collection", path)
    assert exported(path) == rows
    assert rows[2]["file"] == "b.png"


@pytest.fixture
def reviewed(cleo, tmp_path):
    row = {"id": "1", "title": "Untitled", "date": "1600", "tags": "sea|sky"}
    (painting,) = import_rows(tmp_path, row)
    offer = Offer(None, titles=["Storm"], tags=["ship"], titles_version="titles-2", tags_version="tags-3")
    verdict = Verdict("Storm", "Storm", make_primary=True, accepted_tags=["ship"])
    decide(by=cleo, painting_id=painting.pk, version=painting.version, offer=offer, verdict=verdict)
    edit(cleo, painting, date="c. 1605", tags=["sea", "ship"])
    return painting, row


def test_an_export_says_which_model_suggested_what_and_who_accepted_it(reviewed, tmp_path):
    (row,) = exported(tmp_path / "a.csv")
    assert (row["title"], row["alternative_titles"], row["tags"]) == ("Storm", "Untitled", "sea|ship")
    assert json.loads(row["titles_provenance"]) == {
        "Storm": {"origin": "accepted", "model_version": "titles-2", "person": "cleo"},
        "Untitled": {"origin": "import"},
    }
    assert json.loads(row["tags_provenance"])["ship"]["model_version"] == "tags-3"


def test_a_title_rewritten_in_the_spreadsheet_is_not_the_models(reviewed, tmp_path):
    (row,) = exported(tmp_path / "a.csv")
    import_sheet(tmp_path, row | {"id": "2", "title": "Gale"}, row | {"id": "3", "title": "STORM!"})
    origins = [painting.titles[0]["origin"] for painting in Painting.objects.order_by("pk")]
    assert origins == ["accepted", "import", "accepted"]


def test_an_export_that_comes_back_does_not_open_the_way_for_the_museums_old_file(reviewed, tmp_path):
    painting, museums_row = reviewed
    stored, (row,) = catalogue(), exported(tmp_path / "a.csv")
    assert "1 unchanged" in command("import_collection", tmp_path / "a.csv")
    assert "1 unchanged" in import_sheet(tmp_path, museums_row)
    assert catalogue() == stored

    command("import_collection", sheet(tmp_path / "b.csv", [row | {"tags": "sea|ship|wave", "style": "Baroque"}]))
    assert (titles_of(painting), tags_of(painting), painting.style) == (
        ["Storm", "Untitled"],
        ["sea", "ship", "wave"],
        "Baroque",
    )


def test_an_old_export_does_not_bring_back_what_a_cataloger_removed_since(reviewed, cleo, tmp_path):
    painting, _row = reviewed
    exported(tmp_path / "a.csv")
    edit(cleo, painting, titles=["Untitled"], tags=["sea"], date="1600")
    stored = catalogue()
    assert "unchanged: kept the date that a cataloger gave it; kept the tags" in command(
        "import_collection", tmp_path / "a.csv"
    )
    assert catalogue() == stored


@pytest.mark.parametrize("dropped", [["alternative_titles"], ["titles_provenance", "tags_provenance"]])
def test_an_export_that_has_lost_columns_is_still_known_as_one(reviewed, tmp_path, dropped):
    _painting, museums_row = reviewed
    stored, (row,) = catalogue(), exported(tmp_path / "a.csv")
    import_sheet(tmp_path, {heading: cell for heading, cell in row.items() if heading not in dropped})
    import_sheet(tmp_path, museums_row)
    assert catalogue() == stored


def test_a_catalogers_title_or_tag_that_is_struck_from_an_export_stays_and_the_row_says_so(reviewed, cleo, tmp_path):
    painting, _row = reviewed
    edit(cleo, painting, titles=["Untitled", "Mine"])
    (row,) = exported(tmp_path / "a.csv")
    edit(cleo, painting, titles=["Untitled", "Mine", "Storm"])
    output = import_sheet(tmp_path, row | {"alternative_titles": "Storm", "tags": "sea"})
    assert "kept the tags that a cataloger gave it; kept the titles" in output
    assert (titles_of(painting), tags_of(painting)) == (["Untitled", "Mine", "Storm"], ["sea", "ship"])
