"""The thread that keeps watch, with none beside it that takes jobs."""

import threading
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db.models import F

from annotations.jobs import worker
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Job
from annotations.jobs.runner import Runner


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


@pytest.mark.parametrize(("error", "stays"), [("", True), ("No network.", False)])
def test_until_idle_stays_for_a_job_that_came_after_it_read_the_clock_but_not_for_a_postponed_one(watch, error, stays):
    def date_ahead():
        Job.objects.update(not_before=F("not_before") + timedelta(hours=1), error=error)

    assert watch(date_ahead, until_idle=True) == stays
