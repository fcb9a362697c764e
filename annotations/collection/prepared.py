"""Queries of the busiest pages, made into SQL only once, which otherwise takes longer than running them."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from annotations.collection.bulk import among

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

FEW_KEYS = 100  # PostgreSQL's kept plan expects a handful, and may be ruinous for thousands
_STORABLE_NUMBERS = range(-(2**63), 2**63)


@dataclass(frozen=True)
class _Argument:
    place: int


def prepared(build: Callable[Arguments, "QuerySet[Any, Row]"]) -> Callable[Arguments, list[Row]]:
    """Marks a function that builds a queryset from nothing but its arguments. Calling it then gives the rows.

    Positional arguments may only be passed on to filters: numbers, texts, times, or a collection of keys or texts
    that rows must be `__in`. Keyword arguments may shape the query, which is compiled for each of their values.
    """

    @cache
    def compiled(*placeholders: str, **shape: Any) -> tuple[Any, ...]:
        slots = [RawSQL(sql, [_Argument(place)]) for place, sql in enumerate(placeholders)]
        queryset = build(*slots, **shape)  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def rows(*arguments: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        if any(_is_many(argument) and not argument for argument in arguments):
            return []
        bound = list(map(_bound, arguments))
        queryset, shared, sql, parameters = compiled(
            *(placeholder for placeholder, _value in bound), **cast(Any, shape)
        )
        values = [bound[each.place][1] if isinstance(each, _Argument) else each for each in parameters]
        # Each thread has its own connection, so each call has its own compiler.
        query, compiler = copy(queryset.query), copy(shared)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        found = _fetched(compiler.connection, sql, values)
        compiler.execute_sql = lambda *args, **kwargs: [found]
        query.get_compiler = lambda *args, **kwargs: compiler
        return list(queryset._iterable_class(QuerySet(queryset.model, query)))

    return rows


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def _fetched(database: Any, sql: str, values: list[Any]) -> list[tuple[Any, ...]]:
    keeps_plan = database.vendor == "postgresql" and all(len(v) <= FEW_KEYS for v in values if isinstance(v, list))
    with database.replaying_cursor() if keeps_plan else database.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def _is_many(argument: object) -> bool:
    return isinstance(argument, Collection) and not isinstance(argument, str)


def _bound(argument: Any) -> tuple[str, Any]:
    if _is_many(argument):
        listed = among(argument)
        return listed.sql, listed.params[0]
    if isinstance(argument, datetime):
        return "%s", connection.ops.adapt_datetimefield_value(argument)
    is_too_large = isinstance(argument, int) and argument not in _STORABLE_NUMBERS
    return "%s", None if is_too_large else argument  # NULL matches no row
