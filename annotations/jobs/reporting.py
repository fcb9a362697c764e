import time
from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotations.jobs.kinds import JobTakenAway
from annotations.jobs.models import Job, JobQuerySet
from ml.progress import Progress

REPORT_SECONDS = 0.5


class StepReporter:
    """A `Progress` that writes to the job's row, at a pace that leaves the database to others.

    A job that gets further than on any earlier try has its tries back: its workers are dying of something else.
    """

    def __init__(self, job: JobQuerySet, furthest: dict[str, int], watcher: Progress) -> None:
        self._job = job
        self._furthest = furthest
        self._watcher = watcher
        self._step = ""
        self._began = self._written = 0.0
        self._done_at_first = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        self._watcher(step, done, total)
        now = time.monotonic()
        news: dict[str, Any] = {}
        if (twentieths := 20 * min(done, total) // max(total, 1)) > self._furthest.get(step, 0):
            self._furthest = self._furthest | {str(step): twentieths}
            news = {"furthest": self._furthest, "attempts": 1}
        if step != self._step:
            self._step, self._began, self._done_at_first = step, now, done
        elif done < total and now - self._written < REPORT_SECONDS and not news:
            return
        self._written = now
        ends_at = None
        if done > self._done_at_first:
            seconds_each = (now - self._began) / (done - self._done_at_first)
            ends_at = timezone.now() + timedelta(seconds=seconds_each * (total - done))
        shown = step[: Job.step.field.max_length] if done < total else ""
        if not self._job.update(step=shown, step_done=done, step_total=total, step_ends_at=ends_at, **news):
            raise JobTakenAway
