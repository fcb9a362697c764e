"""Inserts many rows without making a model instance of each, which is most of what `bulk_create` costs."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connection, models

from annotations.core.batches import batched

VALUES_PER_QUERY = 30_000  # within the limit of every SQLite that has RETURNING

_as_json = json.JSONEncoder(check_circular=False).encode


def insert_rows(model: type[models.Model], rows: Sequence[Mapping[str, Any]], *, on_conflict: str = "") -> list[int]:
    """Returns their keys. Rows are by attribute name, and hold only text, numbers, booleans, None and JSON.

    A field that a row lacks takes its default. `on_conflict` is SQL that both SQLite and PostgreSQL understand.
    """
    meta, quoted = model._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [_column(field, rows) for field in fields]
    insert = f"INSERT INTO {quoted(meta.db_table)} ({', '.join(quoted(str(field.column)) for field in fields)}) VALUES "
    ending = f" {on_conflict and f'ON CONFLICT {on_conflict}'} RETURNING {quoted(str(meta.pk.column))}"
    placeholders = f"({', '.join(['%s'] * len(fields))})"
    keys = []
    with connection.cursor() as cursor:
        for some in batched(zip(*columns, strict=True), VALUES_PER_QUERY // len(fields)):
            cursor.execute(insert + ", ".join([placeholders] * len(some)) + ending, list(chain.from_iterable(some)))
            keys += [key for (key,) in cursor.fetchall()]
    return keys


def _column(field: models.Field, rows: Sequence[Mapping[str, Any]]) -> list[Any]:
    name, default = field.attname, field.get_db_prep_save(field.get_default(), connection)
    if isinstance(field, models.JSONField):
        return [_as_json(row[name]) if name in row else default for row in rows]
    return [row.get(name, default) for row in rows]
