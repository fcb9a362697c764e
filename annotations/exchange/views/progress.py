from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from annotations.exchange.models import Transfer
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Batch, Worker
from annotations.jobs.overview import summaries


def progress_of(request: HttpRequest, transfer: Transfer | None) -> HttpResponse:
    """The part of a page that follows its job, until the whole page has something new to show."""
    if transfer is None or not transfer.is_under_way:
        return HttpResponseClientRefresh()
    (summary,) = summaries(Batch.objects.filter(jobs=transfer.job_id))
    has_worker = Queue.LONG in Worker.objects.queues_served()
    return render(request, "exchange/progress.html", {"summary": summary, "has_worker": has_worker})
