from collections.abc import Collection
from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from annotations.jobs.kinds import KINDS, Queue

SILENCE_BEFORE_DEAD = timedelta(seconds=30)
# By the database's clock, as are the beats themselves, since those of several machines may differ.
_LONG_AGO = Now() - SILENCE_BEFORE_DEAD


class Priority(models.IntegerChoices):
    URGENT = 0  # someone is looking at a page that waits for it
    NORMAL = 1
    SOON = 2  # a page waits for it, but has something to show meanwhile
    BULK = 3
    IDLE = 4  # improves on what is there already


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Batch(models.Model):
    """One line on the jobs page. Work is cut into short jobs where it can be, so that workers share it."""

    kind = models.CharField(max_length=50)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(KINDS[self.kind].title) if self.kind in KINDS else self.kind

    @property
    def queue(self) -> Queue:
        return KINDS[self.kind].queue if self.kind in KINDS else Queue.QUICK


def _postponed() -> models.Q:
    """The time alone would also match a job that is queued between the reading of the clock and the query."""
    return models.Q(status=Status.QUEUED, not_before__gt=timezone.now()) & ~models.Q(error="")


class JobQuerySet(models.QuerySet["Job"]):
    def on(self, queues: Collection[Queue]) -> "JobQuerySet":
        return self.exclude(batch__kind__in=[name for name, kind in KINDS.items() if kind.queue not in queues])

    def unfinished(self) -> "JobQuerySet":
        return self.filter(status__in=[Status.QUEUED, Status.RUNNING])

    def due_or_running(self) -> "JobQuerySet":
        return self.unfinished().exclude(_postponed())

    def not_done(self) -> "JobQuerySet":
        """Unfinished, or failed and waiting for someone to retry."""
        return self.filter(status__in=[Status.QUEUED, Status.RUNNING, Status.FAILED])

    def due(self) -> "JobQuerySet":
        return self.filter(status=Status.QUEUED, not_before__lte=timezone.now())

    def running(self) -> "JobQuerySet":
        return self.filter(status=Status.RUNNING)

    def alive(self) -> "JobQuerySet":
        return self.running().filter(heartbeat_at__gt=_LONG_AGO)

    def abandoned(self) -> "JobQuerySet":
        return self.running().filter(heartbeat_at__lte=_LONG_AGO)

    def in_trouble(self) -> "JobQuerySet":
        """Failed for good, or postponed."""
        return self.filter(models.Q(status=Status.FAILED) | _postponed())


class Job(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="jobs")
    arguments = models.JSONField(default=dict)
    size = models.PositiveIntegerField(default=1)  # its share of the batch's progress
    priority = models.PositiveSmallIntegerField(choices=Priority)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    not_before = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)  # since it last got further than ever before
    furthest = models.JSONField(default=dict)  # for each step, the most twentieths of it that any try has done
    error = models.TextField(blank=True)

    worker = models.CharField(max_length=300, blank=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    # What a long job last reported of itself.
    step = models.CharField(max_length=200, blank=True)
    step_done = models.PositiveIntegerField(default=0)
    step_total = models.PositiveIntegerField(default=0)
    step_ends_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["status", "priority", "id"], name="job_queue")]

    def __str__(self) -> str:
        return f"Job {self.pk}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gt=_LONG_AGO)

    def queues_served(self) -> set[str]:
        return {queue for queues in self.alive().values_list("queues", flat=True) for queue in queues}


class Worker(models.Model):
    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
    queues = models.JSONField(default=list)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
