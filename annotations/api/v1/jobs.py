"""What the API calls a job is a line of the jobs page: a `Batch`."""

from collections.abc import Iterable
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.accounts.access import open_to
from annotations.accounts.models import Role
from annotations.api.access import TokenRequest
from annotations.api.inputs import Flag, Text, Values
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.jobs import services
from annotations.jobs.models import Batch, Status, Worker
from annotations.jobs.overview import Summary, open_batches, summaries


class JobId(serializers.IntegerField):
    """For a model that has a `job`."""

    def __init__(self) -> None:
        super().__init__(source="job.batch_id", allow_null=True, help_text="To follow under `jobs`.")


class JobSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="batch.pk")
    kind = serializers.CharField(source="batch.kind")
    title = serializers.CharField(source="batch")
    created_at = serializers.DateTimeField(source="batch.created_at")
    status = serializers.ChoiceField(Status.values)
    step = serializers.CharField(help_text="If not empty, `done` and `total` are this step’s.")
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    seconds_left = serializers.FloatField(allow_null=True)
    errors = Texts()  # type: ignore[assignment]


class WorkerSerializer(serializers.ModelSerializer):
    queues = Texts()

    class Meta:
        model = Worker
        fields = ["name", "seen_at", "queues"]


class JobQuery(Paging):
    open = Flag(required=False, help_text="Whether it is queued, running, or failed and waiting for a retry.")
    kind = Text(required=False)


@operation(query=JobQuery, gives=pages_of(JobSerializer))
def list_jobs(request: TokenRequest, query: Values) -> Any:
    """List the jobs, the latest first."""
    by_state = {True: open_batches(), False: Batch.objects.exclude(pk__in=open_batches())}
    batches = by_state[query.pop("open")] if "open" in query else Batch.objects.all()
    return paged(request, batches.filter(**query).order_by("-pk").values_list("pk", flat=True), _summaries)


@operation(gives=JobSerializer)
def get_job(request: TokenRequest, pk: int) -> Summary:
    """Get a job's progress."""
    return _summaries([get_object_or_404(Batch, pk=pk).pk])[0]


@operation(gives=JobSerializer)
def retry_job(request: TokenRequest, pk: int) -> Summary:
    """Queue what has failed of a job again."""
    services.retry(batch=get_object_or_404(Batch, pk=pk))
    return _summaries([pk])[0]


@open_to(Role.ADMIN)
@operation(gives=JobSerializer)
def cancel_job(request: TokenRequest, pk: int) -> Summary:
    """Cancel a long job, such as a training or an import."""
    services.cancel_batch(batch=get_object_or_404(Batch, pk=pk))
    return _summaries([pk])[0]


@operation(query=Paging, gives=pages_of(WorkerSerializer))
def list_workers(request: TokenRequest, query: Values) -> Any:
    """List the workers that are running."""
    return paged(request, Worker.objects.alive().order_by("name"))


def _summaries(ids: Iterable[int]) -> list[Summary]:
    return summaries(Batch.objects.filter(pk__in=ids).order_by("-pk"))
