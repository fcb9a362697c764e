"""How far each batch has come."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F, QuerySet, Sum, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from annotations.jobs.models import Batch, Job, Status

JOBS_TO_JUDGE_PACE = 20
_TELLING_FIRST = (Status.RUNNING, Status.QUEUED, Status.FAILED, Status.CANCELLED)


@dataclass(frozen=True)
class Summary:
    batch: Batch
    status: Status
    step: str  # when set, the figures below are this step's rather than the batch's
    done: int
    total: int
    time_left: timedelta | None
    errors: list[str]

    @property
    def seconds_left(self) -> float | None:
        return None if self.time_left is None else self.time_left.total_seconds()


def summaries(batches: QuerySet[Batch]) -> list[Summary]:
    by_id = {batch.pk: batch for batch in batches}
    jobs = Job.objects.filter(batch__in=list(by_id))
    sizes: dict[int, Counter[str]] = {pk: Counter() for pk in by_id}
    for pk, status, size in jobs.values_list("batch", "status").annotate(Sum("size")):
        sizes[pk][status] = size
    left = {pk: size[Status.QUEUED] + size[Status.RUNNING] for pk, size in sizes.items()}
    paces = _paces([pk for pk in by_id if left[pk]])
    running = list(jobs.running())
    steps, workers = {job.batch_id: job for job in running if job.step}, Counter(job.batch_id for job in running)
    errors = list(jobs.in_trouble().values_list("batch", "error").distinct())

    result = []
    for pk, batch in by_id.items():
        size = sizes[pk]
        status = next((s for s in _TELLING_FIRST if s in size), Status.DONE)
        reasons = [error for batch_id, error in errors if batch_id == pk]
        if job := steps.get(pk):
            time_left = job.step_ends_at - timezone.now() if job.step_ends_at else None
            result.append(Summary(batch, status, job.step, job.step_done, job.step_total, time_left, reasons))
        else:
            time_left = paces[pk] * left[pk] / max(1, workers[pk]) if pk in paces else None
            result.append(Summary(batch, status, "", size[Status.DONE], size.total(), time_left, reasons))
    return result


def _paces(batch_ids: list[int]) -> dict[int, timedelta]:
    """How long an item took in the latest jobs, for the batches that have done any."""
    done = Job.objects.filter(batch__in=batch_ids, status=Status.DONE, size__gt=0)
    placed = done.annotate(place=Window(RowNumber(), partition_by="batch", order_by="-finished_at"))
    latest = Job.objects.filter(pk__in=placed.filter(place__lte=JOBS_TO_JUDGE_PACE).values("pk"))
    totals = latest.values_list("batch").annotate(spent=Sum(F("finished_at") - F("started_at")), items=Sum("size"))
    return {pk: spent / items for pk, spent, items in totals}


def open_batches() -> QuerySet[Batch]:
    return Batch.objects.filter(pk__in=Job.objects.not_done().values("batch")).order_by("pk")
