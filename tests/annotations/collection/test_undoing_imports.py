from itertools import count

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotations.collection import undo as undoing
from annotations.collection.models import Change, Painting, Tag
from annotations.collection.services import set_deleted
from annotations.collection.undo import undo
from annotations.core.errors import Refusal
from tests.helpers import edit, import_rows, import_sheet, last_revisions, picture, tags_of, titles_of


def test_an_undone_import_leaves_nothing_in_the_way_of_the_same_file(cleo, tmp_path):
    (kept,) = import_rows(tmp_path, {"id": "old", "title": "Old", "tags": "sea"})
    rows = [
        {"id": "old", "title": "Renamed", "tags": "sky"},
        {"id": "new", "accession_number": "7.1", "title": "New", "tags": "boat", "artist": "Monet"},
        {"file": picture(tmp_path / "keyless.png").name},
    ]
    import_sheet(tmp_path, *rows)
    change = Change.objects.latest("pk")
    page = reverse("review:change", args=[change.pk])
    assert b"Undo this import" in cleo.client.get(page).content

    cleo.client.post(reverse("review:undo_change", args=[change.pk]))

    assert (list(Painting.objects.present()), titles_of(kept), tags_of(kept)) == ([kept], ["Old"], ["sea"])
    assert [tag.label for tag in Tag.objects.in_use()] == ["sea"]
    assert not cleo.client.get(reverse("review:gallery"), {"show": "deleted"}).context["page"]
    assert b"keyless.png" in cleo.client.get(page).content
    assert b"2 paintings taken out" in cleo.client.get(reverse("review:changes")).content
    with pytest.raises(Refusal, match="Import it again"):
        set_deleted(by=cleo, painting_id=Painting.objects.latest("pk").pk, deleted=False)

    import_sheet(tmp_path, *rows)
    assert Painting.objects.present().count() == 3
    assert tags_of(Painting.objects.get(museum_id="new")) == ["boat"]


def test_a_later_change_to_an_added_painting_refuses_the_whole_undo(cleo, tmp_path):
    first, _second = import_rows(tmp_path, {"title": "First"}, {"title": "Second"})
    importing = last_revisions()
    dating = edit(cleo, first, date="1600")
    with pytest.raises(Refusal, match="“First” has a later change"):
        undo(by=cleo, revisions=importing)
    assert Painting.objects.present().count() == 2
    undo(by=cleo, revisions=dating)
    undo(by=cleo, revisions=importing)
    assert not Painting.objects.present().exists()


def test_the_queries_of_an_undo_do_not_grow_with_its_rows(cleo, tmp_path):
    def queries(size):
        rows = [{"id": f"{size}-{number}", "title": "T", "tags": "sea"} for number in range(2 * size)]
        import_rows(tmp_path, *rows[:size])
        import_rows(tmp_path, *(row | {"title": "U", "tags": "sky"} for row in rows))
        revisions = last_revisions()
        with CaptureQueriesContext(connection) as captured:
            undo(by=cleo, revisions=revisions)
        return len(captured)

    assert queries(2) == queries(20)


@pytest.fixture
def three_batches(monkeypatch, tmp_path):
    """An import that retitles four paintings and adds one. Its undo begins with the last."""
    monkeypatch.setattr(undoing, "RECORDS_AT_ONCE", 2)
    paintings = import_rows(tmp_path, *({"id": f"p{n}", "title": f"Old {n}", "tags": "sea"} for n in range(4)))
    import_rows(tmp_path, *({"id": f"p{n}", "title": f"New {n}", "tags": "sky"} for n in range(5)))
    return paintings, Change.objects.latest("pk").revisions.all()


def titles():
    return [painting.title for painting in Painting.objects.present().order_by("pk")]


def test_a_change_in_the_way_of_the_last_batch_refuses_the_first_as_well(cleo, three_batches):
    paintings, importing = three_batches
    retitling = edit(cleo, paintings[0], titles=["Hers"])
    with pytest.raises(Refusal, match="Nothing was undone: “Hers” has a later change to its titles"):
        undo(by=cleo, revisions=importing)
    assert titles() == ["Hers", "New 1", "New 2", "New 3", "New 4"]

    undo(by=cleo, revisions=retitling)
    undo(by=cleo, revisions=importing)
    assert titles() == ["Old 0", "Old 1", "Old 2", "Old 3"]
    assert [tags_of(painting) for painting in paintings] == [["sea"]] * 4
    assert Change.objects.latest("pk").revisions.count() == 4


def test_a_change_made_between_the_batches_of_an_undo_is_not_overwritten(cleo, three_batches, monkeypatch):
    paintings, importing = three_batches
    recording, turns = undoing.recording, count(1)

    def after_an_edit(change):
        if next(turns) == 2:
            edit(cleo, paintings[0], titles=["Hers"])
        return recording(change)

    monkeypatch.setattr(undoing, "recording", after_an_edit)
    with pytest.raises(Refusal, match="Only a part was undone"):
        undo(by=cleo, revisions=importing)
    assert titles() == ["Hers", "Old 1", "Old 2", "Old 3"]
    with pytest.raises(Refusal, match="“Hers” has a later change"):
        undo(by=cleo, revisions=importing)

    undo(by=cleo, revisions=Change.objects.get(action="edit").revisions.all())
    undo(by=cleo, revisions=importing)
    assert titles() == ["Old 0", "Old 1", "Old 2", "Old 3"]
