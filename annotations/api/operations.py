"""An operation is a function, marked with what it takes and gives. The marks check requests and make the schema."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpResponseBase
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from annotations.accounts.models import STAFF
from annotations.api.access import BearerToken, HasRole, RateLimit
from annotations.api.inputs import Input, Query, Upload
from annotations.api.parsing import JsonParser, WhateverIsAccepted, body_of, query_of
from annotations.review.forms.fields import MAX_ID

Handler = Callable[..., Any]


@dataclass
class Operation:
    handler: Handler
    query: type[Query] | None
    body: type[Input] | None
    gives: type[Serializer] | str | None
    status: int
    # As `open_to` and `login_not_required` set them.
    roles: Collection[str] = STAFF
    login_required: bool = True

    @property
    def parser(self) -> BaseParser:
        return MultiPartParser() if self.body and issubclass(self.body, Upload) else JsonParser()

    def __call__(self, request: Request, **arguments: Any) -> HttpResponseBase:
        if any(isinstance(value, int) and value > MAX_ID for value in arguments.values()):
            raise ParseError(_("A number in the address is too large."))
        request.parsers = [self.parser]
        query = shared(self.query or Query).run_validation(query_of(request))
        body = shared(self.body or Input).run_validation(body_of(request))
        if self.query:
            arguments["query"] = {name: value for name, value in query.items() if name not in ("page", "page_size")}
        if self.body:
            arguments["body"] = body
        result = self.handler(request, **arguments)
        if isinstance(result, HttpResponseBase):
            return result
        content = shared(self.gives).to_representation(result) if isinstance(self.gives, type) else None
        return Response(content, self.status)


def operation(
    *,
    query: type[Query] | None = None,
    body: type[Input] | None = None,
    gives: type[Serializer] | str | None = None,
    status: int = 200,
) -> Callable[[Handler], Operation]:
    """The function gets `query` and `body` as checked values. It `gives` a serializer's object, a file of this media
    type, or nothing. Its docstring is for the API's users."""
    return lambda handler: Operation(handler, query, body, gives, status if gives else 204)


@cache
def shared(serializer: type[Serializer]) -> Serializer:
    """Making its fields is slow, and using them changes nothing."""
    return serializer()


class Resource(APIView):
    content_negotiation_class = WhateverIsAccepted
    permission_classes = [HasRole]
    throttle_classes = [RateLimit]
    operations: dict[str, Operation] = {}

    @property
    def operation(self) -> Operation | None:
        return self.operations.get(str(self.request.method).lower())

    def _run(self, request: Request, **arguments: Any) -> HttpResponseBase:
        return self.operations[str(request.method).lower()](request, **arguments)

    get = post = put = patch = delete = _run


def resource(route: str, name: str, **operations: Operation) -> URLPattern:
    """By method."""
    if "get" in operations:
        operations["head"] = operations["get"]
    authentication = [BearerToken] if any(each.login_required for each in operations.values()) else []
    view = Resource.as_view(
        operations=operations, http_method_names=list(operations), authentication_classes=authentication
    )
    return path(route, view, name=name)
