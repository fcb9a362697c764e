"""Queries of the busiest pages, turned into SQL once. Django takes ten times as long over that as the database does."""

from collections.abc import Callable, Collection
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_FIELDS: dict[type, models.Field] = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    datetime: models.DateTimeField(),
}
_STORABLE_NUMBERS = range(-(2**63), 2**63)


def prepared(build: Callable[Arguments, "models.QuerySet[Any, Row]"]) -> Callable[Arguments, list[Row]]:
    """Marks a function that builds a queryset from nothing but its arguments. Calling it then gives the rows.

    Positional arguments only reach the filters: numbers, texts, times, or a collection of those that rows must be
    `__in`. Keyword arguments may shape the query, which is compiled once for each of their values.
    """

    @lru_cache(maxsize=64)
    def compiled(kinds: tuple[tuple[type, int], ...], **shape: Any) -> tuple[Any, Any, str, Any]:
        slots = [_Slot(place, _FIELDS[kind], length) for place, (kind, length) in enumerate(kinds)]
        queryset = build(*slots, **shape)  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def rows(*arguments: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        values = list(map(_padded, arguments))
        if not all(values):
            return []
        queryset, shared, sql, slots = compiled(tuple((type(some[0]), len(some)) for some in values), **shape)
        # Each thread has its own connection, so each call has its own compiler.
        query, compiler = copy(queryset.query), copy(shared)
        compiler.connection = connection = connections[DEFAULT_DB_ALIAS]
        filled = [slot.filled(values, connection) if isinstance(slot, _Place) else slot for slot in slots]
        compiler.as_sql = lambda: (sql, filled)
        query.get_compiler = lambda *args, **kwargs: compiler
        return list(queryset._iterable_class(models.QuerySet(queryset.model, query)))

    return rows


def _padded(argument: Any) -> list[Any]:
    """To a power of two, so that a few queries serve every length."""
    values = list(argument) if isinstance(argument, Collection) and not isinstance(argument, str) else [argument]
    return values + values[-1:] * (2 ** (len(values) - 1).bit_length() - len(values))


class _Slot(models.Expression):
    def __init__(self, argument: int, field: models.Field, length: int) -> None:
        super().__init__(field)
        self._places = [_Place(argument, item, field) for item in range(length)]

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return f"({', '.join(['%s'] * len(self._places))})", self._places


class _Place:
    def __init__(self, argument: int, item: int, field: models.Field) -> None:
        self._argument, self._item, self._field = argument, item, field

    def filled(self, values: list[list[Any]], connection: Any) -> Any:
        value = values[self._argument][self._item]
        if isinstance(value, int):
            return value if value in _STORABLE_NUMBERS else None  # which matches no row
        return self._field.get_db_prep_value(value, connection)
