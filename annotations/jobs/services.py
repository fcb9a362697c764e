"""Putting jobs into the table."""

import logging
from collections.abc import Sequence
from typing import Any

from celery import current_app
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.core.outages import described
from annotations.jobs.kinds import JobKind, Queue
from annotations.jobs.models import Batch, Job, JobQuerySet, Priority, Status, Worker

logger = logging.getLogger(__name__)

DOORBELL = "artionym.doorbell"


@transaction.atomic
def enqueue(kind: JobKind, parts: Sequence[tuple[dict[str, Any], int]], *, priority: Priority) -> list[Job]:
    """One job for each (arguments, size). Quick ones join the batch of their kind that is under way, if any."""
    if not parts:
        return []
    under_way = jobs_of(kind).unfinished().on([Queue.QUICK]).values_list("batch_id", flat=True).first()
    batch_id = under_way or Batch.objects.create(kind=kind.name).pk
    transaction.on_commit(lambda: ring_doorbell(kind.queue))
    return Job.objects.bulk_create(
        Job(batch_id=batch_id, arguments=arguments, size=size, priority=priority) for arguments, size in parts
    )


def enqueue_once(kind: JobKind, *, priority: Priority, **arguments: Any) -> None:
    """Unless the same job is still waiting. One that already runs may have missed the reason for this."""
    if not jobs_of(kind).filter(status=Status.QUEUED, priority__lte=priority, arguments=arguments).exists():
        enqueue(kind, [(arguments, 1)], priority=priority)


def ask_worker(kind: JobKind, *, priority: Priority = Priority.URGENT, **arguments: Any) -> str:
    """Returns what holds the job up, if anything. A waiting page asks again and again, but queues it only once."""
    job = jobs_of(kind).not_done().filter(arguments=arguments).first()
    if job is None:
        enqueue_once(kind, priority=priority, **arguments)
    return (job and job.error) or ("" if Worker.objects.alive().exists() else _("No worker is running."))


def jobs_of(kind: JobKind) -> JobQuerySet:
    return Job.objects.filter(batch__kind=kind.name)


def retry(*, batch: Batch) -> None:
    Job.objects.filter(batch=batch).in_trouble().update(
        status=Status.QUEUED, not_before=timezone.now(), attempts=0, error="", finished_at=None
    )
    transaction.on_commit(lambda: ring_doorbell(batch.queue))


def cancel(*, jobs: JobQuerySet) -> None:
    """One that runs stops when it next reports its progress."""
    jobs.not_done().update(status=Status.CANCELLED, finished_at=timezone.now())


def cancel_batch(*, batch: Batch) -> None:
    if batch.queue != Queue.LONG:
        raise Refusal(_("Only long jobs can be cancelled. This one keeps the suggestions or a page up to date."))
    cancel(jobs=Job.objects.filter(batch=batch))


def ring_doorbell(queue: Queue) -> None:
    try:
        current_app.send_task(DOORBELL, queue=queue.value)
    except Exception as error:  # the job is safe in the table, where workers also look unasked
        logger.warning("The broker cannot be reached, so the job starts a few seconds late. (%s)", described(error))
