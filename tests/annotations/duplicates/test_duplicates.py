from itertools import combinations

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.images import rendition_name
from annotations.collection.models import Painting
from annotations.collection.undo import undo
from annotations.duplicates import finding, tasks
from annotations.duplicates.groups import duplicate_groups
from annotations.duplicates.services import tell_apart
from annotations.jobs.models import Job, Priority
from annotations.jobs.runner import Runner
from annotations.jobs.services import jobs_of
from annotations.suggestions import embeddings
from annotations.training.splits import assign_splits, placed
from ml.progress import no_progress
from ml.vectors import unit
from tests.annotations.api.calling import Caller
from tests.helpers import import_sheet, last_revisions, run_jobs
from tests.small_museum import patterned

LIST = "/paintings/duplicates/"


@pytest.fixture
def add(db, tmp_path):
    """Imports paintings as "name pattern width", with embeddings that are all alike, and never the same."""

    def add(*works, vector=None, **values):
        rows = []
        for name, seed, width in map(str.split, works):
            file = patterned(tmp_path / f"{name}.png", seed, size=(int(width), 96))
            rows.append({"id": name, "title": name, "file": file.name, **values})
        import_sheet(tmp_path, *rows)
        Job.objects.exclude(pk__in=jobs_of(tasks.compare)).delete()
        added = [Painting.objects.get(museum_id=row["id"]) for row in rows]
        for work, painting in zip(works, added, strict=True):
            own = np.eye(64)[[0, 1 + int(work.split()[1]), 20 + painting.pk % 40]].T @ [4, 1, 1]
            embeddings.save_image_vectors({painting.image_id: unit(own if vector is None else np.array(vector))})
        return added

    return add


def listed():
    names = dict(Painting.objects.values_list("pk", "museum_id"))
    return [" ".join(names[pk] for pk in group) for group in duplicate_groups()]


def press(user, button, among, painting=None):
    form = {"among": " ".join(str(each.pk) for each in among), "painting": painting.pk if painting else ""}
    return user.client.post(reverse(f"review:{button}"), form, follow=True)


def test_the_list_follows_the_pictures_as_they_arrive(add):
    add("sea 1 128", "wood 2 128", "twin 2 128", "hill 3 128")
    assert listed() == ["wood twin"]  # the same file needs no worker
    add("small 1 64")
    assert jobs_of(tasks.compare).get().priority == Priority.IDLE
    run_jobs()
    assert listed() == ["sea small", "wood twin"]
    add("large 2 256", "field 4 128")
    run_jobs()
    assert listed() == ["wood twin large", "sea small"]


def test_a_long_search_goes_in_short_jobs_and_shows_how_far_it_is(add, cleo, monkeypatch):
    assert "no pictures to compare" in cleo.client.get(LIST).text
    monkeypatch.setattr(finding, "PICTURES_AT_ONCE", 2)
    monkeypatch.setattr(tasks, "SECONDS_PER_JOB", 0)
    add("a 1 128", "b 2 128", "c 3 128", "d 4 128", "e 1 64")
    assert "No worker is running" in cleo.client.get(LIST).text

    (runner := Runner()).beat()
    runner.run(runner.claim())
    assert "2 of 5, less than a minute left" in cleo.client.get(f"{LIST}progress/?is_empty").text
    assert Caller.of(cleo).get("duplicates/")["is_finished"] is False

    run_jobs()
    assert listed() == ["a e"]
    assert cleo.client.get(f"{LIST}progress/?is_empty")["HX-Refresh"] == "true"
    assert "HX-Refresh" not in cleo.client.get(f"{LIST}progress/")


def test_a_lost_thumbnail_stops_nothing(add):
    lost, *_others = add("lost 1 128", "sea 2 128", "small 2 64")
    default_storage.delete(rendition_name(lost.image.sha256, "thumbnail"))
    run_jobs()
    assert listed() == ["sea small"]


