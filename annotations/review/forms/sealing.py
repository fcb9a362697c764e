"""Lets a page send back what it showed, in a form that cannot be altered."""

from typing import Any

from django.core import signing
from django.core.exceptions import BadRequest
from django.http import QueryDict


def sealed(value: Any, purpose: str) -> str:
    return signing.dumps(value, salt=purpose, compress=True)


def unsealed(data: QueryDict, purpose: str) -> Any:
    try:
        return signing.loads(data.get("shown", ""), salt=purpose)
    except signing.BadSignature as error:
        raise BadRequest("The form was not made by this site.") from error
