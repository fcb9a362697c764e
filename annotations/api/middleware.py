"""The API's one error format, also for what goes wrong outside its views."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.translation import gettext_lazy as _

CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    415: "unsupported_media_type",
    422: "refused",
    429: "throttled",
    500: "server_error",
    503: "unavailable",
}
_MESSAGES = {
    400: _("The request is malformed, or names a host that this site does not answer to."),
    500: _("Something went wrong on the server. Its log has the cause."),
}


def error_response(status: int, message: object, headers: Any = None, **more: Any) -> JsonResponse:
    error = {"code": CODES[status], "message": str(message), **more}
    return JsonResponse({"error": error}, status=status, headers=headers)


def errors_as_json(get_response: Callable[[HttpRequest], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        status = response.status_code
        if status in CODES and request.path.startswith("/api/") and not isinstance(response, JsonResponse):
            allowed = {"Allow": response["Allow"]} if status == 405 else None
            return error_response(status, _MESSAGES.get(status, response.reason_phrase), allowed)
        return response

    return middleware
