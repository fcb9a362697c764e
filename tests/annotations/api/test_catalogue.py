import csv
import io

from django.utils import timezone
from hypothesis import example, given, settings
from hypothesis import strategies as st

from annotations.collection.models import Painting, Tag
from tests.annotations.api.calling import content, error, file, rolled_back
from tests.helpers import edit, import_sheet, picture, run_jobs, tags_of, titles_of


def titles(page):
    return [painting["title"].removeprefix("Secret ") for painting in page["results"]]


def test_filters_and_pages(cataloger, cleo, paintings):
    before = timezone.now()
    edit(cleo, paintings[0], date="1869")
    expected = {
        "": ["Meadow", "Garden", "Harbour"],
        "order=title": ["Garden", "Harbour", "Meadow"],
        "q=secret+harb": ["Harbour"],
        "artist=morisot&order=oldest": ["Harbour", "Garden"],
        "tag=boats": ["Harbour"],
        "style=Realism": ["Garden"],
        "show=untagged": ["Meadow"],
        "museum_id=p1": ["Garden"],
        f"changed_since={before:%Y-%m-%dT%H:%M:%S.%f}": ["Harbour"],
    }
    assert {query: titles(cataloger("GET", f"paintings/?{query}")) for query in expected} == expected
    first = cataloger.get("paintings/", q="secret", page_size=2)
    second = cataloger("GET", first["next"].removeprefix("http://testserver"))
    assert (first["count"], titles(first), titles(second), second["next"]) == (
        3,
        ["Meadow", "Garden"],
        ["Harbour"],
        None,
    )


def test_an_edit_changes_only_what_it_names_and_can_be_undone(cataloger, paintings):
    path = f"paintings/{paintings[0].pk}/"
    before = cataloger.get(path)
    after = cataloger("PATCH", path, {"version": 1, "alternative_titles": [" Le  Port "], "tags": ["sea", "gulls"]})
    assert (after["title"], after["alternative_titles"]) == ("Secret Harbour", ["Le Port"])
    assert (after["version"], after["artist"], after["other_columns"]) == (2, "Morisot", {"Room": "12"})
    assert {tag: source["origin"] for tag, source in after["tags_provenance"].items()} == {
        "gulls": "person",
        "sea": "import",
    }
    change = cataloger.get("changes/")["results"][0]
    assert (change["user"], change["action"], change["size"]) == ("cleo", "edit", 1)
    cataloger("POST", f"revisions/{cataloger.get('revisions/', change=change['id'])['results'][0]['id']}/undo/")
    assert cataloger.get(path) | {"version": 1, "updated_at": before["updated_at"]} == before


def test_a_conflict_says_all_that_changed_since(cataloger, carl, paintings, tmp_path):
    painting, path = paintings[0], f"paintings/{paintings[0].pk}/"
    edit(carl, painting, medium="Oil")
    edit(carl, painting, date="1869")
    import_sheet(tmp_path, {"id": "p0", "date": "1869"})  # agrees with him, which makes no new version
    import_sheet(tmp_path, {"id": "p0", "style": "Realism"})
    for problem in (
        cataloger.fails(409, "PATCH", path, {"version": 2, "title": "Mine"}),
        cataloger.fails(409, "DELETE", f"{path}?version=2"),
    ):
        changed = [(r["user"], d["field"], d["after"]) for r in problem["revisions"] for d in r["differences"]]
        assert (problem["version"], changed) == (4, [(None, "Style", "Realism"), ("carl", "Date", "1869")])
    assert (titles_of(painting), painting.deleted) == (["Secret Harbour"], False)


def test_a_bulk_edit_is_all_or_nothing(cataloger, carl, paintings):
    edits = [{"id": painting.pk, "version": 1, "rights": "CC0"} for painting in paintings]
    edit(carl, paintings[2], date="1869")
    assert cataloger.fails(409, "PATCH", "paintings/", {"paintings": edits})["item"] == 2
    assert cataloger.fails(404, "PATCH", "paintings/", {"paintings": [edits[0], edits[1] | {"id": 10**9}]})["item"] == 1
    assert "200" in cataloger.fails(400, "PATCH", "paintings/", {"paintings": edits * 67})["message"]
    assert not Painting.objects.filter(rights="CC0")
    assert [p["rights"] for p in cataloger("PATCH", "paintings/", {"paintings": edits[:2]})["results"]] == ["CC0"] * 2


