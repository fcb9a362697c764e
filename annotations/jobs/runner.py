"""Taking jobs out of the table, and recording how they end."""

import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.core.outages import described, outage_in
from annotations.jobs.kinds import KINDS, JobTakenAway, Queue
from annotations.jobs.models import Job, JobQuerySet, Status, Worker
from annotations.jobs.reporting import StepReporter
from ml.hub import ModelUnavailable
from ml.progress import Progress, no_progress

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
POSTPONEMENT = timedelta(minutes=1)
BEAT_SECONDS = 4


class Runner:
    """Runs one job at a time. Another thread calls `beat`, so that a busy job never looks dead."""

    def __init__(self, queues: Collection[Queue] = tuple(Queue)) -> None:
        self.queues = queues
        self.name = f"{socket.gethostname()}-{secrets.token_hex(4)}"
        self.current: Job | None = None
        self._unrecorded_ending: Callable[[], object] | None = None
        self._busy = threading.Lock()
        self._leaving = False

    def run_due_jobs(self) -> None:
        """Where the database fails, this raises, and the next call takes up what it could not record."""
        with self._busy:
            self._record_ending()
            while not self._leaving and (job := self.claim()):
                self.run(job)

    def claim(self) -> Job | None:
        while job := Job.objects.due().on(self.queues).select_related("batch").order_by("priority", "id").first():
            if self.take(job):
                return job
        return None

    def take(self, job: Job) -> bool:
        still_free = Job.objects.due().filter(pk=job.pk)
        return bool(
            still_free.update(
                status=Status.RUNNING,
                worker=self.name,
                attempts=F("attempts") + 1,
                started_at=timezone.now(),
                heartbeat_at=Now(),
                step="",
            )
        )

    def run(self, job: Job, watcher: Progress = no_progress) -> None:
        self.current = job
        self._unrecorded_ending = self._attempt(job, watcher)
        self._record_ending()

    def beat(self, *, requeue: bool = True) -> None:
        """Shows that this worker lives, and frees the jobs of those that do not."""
        Worker(name=self.name, queues=list(self.queues), seen_at=Now()).save()
        self.keep_job_alive()
        if requeue and Job.objects.abandoned().exists():
            for job in Job.objects.abandoned().select_related("batch"):
                logger.warning("%s: its worker, %s, has died", _name_of(job), job.worker)
            reason = _("The worker died during this job. It may have run out of memory.")
            _retry_or_fail(Job.objects.abandoned(), reason)

    def keep_job_alive(self) -> None:
        if job := self.current:
            self._held().filter(pk=job.pk).update(heartbeat_at=Now())

    def leave(self) -> None:
        self._leaving = True
        _put_back(self._held())
        Worker.objects.filter(name=self.name).delete()

    def _attempt(self, job: Job, watcher: Progress) -> Callable[[], object]:
        """Returns the write that records how it ended."""
        # Matches nothing once the job has been given to another worker, so a late ending changes nothing.
        held, name, began = self._held().filter(pk=job.pk), _name_of(job), time.monotonic()
        logger.info("%s began on %s", name, self.name)
        try:
            KINDS[job.batch.kind].handler(StepReporter(held, job.furthest, watcher), **job.arguments)
        except JobTakenAway:
            logger.info("%s was stopped", name)
            return lambda: None
        except ModelUnavailable as reason:
            logger.warning("%s has to wait: %s", name, reason)
            return partial(_postpone, job, held, str(reason))
        except Refusal as reason:
            logger.error("%s failed: %s", name, reason)
            return partial(held.update, status=Status.FAILED, finished_at=timezone.now(), error=str(reason))
        except Exception as error:
            if outage := outage_in(error):
                logger.warning("%s has to wait: %s", name, described(error))
                return partial(_postpone, job, held, outage)
            logger.exception("%s crashed", name)
            return partial(_retry_or_fail, held, f"{type(error).__name__}: {error}")
        return partial(_finish, job, held, time.monotonic() - began)

    def _record_ending(self) -> None:
        if self._unrecorded_ending:
            self._unrecorded_ending()
        self.current = self._unrecorded_ending = None

    def _held(self) -> JobQuerySet:
        return Job.objects.running().filter(worker=self.name)


def _name_of(job: Job) -> str:
    return f"{job} ({job.batch})"


def _finish(job: Job, held: JobQuerySet, seconds: float) -> None:
    if held.update(status=Status.DONE, finished_at=timezone.now(), error=""):
        logger.info("%s finished in %.1f s", _name_of(job), seconds)


def _postpone(job: Job, held: JobQuerySet, reason: str) -> None:
    _put_back(held, not_before=(later := timezone.now() + POSTPONEMENT), error=reason)
    # The rest of its batch would meet the same cause.
    Job.objects.due().filter(batch=job.batch_id).update(not_before=later, error=reason)


def _put_back(jobs: JobQuerySet, **fields: Any) -> None:
    """Through no fault of the job's, so it keeps the try."""
    jobs.update(status=Status.QUEUED, attempts=F("attempts") - 1, **fields)


def _retry_or_fail(jobs: JobQuerySet, error: str) -> None:
    jobs.filter(attempts__gte=MAX_ATTEMPTS).update(status=Status.FAILED, finished_at=timezone.now(), error=error)
    jobs.update(status=Status.QUEUED, error=error)
