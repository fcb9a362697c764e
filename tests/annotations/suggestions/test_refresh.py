from dataclasses import replace

import pytest

from annotations.collection.models import Painting
from annotations.jobs.kinds import KINDS
from annotations.jobs.models import Batch, Job, Status
from annotations.jobs.overview import summaries
from annotations.jobs.runner import Runner
from annotations.review import queue
from annotations.review.models import Order
from annotations.suggestions import tasks
from annotations.suggestions.engines import live_engines
from annotations.suggestions.models import Suggestions
from annotations.suggestions.pipeline import store_suggestions
from ml.progress import no_progress
from ml.tags.starter import StarterTags
from ml.titles.starter import StarterTitles
from tests.helpers import edit, import_rows, run_jobs

PER_JOB = 3


@pytest.fixture
def keys(with_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "IDS_PER_QUERY", PER_JOB)
    paintings = import_rows(tmp_path, *({"colour": (25 * number, 90, 200 - 20 * number)} for number in range(9)))
    run_jobs()
    return [painting.pk for painting in paintings]


@pytest.fixture
def asked(keys, monkeypatch):
    """Each call to an engine, with the keys of its works."""
    calls = []
    for kind, engine in (("titles", StarterTitles), ("tags", StarterTags)):

        def suggest(self, works, kind=kind, real=engine.suggest):
            calls.append((kind, {work.key for work in works}))
            return real(self, works)

        monkeypatch.setattr(engine, "suggest", suggest)
    return calls


def outdate(*kinds):
    Suggestions.objects.update(**{f"{kind}_basis": "earlier" for kind in kinds}, **{kind: [] for kind in kinds})
    tasks.queue_refresh()


def run_next(count):
    runner = Runner()
    for _ in range(count):
        runner.run(runner.claim())


def stored():
    return list(Suggestions.objects.order_by("pk").values())


@pytest.mark.parametrize("kinds", [["tags"], ["titles"], ["tags", "titles"]])
def test_only_the_stale_kind_is_made_again_and_each_painting_once(keys, asked, kinds):
    before = stored()
    outdate(*kinds)
    run_jobs()
    assert stored() == before
    assert sorted((kind, key) for kind, some in asked for key in some) == [(k, key) for k in kinds for key in keys]


def test_tags_wait_for_no_titles_but_the_first_few(asked):
    outdate("tags", "titles")
    run_jobs()
    assert [kind for kind, _keys in asked] == ["tags", "titles", "tags", "tags", "titles", "titles"]


@pytest.mark.parametrize("order", Order)
def test_the_next_in_any_order_of_the_queue_comes_first_and_the_reviewed_last(keys, asked, cleo, order):
    Painting.objects.filter(pk__in=keys[:3]).update(reviewed=True)
    Suggestions.objects.filter(pk__in=[keys[0], keys[7]]).update(certainty=2)
    Suggestions.objects.filter(pk__in=[keys[1], keys[8]]).update(informativeness=2)
    queue.reorder(user=cleo, order=order)
    upcoming = queue.next_painting(user=cleo)
    outdate("titles")
    run_jobs()
    assert upcoming.pk in asked[0][1]
    assert asked[-1][1] == set(keys[:3])


def test_the_titles_follow_the_order_that_fresh_tags_give_the_queue(keys, asked):
    outdate("tags", "titles")
    run_next(5)
    untitled = Suggestions.objects.filter(titles=[]).order_by("pk").last()
    Suggestions.objects.filter(pk=untitled.pk).update(certainty=2)
    run_jobs()
    assert untitled.pk in asked[-2][1]


def test_a_second_refresh_replaces_the_waiting_jobs_and_keeps_their_progress(keys):
    outdate("titles")
    run_next(2)
    tasks.queue_refresh()
    run_next(1)
    (summary,) = summaries(Batch.objects.filter(kind="renew_titles"))
    assert (summary.done, summary.total) == (PER_JOB, len(keys))


def test_tags_that_stay_stale_do_not_hold_up_the_titles(keys, monkeypatch):
    monkeypatch.setitem(KINDS, "renew_tags", replace(tasks.renew_tags, handler=lambda progress, painting_ids: None))
    outdate("tags", "titles")
    run_next(8)
    assert not Job.objects.filter(status=Status.QUEUED).exists()
    assert not Suggestions.objects.filter(titles=[]).exists()


def test_a_new_artist_renews_both_kinds_even_while_all_tags_are_stale(keys, asked, cleo):
    outdate("tags")
    run_next(1)
    edit(cleo, Painting.objects.get(pk=keys[0]), artist="Someone Else")
    store_suggestions(keys[:1], live_engines(no_progress), tags_alone=True)
    assert asked == []
    run_jobs()
    assert [kind for kind, some in asked if keys[0] in some] == ["titles", "tags"]
    assert Suggestions.objects.get(pk=keys[0]).artist == "Someone Else"


def test_slow_tags_for_the_earlier_artist_do_not_join_the_titles_for_the_new_one(keys, cleo):
    engines = live_engines(no_progress)

    class Overtaken:
        def suggest(self, works):
            edit(cleo, Painting.objects.get(pk=keys[0]), artist="Someone Else")
            run_jobs()
            return [[]]

    Suggestions.objects.update(tags_basis="earlier")
    store_suggestions(keys[:1], replace(engines, tags=Overtaken()), tags_alone=True)
    row = Suggestions.objects.get(pk=keys[0])
    assert (row.artist, len(row.tags)) == ("Someone Else", 20)
