"""Runs one job in a command's own process. It stays in the table, so that the site sees it and can cancel it."""

import threading
from contextlib import closing, suppress

from django.db import Error, connection
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Job, JobQuerySet, Status, Worker
from annotations.jobs.runner import BEAT_SECONDS, Runner
from annotations.jobs.services import cancel
from ml.progress import Progress


def is_orphaned(jobs: JobQuerySet, queue: Queue) -> bool:
    """None of them runs, and no worker is there to take one up, as after a command was killed."""
    return not jobs.alive().exists() and queue not in Worker.objects.queues_served()


def run_in_foreground(runner: Runner, job: Job, progress: Progress) -> None:
    """`runner` must have taken the job. One that does not end well is cancelled, not left to a worker."""
    finished = threading.Event()
    heart = threading.Thread(target=_beat_until, args=[runner, finished], daemon=True)
    heart.start()
    try:
        runner.run(job, progress)
        job.refresh_from_db()
    finally:
        finished.set()
        heart.join()
        cancel(jobs=Job.objects.filter(pk=job.pk))
    if job.status != Status.DONE:
        raise Refusal(job.error or _("It was cancelled."))


def _beat_until(runner: Runner, finished: threading.Event) -> None:
    while not finished.wait(BEAT_SECONDS):
        with suppress(Error), closing(connection):  # the job will meet the same trouble, and report it
            runner.keep_job_alive()
