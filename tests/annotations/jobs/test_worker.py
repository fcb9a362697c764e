"""The thread that keeps watch, with none beside it that takes jobs."""

import threading
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.utils import timezone

from annotations.exchange.tasks import tidy
from annotations.jobs import worker
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Job, Status
from annotations.jobs.runner import Runner
from annotations.jobs.services import jobs_of


@pytest.fixture
def watch(db, monkeypatch):
    """The worker looks round once after each step. Returns whether it stayed for them all."""
    over = threading.Event()
    monkeypatch.setattr(worker, "_consume", over.wait)
    monkeypatch.setattr(worker, "_look_unasked", lambda trouble: over.wait())
    monkeypatch.setattr(worker, "runner", Runner())

    def watch(*steps, until_idle=False):
        left = [*steps, lambda: True]  # which stops it
        stop = Mock(wait=lambda seconds: left.pop(0)())
        worker.work(queues=list(Queue), stop=stop, until_idle=until_idle, progress=Mock())
        return not left

    yield watch
    over.set()


def test_a_worker_that_is_never_restarted_tidies_up_once_a_day(watch, monkeypatch):
    began, left = timezone.now(), []
    for name, days in (("brief", 2), ("lasting", 90)):
        Session.objects.create(session_key=name, expire_date=began + timedelta(days=days))

    def later(**time):
        def step():
            Job.objects.update(status=Status.DONE)
            monkeypatch.setattr(timezone, "now", lambda: began + timedelta(**time))

        return step

    def count():
        left.append((Session.objects.count(), jobs_of(tidy).count(), jobs_of(tidy).unfinished().count()))

    watch(count, later(hours=23), count, later(days=3), count, later(days=3, hours=23), count, later(days=40), count)

    assert left == [(2, 1, 1), (2, 1, 0), (1, 2, 1), (1, 2, 0), (1, 1, 1)]


@pytest.mark.parametrize(("error", "stays"), [("", True), ("No network.", False)])
def test_until_idle_stays_for_a_job_that_came_after_it_read_the_clock_but_not_for_a_postponed_one(watch, error, stays):
    def date_ahead():
        Job.objects.update(not_before=F("not_before") + timedelta(hours=1), error=error)

    assert watch(date_ahead, until_idle=True) == stays
