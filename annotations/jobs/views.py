from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.core.http import redirect_back, refusals_shown
from annotations.jobs import health, services
from annotations.jobs.models import Batch, Worker
from annotations.jobs.overview import open_batches, summaries

FINISHED_SHOWN = 20


def jobs(request: UserRequest) -> HttpResponse:
    finished = Batch.objects.exclude(pk__in=open_batches()).order_by("-pk")[:FINISHED_SHOWN]
    workers = Worker.objects.alive().count()
    troubles = [health.disk_trouble(), health.broker_trouble(), workers and health.worker_trouble()]
    context = {
        "workers": workers,
        "troubles": list(filter(None, troubles)),
        "open": summaries(open_batches()),
        "finished": summaries(finished),
    }
    return render(request, "jobs/jobs.html", context)


def status(request: UserRequest) -> HttpResponse:
    """The line that other pages show while work is under way."""
    context = {"workers": Worker.objects.alive().count(), "open": summaries(open_batches())}
    return render(request, "jobs/status.html", context | {"disk_trouble": health.disk_trouble()})


@require_POST
def retry(request: UserRequest, pk: int) -> HttpResponse:
    services.retry(batch=get_object_or_404(Batch, pk=pk))
    messages.success(request, _("Queued again."))
    return redirect("jobs:list")


@open_to(Role.ADMIN)
@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    with refusals_shown(request):
        services.cancel_batch(batch=get_object_or_404(Batch, pk=pk))
    return redirect_back(request)
