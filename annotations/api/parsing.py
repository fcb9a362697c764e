"""A request's bytes as values, or the reason why not."""

from collections.abc import Mapping
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from django.core.exceptions import RequestDataTooBig
from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.utils import json

MAX_JSON_MEGABYTES = 16


class JsonParser(BaseParser):
    """DRF's own is held to the 2.5 MB of a page's form, which a bulk call outgrows."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        content = stream.read(MAX_JSON_MEGABYTES * 2**20 + 1)
        if len(content) > MAX_JSON_MEGABYTES * 2**20:
            raise RequestDataTooBig(_("The body is over the limit of %(limit)s MB.") % {"limit": MAX_JSON_MEGABYTES})
        try:
            return json.loads(content.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise ParseError(_("The body is not JSON in UTF-8: %(reason)s") % {"reason": error}) from None


class WhateverIsAccepted(DefaultContentNegotiation):
    """Each operation has one kind of answer. A client that asks for a picture gets it, and its errors as JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


def query_of(request: Request) -> Mapping[str, Any]:
    try:
        unquote_to_bytes(request.META.get("QUERY_STRING", "").encode("latin-1")).decode()
    except UnicodeError:  # Django would put a replacement character there, and find nothing
        raise ParseError(_("The query is not percent-encoded UTF-8.")) from None
    return _each_once(request.query_params)


def body_of(request: Request) -> Any:
    return _each_once(request.data) if isinstance(request.data, QueryDict) else request.data


def _each_once(values: QueryDict) -> Mapping[str, Any]:
    if repeated := [name for name, given in values.lists() if len(given) > 1]:
        raise ValidationError({name: [_("Give this only once.")] for name in repeated})
    return values.dict()
