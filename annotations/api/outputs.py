"""What answers have in common."""

from collections.abc import Callable
from functools import cache
from typing import Any

from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from annotations.api.inputs import Query, Whole
from annotations.core.paging import Paginator

PAGE_SIZE, MAX_PAGE_SIZE = 50, 500


class Ready(serializers.Serializer):
    """Only describes its dictionaries, which go out as they are, to spare DRF's walk over each of their fields."""

    def to_representation(self, instance: Any) -> Any:
        return instance


class Texts(serializers.ListField):
    child = serializers.CharField()


class Paging(Query):
    page = Whole(required=False, help_text="From 1.")
    page_size = Whole(required=False, max_value=MAX_PAGE_SIZE, help_text=f"{PAGE_SIZE} unless given.")


class _Pagination(PageNumberPagination):
    django_paginator_class = Paginator
    page_size = PAGE_SIZE
    page_size_query_param = "page_size"


def paged(request: Request, items: Any, fetch: Callable[[list[Any]], Any] = list) -> dict[str, Any]:
    """`fetch` makes the results of one page of `items`, which may be mere keys."""
    pages = _Pagination()
    return pages.get_paginated_response(fetch(pages.paginate_queryset(items, request) or [])).data


@cache
def pages_of(item: type[serializers.Serializer]) -> type[serializers.Serializer]:
    fields = {
        "count": serializers.IntegerField(help_text="On all pages."),
        "next": serializers.CharField(allow_null=True, help_text="Its URL."),
        "previous": serializers.CharField(allow_null=True),
        "results": item(many=True),
    }
    return type(f"{item.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)