def test_deleting_a_copy_can_be_undone_and_never_takes_the_last(add, cleo, carl):
    group = large, small = add("large 1 128", "small 1 64")
    run_jobs()
    assert cleo.client.get(LIST).context["groups"][0].largest == large

    page = press(cleo, "delete_copy", group, small)
    assert "No duplicates are left" in page.text
    assert "was kept" in press(carl, "delete_copy", group, large).text
    assert "deleted already" in press(carl, "delete_copy", group, small).text
    assert list(Painting.objects.present()) == [large]

    cleo.client.post(reverse("review:undo_change", args=[page.context["change"].pk]))
    assert listed() == ["large small"]


def test_different_works_are_remembered_until_another_copy_comes(add, cleo):
    group = add("a 1 128", "b 1 64", "c 1 64")
    run_jobs()
    press(cleo, "tell_apart", group, group[2])
    assert listed() == ["a b"]
    latest = press(cleo, "tell_apart", group[:2]).context["distinction"]
    assert listed() == []
    assert cleo.client.get(f"{LIST}different/").context["page"].paginator.count == 2

    cleo.client.post(reverse("review:take_back", args=[latest.pk]))
    assert listed() == ["a b"]
    add("d 1 256")
    run_jobs()
    assert listed() == ["a b c d"]


def test_paintings_whose_import_was_undone_have_no_link_among_the_different_works(add, cleo):
    kept = add("a 1 128", "b 1 128")
    (gone,) = add("c 1 128")
    undone = last_revisions()
    tell_apart(by=cleo, among=[each.pk for each in kept], apart=[gone.pk])
    undo(by=cleo, revisions=undone)
    page = cleo.client.get(f"{LIST}different/").text
    assert [f'href="{each.get_absolute_url()}"' in page for each in (*kept, gone)] == [True, True, False]


def test_a_painting_stays_listed_while_any_other_is_not_told_from_it(add, cleo):
    ids = [painting.pk for painting in add(*(f"{name} 1 64" for name in "abcde"))]
    some = st.sets(st.sampled_from(ids), min_size=2)

    @given(st.lists(st.tuples(some, st.integers(0, 2)), max_size=5))
    def check(answers):
        with transaction.atomic():
            doubtful = set(map(frozenset, combinations(ids, 2)))
            for among, count in answers:
                apart = sorted(among)[:count]
                tell_apart(by=cleo, among=among, apart=apart)
                doubtful -= {frozenset([one, other]) for one in apart or among for other in among}
            assert duplicate_groups() == ([sorted(set().union(*doubtful))] if doubtful else [])
            transaction.set_rollback(True)

    check()


def test_the_api_lists_groups_and_tells_them_apart(add, cleo):
    caller, ids = Caller.of(cleo), [painting.pk for painting in add("large 1 128", "small 1 64")]
    run_jobs()
    answer = caller.get("duplicates/")
    assert (answer["is_finished"], answer["compared"], answer["results"][0]["ids"]) == (True, 2, ids)
    assert [each["image"]["width"] for each in answer["results"][0]["paintings"]] == [128, 64]

    caller.fails(422, "POST", "distinctions/", {"among": [ids[0], ids[0]]})
    caller.fails(422, "POST", "distinctions/", {"among": [ids[0], ids[1] + 1]})
    made = caller("POST", "distinctions/", {"among": ids})
    assert (caller.get("distinctions/")["results"], caller.get("duplicates/")["count"]) == ([made], 0)
    caller("DELETE", f"distinctions/{made['id']}/")
    assert caller.get("duplicates/")["count"] == 1


def test_copies_that_a_third_picture_reveals_end_on_the_side_that_was_taught(add):
    add("left 1 128", vector=[1, 0.2], split="test")
    add("right 2 128", vector=[1, -0.2], split="train")
    assign_splits(no_progress)
    assert placed("test").count() == 1
    add("between 3 128", vector=[1, 0], split="test")
    assign_splits(no_progress)
    assert placed("train").count() == 3
