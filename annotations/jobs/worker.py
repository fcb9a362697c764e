"""A worker process: Celery runs the jobs in one thread, while this one keeps watch."""

import logging
import threading
import time
from collections.abc import Collection
from datetime import timedelta

from celery import current_app
from django.db import DatabaseError
from django.utils import timezone
from kombu.transport.sqlalchemy import Transport as SQLAlchemyTransport

from annotations.core.errors import Refusal
from annotations.core.terminal import TerminalProgress
from annotations.jobs.kinds import KINDS, Queue
from annotations.jobs.models import Batch, Job, Priority, Status, Worker
from annotations.jobs.overview import open_batches, summaries
from annotations.jobs.runner import BEAT_SECONDS
from annotations.jobs.services import enqueue_once, ring_doorbell
from annotations.jobs.tasks import runner

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
BROKER_POLL_SECONDS = 0.1
KEEP_FINISHED = timedelta(days=30)


def work(*, queues: Collection[Queue], stop: threading.Event, until_idle: bool, progress: TerminalProgress) -> None:
    """Returns with the current job handed back but still running, so the process must end next."""
    began = timezone.now()
    runner.queues = queues
    _begin_shift()
    consumer = threading.Thread(target=_consume, daemon=True)
    consumer.start()
    next_beat, shown = 0.0, None
    try:
        while not stop.wait(WATCH_SECONDS):
            if not consumer.is_alive():
                raise Refusal("Celery stopped unexpectedly.")
            try:
                if time.monotonic() >= next_beat:
                    next_beat = time.monotonic() + BEAT_SECONDS
                    _beat()
                shown = _show_progress(progress, shown)
            except DatabaseError as error:
                logger.warning("Could not reach the database: %s", error)
                continue
            if until_idle and not (Job.objects.due() | Job.objects.running()).on(queues).exists():
                if job := Job.objects.in_trouble().filter(started_at__gte=began).first():
                    raise Refusal(f"Not every job could be done: {job.error}")
                return
    finally:
        runner.leave()


def _begin_shift() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - KEEP_FINISHED).delete()
    Batch.objects.filter(created_at__lt=now - KEEP_FINISHED).exclude(pk__in=open_batches()).delete()
    # Whatever postponed a job may be why the worker was restarted.
    Job.objects.filter(status=Status.QUEUED, not_before__gt=now).update(not_before=now)
    for kind in KINDS.values():
        if kind.at_worker_start and kind.queue in runner.queues:
            enqueue_once(kind, priority=Priority.URGENT)


def _consume() -> None:
    # As a transport option, kombu would pass this on to SQLAlchemy, which rejects it.
    SQLAlchemyTransport.polling_interval = BROKER_POLL_SECONDS
    # The solo pool never forks, which neither PyTorch's threads nor CUDA survive.
    current_app.WorkController(
        pool_cls="solo",
        hostname=runner.name,
        queues=[queue.value for queue in runner.queues],
        without_heartbeat=True,
        without_gossip=True,
        without_mingle=True,
    ).start()


def _beat() -> None:
    runner.beat()
    if runner.current is None and (job := Job.objects.due().on(runner.queues).first()):
        ring_doorbell(job.batch.queue)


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
