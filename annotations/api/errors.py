"""Every exception that is the client's doing, or an outage, as a response."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from django.core.exceptions import BadRequest, RequestDataTooBig, SuspiciousOperation
from django.db import transaction
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _
from rest_framework import exceptions

from annotations.api.middleware import error_response
from annotations.core.errors import Refusal
from annotations.core.outages import described, outage_in

logger = logging.getLogger(__name__)

T = TypeVar("T")

_WHOLE = ("__all__", "non_field_errors")  # Django's name, and DRF's, for errors of no one field


class Conflict(Refusal):
    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


class _ItemFailed(Exception):
    """Its cause says why."""

    def __init__(self, item: int) -> None:
        self.item = item


@transaction.atomic
def all_or_nothing(items: Sequence[Any], do: Callable[[Any], T]) -> list[T]:
    results = []
    for index, item in enumerate(items):
        try:
            results.append(do(item))
        except (BadRequest, Http404, Refusal, exceptions.APIException) as error:
            raise _ItemFailed(index) from error
    return results


def handle(error: BaseException | None, context: Any, **more: Any) -> HttpResponse | None:
    """None leaves it to Django, which logs it, and whose page the middleware replaces."""
    match error:
        case _ItemFailed():
            return handle(error.__cause__, context, item=error.item)
        case exceptions.ValidationError():
            fields = dict(_by_field(error.detail))
            message = " ".join(f"{name}: {texts[0]}" if name else texts[0] for name, texts in list(fields.items())[:5])
            return error_response(400, message, fields={name: t for name, t in fields.items() if name}, **more)
        case exceptions.NotAuthenticated() | exceptions.AuthenticationFailed():
            how = _("Make one under “API tokens”, and send it as “Authorization: Bearer TOKEN”.")
            reason = error.detail if isinstance(error, exceptions.AuthenticationFailed) else _("This needs a token.")
            return error_response(401, f"{reason} {how}", {"WWW-Authenticate": "Bearer"})
        case exceptions.Throttled():
            return error_response(429, error.detail, {"Retry-After": error.wait or 1})  # type: ignore[attr-defined]
        case exceptions.APIException():
            return error_response(error.status_code, error.detail, **more)
        case Http404():
            return error_response(404, str(error) or _("There is no such file."), **more)
        case Conflict():
            return error_response(409, error, **error.details, **more)
        case Refusal():
            return error_response(422, error, **more)
        case RequestDataTooBig():
            return error_response(413, error)
        case BadRequest() | SuspiciousOperation():
            return error_response(400, error, **more)
    if error and (outage := outage_in(error)):
        logger.error(described(error))
        return error_response(503, outage, {"Retry-After": 30})
    return None


def _by_field(detail: Any, name: str = "") -> Iterator[tuple[str, list[str]]]:
    """Nested ones are named like `records.3.title`."""
    if not isinstance(detail, dict):
        yield name, list(map(str, detail))
        return
    for key, inner in detail.items():
        yield from _by_field(inner, name if key in _WHOLE else f"{name}.{key}" if name else str(key))
