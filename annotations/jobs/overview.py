"""How far each batch has come."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F, QuerySet, Sum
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


def summaries(batches: QuerySet[Batch]) -> list[Summary]:
    by_id = {batch.pk: batch for batch in batches}
    jobs = Job.objects.filter(batch__in=list(by_id))
    sizes: dict[int, dict[str, int]] = {pk: {} for pk in by_id}
    for pk, status, size in jobs.values_list("batch", "status").annotate(Sum("size")):
        sizes[pk][status] = size
    steps = {job.batch_id: job for job in jobs.running().exclude(step="")}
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
            time_left = _time_left(batch, size.get(Status.QUEUED, 0) + size.get(Status.RUNNING, 0))
            result.append(Summary(batch, status, "", size.get(Status.DONE, 0), sum(size.values()), time_left, reasons))
    return result


def _time_left(batch: Batch, size_left: int) -> timedelta | None:
    if not size_left:
        return None
    latest = batch.jobs.filter(status=Status.DONE).order_by("-finished_at")[:JOBS_TO_JUDGE_PACE]
    pace = latest.aggregate(spent=Sum(F("finished_at") - F("started_at")), size=Sum("size"))
    if not pace["size"]:
        return None
    workers = max(1, Job.objects.running().filter(batch=batch).count())
    return pace["spent"] / pace["size"] * size_left / workers


def open_batches() -> QuerySet[Batch]:
    return Batch.objects.filter(pk__in=Job.objects.not_done().values("batch")).order_by("pk")
