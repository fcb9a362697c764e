"""A worker process. One thread answers the doorbell, one looks for jobs unasked, and the main one keeps watch."""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery import current_app
from django.contrib.sessions.models import Session
from django.db import Error, connection
from django.utils import timezone

from annotations.core.errors import Refusal
from annotations.core.outages import described
from annotations.core.terminal import TerminalProgress
from annotations.jobs.kinds import KINDS, Queue
from annotations.jobs.models import SILENCE_BEFORE_DEAD, Batch, Job, Priority, Status, Worker
from annotations.jobs.overview import open_batches, summaries
from annotations.jobs.runner import BEAT_SECONDS
from annotations.jobs.services import enqueue_once
from annotations.jobs.tasks import runner

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
LOOK_SECONDS = 2
BROKER_POLL_SECONDS = 0.1
BROKER_RETRY_SECONDS = 60
KEEP_FINISHED = timedelta(days=30)
CHORES_EVERY = timedelta(days=1)


class _Trouble:
    """What the database last did wrong, which a worker sits out."""

    def __init__(self) -> None:
        self.text = ""
        self._at = 0.0

    @property
    def is_recent(self) -> bool:
        return bool(self.text) and time.monotonic() - self._at < SILENCE_BEFORE_DEAD.total_seconds()

    @contextmanager
    def sat_out(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            if not (self.is_recent and self.text == described(error)):
                logger.warning("The worker has to wait: %s", described(error))
            self.text, self._at = described(error), time.monotonic()
            connection.close()


def work(*, queues: Collection[Queue], stop: threading.Event, until_idle: bool, progress: TerminalProgress) -> None:
    """Returns with the current job handed back but still running, so the process must end next."""
    began, trouble = timezone.now(), _Trouble()
    runner.queues = queues
    _begin_shift()
    threading.Thread(target=_consume, daemon=True).start()
    looker = threading.Thread(target=_look_unasked, args=[trouble], daemon=True)
    looker.start()
    next_beat, next_chores, shown = time.monotonic() + BEAT_SECONDS, began + CHORES_EVERY, None
    try:
        while not stop.wait(WATCH_SECONDS):
            if not looker.is_alive():
                raise Refusal("The worker stopped unexpectedly.")
            if until_idle and trouble.text:
                raise Refusal(f"Not every job could be done: {trouble.text}")
            with trouble.sat_out():
                if time.monotonic() >= next_beat:
                    next_beat = time.monotonic() + BEAT_SECONDS
                    runner.beat(requeue=not trouble.is_recent)  # the others could not beat either
                if timezone.now() >= next_chores:
                    next_chores = timezone.now() + CHORES_EVERY
                    _do_chores()
                shown = _show_progress(progress, shown)
                if until_idle and not Job.objects.due_or_running().on(queues).exists():
                    if job := Job.objects.in_trouble().filter(started_at__gte=began).first():
                        raise Refusal(f"Not every job could be done: {job.error}")
                    return
    finally:
        with trouble.sat_out():
            runner.leave()


def _begin_shift() -> None:
    now = timezone.now()
    # Whatever postponed a job may be why the worker was restarted.
    Job.objects.filter(status=Status.QUEUED, not_before__gt=now).update(not_before=now)
    _do_chores()
    runner.beat()


def _do_chores() -> None:
    """What a worker starts with is also done daily, since on a server it may not start again for a year."""
    now = timezone.now()
    Session.objects.filter(expire_date__lt=now).delete()
    Worker.objects.filter(seen_at__lt=now - KEEP_FINISHED).delete()
    Batch.objects.filter(created_at__lt=now - KEEP_FINISHED).exclude(pk__in=open_batches()).delete()
    for kind in KINDS.values():
        if kind.at_worker_start and kind.queue in runner.queues:
            enqueue_once(kind, priority=Priority.URGENT)


def _look_unasked(trouble: _Trouble) -> None:
    """For jobs that were postponed or requeued, and for all of them while the broker is down."""
    while True:
        with trouble.sat_out():
            runner.run_due_jobs()
        time.sleep(LOOK_SECONDS)


def _consume() -> None:
    from kombu.transport.sqlalchemy import Transport as SQLAlchemyTransport  # a quarter of `--help`'s time

    # As a transport option, kombu would pass this on to SQLAlchemy, which rejects it.
    SQLAlchemyTransport.polling_interval = BROKER_POLL_SECONDS
    while True:
        # The solo pool never forks, which neither PyTorch's threads nor CUDA survive.
        current_app.WorkController(
            pool_cls="solo",
            hostname=runner.name,
            queues=[queue.value for queue in runner.queues],
            without_heartbeat=True,
            without_gossip=True,
            without_mingle=True,
        ).start()
        logger.warning("The broker cannot be used, so jobs start a few seconds late.")
        time.sleep(BROKER_RETRY_SECONDS)


def _show_progress(progress: TerminalProgress, last_shown: Job | None) -> Job | None:
    """Of the running job's batch or, once, how the last one ended."""
    running = runner.current
    if job := running or last_shown:
        for summary in summaries(Batch.objects.filter(pk=job.batch_id)):
            if summary.total > 1:
                progress(summary.step or str(summary.batch), summary.done, summary.total)
    if running is None:
        progress.close()
    return running
