import sys

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from django.views.decorators.cache import never_cache

from annotations.core.outages import outage_in
from annotations.jobs import health as checks


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """503 where pages cannot be served. Lesser trouble is no reason for a proxy to take the site away."""
    vital = {"database": checks.database_trouble(), "storage": checks.storage_trouble()}
    troubles = vital | {"disk": checks.disk_trouble(), "broker": checks.broker_trouble()}
    if not vital["database"]:
        troubles["workers"] = checks.worker_trouble()
    status = "down" if any(vital.values()) else "degraded" if any(troubles.values()) else "ok"
    answer = {"status": status, **{name: trouble or "ok" for name, trouble in troubles.items()}}
    return JsonResponse(answer, status=503 if status == "down" else 200)


def server_error(request: HttpRequest) -> HttpResponse:
    if not (outage := outage_in(sys.exception())):
        return defaults.server_error(request)
    # Without the request, whose user may be out of reach.
    return HttpResponse(render_to_string("503.html", {"outage": outage}), status=503, headers={"Retry-After": "30"})
