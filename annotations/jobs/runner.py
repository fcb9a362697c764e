"""Taking jobs out of the table, and recording how they end."""

import errno
import logging
import secrets
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.jobs.kinds import KINDS, JobFailed, JobPostponed, JobTakenAway, Queue
from annotations.jobs.models import SILENCE_BEFORE_DEAD, Job, JobQuerySet, Status, Worker
from ml.hub import ModelUnavailable
from ml.progress import Progress, no_progress

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
POSTPONEMENT = timedelta(minutes=1)
REPORT_SECONDS = 0.5
BEAT_SECONDS = 4


class Runner:
    """Runs one job at a time. Another thread calls `beat`, so that a busy job never looks dead."""

    def __init__(self, queues: Collection[Queue] = tuple(Queue)) -> None:
        self.queues = queues
        self.name = f"{socket.gethostname()}-{secrets.token_hex(4)}"
        self.current: Job | None = None
        self._leaving = False

    def run_due_jobs(self) -> None:
        while not self._leaving and (job := self.claim()):
            self.run(job)

    def claim(self) -> Job | None:
        while job := Job.objects.due().on(self.queues).select_related("batch").order_by("priority", "id").first():
            if self.take(job):
                return job
        return None

    def take(self, job: Job) -> bool:
        now = timezone.now()
        still_free = Job.objects.due().filter(pk=job.pk)
        return bool(
            still_free.update(
                status=Status.RUNNING,
                worker=self.name,
                attempts=F("attempts") + 1,
                started_at=now,
                heartbeat_at=now,
                step="",
            )
        )

    def run(self, job: Job, watcher: Progress = no_progress) -> None:
        # Matches nothing once the job has been given to another worker, so a late ending changes nothing.
        held = self._held().filter(pk=job.pk)
        self.current = job
        try:
            with _waiting_for_outside_causes():
                KINDS[job.batch.kind].handler(_StepReporter(held, watcher), **job.arguments)
        except JobTakenAway:
            logger.info("%s was stopped", job.batch)
        except JobPostponed as reason:
            logger.warning("%s has to wait: %s", job.batch, reason)
            _put_back(held, not_before=(later := timezone.now() + POSTPONEMENT), error=str(reason))
            Job.objects.due().filter(batch__kind=job.batch.kind).update(not_before=later, error=str(reason))
        except (JobFailed, Refusal) as reason:
            logger.error("%s failed: %s", job.batch, reason)
            held.update(status=Status.FAILED, finished_at=timezone.now(), error=str(reason))
        except Exception as error:
            logger.exception("%s crashed", job.batch)
            _retry_or_fail(held, f"{type(error).__name__}: {error}")
        else:
            held.update(status=Status.DONE, finished_at=timezone.now(), error="")
        finally:
            self.current = None

    def beat(self) -> None:
        """Shows that this worker lives, and frees the jobs of those that do not."""
        now = timezone.now()
        Worker.objects.update_or_create(name=self.name, defaults={"seen_at": now})
        if job := self.current:
            self._held().filter(pk=job.pk).update(heartbeat_at=now)
        abandoned = Job.objects.running().filter(heartbeat_at__lt=now - SILENCE_BEFORE_DEAD)
        if abandoned.exists():
            _retry_or_fail(abandoned, _("The worker died during this job. It may have run out of memory."))

    def leave(self) -> None:
        self._leaving = True
        _put_back(self._held())
        Worker.objects.filter(name=self.name).delete()

    def _held(self) -> JobQuerySet:
        return Job.objects.running().filter(worker=self.name)


@contextmanager
def _waiting_for_outside_causes() -> Iterator[None]:
    try:
        yield
    except ModelUnavailable as error:
        raise JobPostponed(str(error)) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise JobPostponed(_("The disk is full. This goes on when there is room again.")) from error
        raise


def _put_back(jobs: JobQuerySet, **fields: Any) -> None:
    """Through no fault of the job's, so it keeps the try."""
    jobs.update(status=Status.QUEUED, attempts=F("attempts") - 1, **fields)


def _retry_or_fail(jobs: JobQuerySet, error: str) -> None:
    jobs.filter(attempts__gte=MAX_ATTEMPTS).update(status=Status.FAILED, finished_at=timezone.now(), error=error)
    jobs.update(status=Status.QUEUED, error=error)


class _StepReporter:
    """A `Progress` that writes to the job's row, at a pace that leaves the database to others."""

    def __init__(self, job: JobQuerySet, watcher: Progress) -> None:
        self._job = job
        self._watcher = watcher
        self._step = ""
        self._began = self._written = 0.0
        self._done_at_first = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        self._watcher(step, done, total)
        now = time.monotonic()
        if step != self._step:
            self._step, self._began, self._done_at_first = step, now, done
        elif done < total and now - self._written < REPORT_SECONDS:
            return
        self._written = now
        ends_at = None
        if done > self._done_at_first:
            seconds_each = (now - self._began) / (done - self._done_at_first)
            ends_at = timezone.now() + timedelta(seconds=seconds_each * (total - done))
        shown = step[: Job.step.field.max_length] if done < total else ""
        if not self._job.update(step=shown, step_done=done, step_total=total, step_ends_at=ends_at):
            raise JobTakenAway