def test_deleting_and_restoring(cataloger, paintings):
    path = f"paintings/{paintings[0].pk}/"
    cataloger("DELETE", f"{path}?version=1")
    assert titles(cataloger.get("paintings/")) == ["Meadow", "Garden"]
    assert titles(cataloger.get("paintings/", show="deleted")) == ["Harbour"]
    assert cataloger("POST", f"{path}restore/")["deleted"] is False


def test_records_are_reported_one_by_one_and_undone_as_one(cataloger, carl, paintings):
    edit(carl, paintings[1], style="Naturalism")
    records = [
        {"museum_id": "new", "title": "New", "tags": ["a|b", "c; d"], "date": "c. 1615"},
        {"museum_id": "p0", "date": "1869"},
        {"museum_id": "p1", "style": "Cubism", "tags": ["garden"]},
        {"museum_id": "long", "title": "x" * 2001},
        {"title": "No key"},
    ]
    preview = cataloger("POST", "paintings/import/", {"records": records, "dry_run": True})
    assert (preview["change"], Painting.objects.count()) == (None, 3)
    report = cataloger("POST", "paintings/import/", {"records": records})
    assert [r["outcome"] for r in report["results"]] == ["added", "updated", "unchanged", "refused", "refused"]
    assert report["counts"] == preview["counts"] == {"added": 1, "updated": 1, "unchanged": 1, "refused": 2}
    assert [result["has_conflict"] for result in report["results"][:3]] == [False, False, True]
    assert tags_of(Painting.objects.get(museum_id="new")) == ["a|b", "c; d"]
    assert (titles_of(paintings[0]), tags_of(paintings[0])) == (["Secret Harbour"], ["boats", "sea"])
    cataloger("POST", f"changes/{report['change']}/undo/")
    cataloger.fails(404, "GET", f"paintings/{report['results'][0]['painting']}/")


AWKWARD = st.text(st.sampled_from('aÉe\u0301雪𝄞 \t\n\x07\u200b|;\\"='), max_size=8)


@settings(max_examples=25)
@example({"tags": ["one; two\nthree"], "title": "T"})
@given(
    st.fixed_dictionaries(
        {
            "title": AWKWARD.map("T{}".format),
            "artist": AWKWARD,
            "tags": st.lists(AWKWARD, max_size=1),
            "description": AWKWARD,
        }
    )
)
def test_an_import_and_an_edit_store_the_same_text(cataloger, paintings, values):
    with rolled_back():
        (result,) = cataloger("POST", "paintings/import/", {"records": [{"museum_id": "new", **values}]})["results"]
        imported = cataloger.get(f"paintings/{result['painting']}/")
        edited = cataloger("PATCH", f"paintings/{paintings[0].pk}/", {"version": 1, **values})
    assert [imported[name] for name in values] == [edited[name] for name in values]


def test_pictures_go_up_and_come_down(cataloger, tmp_path):
    cataloger("POST", "paintings/import/", {"records": [{"museum_id": "a", "title": "A", "file_name": "scans/A.png"}]})
    original = picture(tmp_path / "a.png").read_bytes()
    report = content(cataloger.upload("POST", "images/", picture=file("a.png", original)))
    other = file("c.png", picture(tmp_path / "c.png", "blue").read_bytes())
    assert (
        content(cataloger.upload("POST", "images/", picture=other, change=report["change"]))["change"]
        == report["change"]
    )
    (result,) = report["results"]
    path = f"paintings/{result['painting']}/"
    image = cataloger.get(path)["image"]
    assert (result["outcome"], image["width"]) == ("updated", 64)
    assert cataloger.send("GET", image["original"]).getvalue() == original
    for name in ("thumbnail", "display"):
        assert cataloger.send("GET", image[name], headers={"Accept": "image/jpeg"}).getvalue().startswith(b"\xff\xd8")

    assert "b.png" in error(cataloger.upload("PUT", f"{path}image/", picture=file("b.png", "text")), 422)["message"]
    larger = file("b.png", picture(tmp_path / "b.png", size=(80, 60)).read_bytes())
    assert content(cataloger.upload("PUT", f"{path}image/", picture=larger))["image"]["width"] == 80


