from datetime import timedelta

import pytest
from django.db import OperationalError
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from annotations.core.errors import Refusal
from annotations.jobs.kinds import KINDS, JobKind
from annotations.jobs.models import Batch, Job, JobQuerySet, Priority
from annotations.jobs.runner import MAX_ATTEMPTS, Runner
from annotations.jobs.services import enqueue, enqueue_once
from ml.hub import ModelUnavailable
from tests.annotations.api.calling import Caller
from tests.helpers import run_jobs


@pytest.fixture
def kind(db, monkeypatch):
    def declare(handler):
        monkeypatch.setitem(KINDS, "chore", JobKind("chore", "A chore", handler, at_worker_start=False))
        return KINDS["chore"]

    return declare


def raising(error):
    def handler(progress):
        raise error

    return handler


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))


def jobs_page(user):
    return " ".join(user.client.get(reverse("jobs:list")).content.decode().split())


def test_urgent_jobs_overtake_and_the_rest_keep_their_order(kind):
    done = []
    chore = kind(lambda progress, name: done.append(name))
    enqueue(chore, [({"name": "a"}, 1), ({"name": "b"}, 1)], priority=Priority.BULK)
    for _ in range(2):
        enqueue_once(chore, priority=Priority.URGENT, name="c")
    run_jobs()
    assert done == ["c", "a", "b"]
    assert Batch.objects.count() == 1


def test_a_job_that_two_workers_see_at_once_goes_to_one(kind, monkeypatch):
    enqueue_once(kind(print), priority=Priority.NORMAL)
    rivals, first = [quick := Runner()], JobQuerySet.first
    monkeypatch.setattr(JobQuerySet, "first", lambda jobs: (first(jobs), rivals and rivals.pop().claim())[0])
    assert Runner().claim() is None
    assert Job.objects.values_list("worker", "attempts").get() == (quick.name, 1)


def test_a_job_that_always_crashes_stops_with_its_reason_and_can_be_retried(kind, cleo):
    enqueue_once(kind(raising(KeyError("lost"))), priority=Priority.NORMAL)
    run_jobs()
    assert Job.objects.values_list("status", "attempts").get() == ("failed", MAX_ATTEMPTS)
    assert "KeyError: &#x27;lost&#x27;" in jobs_page(cleo)

    kind(lambda progress: None)
    cleo.client.post(reverse("jobs:retry", args=[Batch.objects.get().pk]))
    run_jobs()
    assert Job.objects.values_list("status", "error").get() == ("done", "")


def test_a_foreseen_failure_is_not_repeated(kind):
    enqueue_once(kind(raising(Refusal("No picture."))), priority=Priority.NORMAL)
    run_jobs()
    assert Job.objects.values_list("status", "attempts", "error").get() == ("failed", 1, "No picture.")


def test_a_postponement_holds_back_the_whole_kind_and_costs_no_try(kind, cleo):
    enqueue(kind(raising(ModelUnavailable("No network."))), [({}, 1)] * 3, priority=Priority.BULK)
    run_jobs()
    assert list(Job.objects.values_list("status", "attempts")) == [("queued", 0)] * 3
    assert Job.objects.exclude(started_at=None).count() == 1
    assert jobs_page(cleo).count("No network.") == 1


def test_a_dead_workers_job_is_requeued_a_bounded_number_of_times(kind):
    enqueue_once(kind(print), priority=Priority.NORMAL)
    statuses = []
    for _ in range(MAX_ATTEMPTS):
        Runner().claim()
        fall_silent()
        Runner().beat()
        statuses.append(Job.objects.get().status)
    assert statuses == ["queued", "queued", "failed"]
    assert "worker died" in Job.objects.get().error


def test_a_beating_job_is_left_alone(kind):
    runner = Runner()

    def slow(progress):
        fall_silent()
        runner.beat()
        Runner().beat()

    enqueue_once(kind(slow), priority=Priority.NORMAL)
    runner.run_due_jobs()
    assert Job.objects.values_list("status", "attempts").get() == ("done", 1)


def test_a_worker_given_up_for_dead_cannot_end_the_job_of_its_successor(kind):
    successor = Runner()

    def stalled(progress):
        fall_silent()
        successor.beat()
        successor.claim()

    enqueue_once(kind(stalled), priority=Priority.NORMAL)
    run_jobs()
    assert Job.objects.values_list("status", "worker").get() == ("running", successor.name)


def test_leaving_hands_the_job_back(kind):
    enqueue_once(kind(print), priority=Priority.NORMAL)
    runner = Runner()
    runner.claim()
    runner.leave()
    assert Job.objects.values_list("status", "attempts").get() == ("queued", 0)


def test_the_page_shows_progress_time_left_and_a_missing_worker(kind, cleo):
    enqueue(kind(lambda progress: None), [({}, 10)] * 6, priority=Priority.BULK)
    runner = Runner()
    runner.run(runner.claim())
    Job.objects.filter(status="done").update(started_at=F("finished_at") - timedelta(minutes=2))
    assert "No worker is running" in jobs_page(cleo)

    runner.beat()
    runner.claim()

    assert "No worker is running" not in jobs_page(cleo)
    assert "10 of 60, about 10 minutes left" in jobs_page(cleo)
    assert Caller.of(cleo).get("jobs/")["results"][0]["seconds_left"] == 600


def test_a_long_job_shows_its_step(kind, cleo):
    pages = []

    def download(progress):
        progress("Downloading", 300, 1500)
        pages.append(jobs_page(cleo))

    enqueue_once(kind(download), priority=Priority.NORMAL)
    run_jobs()
    assert "Downloading" in pages[0]
    assert "300 of 1,500" in pages[0]


def test_a_job_that_gets_further_each_time_keeps_its_tries_and_one_that_does_not_loses_them(kind):
    reached = iter([10, 20, 30, 40, 50, 50, 50, 99])

    def crashing(progress):
        progress("Learning", next(reached), 100)
        raise KeyError

    enqueue_once(kind(crashing), priority=Priority.NORMAL)
    run_jobs()
    assert Job.objects.values_list("status", "attempts").get() == ("failed", MAX_ATTEMPTS)
    assert list(reached) == [99]


def test_an_ending_that_the_database_could_not_take_is_recorded_later(kind, monkeypatch):
    runs, runner = [], Runner()

    def chore(progress):
        runs.append(1)
        monkeypatch.setattr(JobQuerySet, "update", lambda *args, **fields: raising(OperationalError())(progress))

    enqueue_once(kind(chore), priority=Priority.NORMAL)
    with pytest.raises(OperationalError):
        runner.run_due_jobs()
    monkeypatch.undo()
    runner.run_due_jobs()
    assert (runs, Job.objects.get().status) == ([1], "done")