def test_a_sheet_goes_in_and_comes_out_through_a_worker(cataloger, with_encoder):
    started = content(cataloger.upload("POST", "imports/", sheet=file("works.csv", "Nr,Naam\n75.40,Haven\n2,Tuin\n")))
    path = f"imports/{started['id']}/"
    run_jobs()
    assert cataloger.get(path)["stage"] == "refused"
    cataloger("PUT", f"{path}columns/", {"mapping": {"Nr": "museum_id", "Naam": "title"}})
    run_jobs()
    assert [row["label"] for row in cataloger.get(f"{path}rows/", outcome="added")["results"]] == [
        "75.40 · Haven",
        "2 · Tuin",
    ]
    job = cataloger("POST", f"{path}confirm/")["job"]
    assert job in [open_job["id"] for open_job in cataloger.get("jobs/", open=True)["results"]]
    run_jobs()
    assert cataloger.get(f"jobs/{job}/")["status"] == "done"

    assert "base_url" in cataloger.fails(400, "POST", "exports/", {"format": "iiif"})["fields"]
    options = {"format": "csv", "filters": {"q": "haven"}, "since": "2020-01-01T12:00:00Z"}
    path = f"exports/{cataloger('POST', 'exports/', options)['id']}/"
    cataloger.fails(404, "GET", f"{path}file/")
    run_jobs()
    text = cataloger.send("GET", f"{path}file/").getvalue().decode("utf-8-sig")
    assert [row["id"] for row in csv.DictReader(io.StringIO(text))] == ["75.40"]


def test_the_vocabulary(cataloger, paintings):
    ship = cataloger("POST", "tags/", {"label": "ship", "uri": "https://example.org/ship"})
    path = f"tags/{ship['id']}/"
    assert (
        "other_uris" in cataloger.fails(400, "PATCH", path, {"version": ship["version"], "other_uris": ["x"]})["fields"]
    )
    renamed = cataloger("PATCH", path, {"version": ship["version"], "label": "vessel"})
    assert (renamed["synonyms"], renamed["uri"]) == (["ship"], ship["uri"])
    conflict = cataloger.fails(409, "PATCH", path, {"version": ship["version"], "label": "craft"})
    assert conflict["version"] == renamed["version"]

    merge = cataloger("POST", f"{path}merge/", {"tags": [Tag.objects.get(label="boats").pk]})
    assert [(t["label"], t["painting_count"]) for t in cataloger.get("tags/", q="boats")["results"]] == [("vessel", 1)]
    assert "Secret Harbour" in cataloger.fails(422, "DELETE", path)["message"]
    cataloger("POST", f"changes/{merge['change']}/undo/")
    cataloger("DELETE", path)
    assert cataloger.get("tags/", q="vessel")["count"] == 0

    loaded = content(cataloger.upload("POST", "tags/load/", file=file("terms.csv", "label,uri\nowl,\nelk,ftp://x\n")))
    assert [(entry["term"], entry["outcome"]) for entry in loaded["results"]] == [("owl", "added"), ("elk", "refused")]


def test_merging_artists(cataloger, paintings):
    spellings = [artist["id"] for artist in cataloger.get("artists/", q="MORI")["results"]]
    cataloger("POST", "artists/merge/", {"artists": spellings, "name": "Morisot"})
    (artist,) = cataloger.get("artists/")["results"]
    assert (artist["spellings"], artist["painting_count"]) == (["Morisot, B."], 2)
