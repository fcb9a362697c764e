"""Finds and writes many rows without a model instance for each, which is most of what the ORM's ways cost.

Values go by attribute name, and are only text, numbers, booleans, None and JSON.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

import orjson
from django.db import connection, models, transaction
from django.db.models.expressions import RawSQL

ROWS_PER_STATEMENT = 500  # more take longer to parse than they save

Table = type[models.Model]
Rows = Sequence[Mapping[str, Any]]


def among(values: Iterable[Any]) -> Any:
    """For an `__in` lookup of any number of keys or texts, which it sends as one parameter."""
    if not (listed := list(values)):
        return listed
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [_as_json(listed)])
    return RawSQL(f"SELECT unnest(%s::{'text' if isinstance(listed[0], str) else 'bigint'}[])", [listed])


def insert_rows(model: Table, rows: Rows, *, on_conflict: str = "") -> list[int]:
    """Returns their keys. A field that a row lacks takes its default.

    `on_conflict` is SQL that both SQLite and PostgreSQL understand. A key that it passes over stays unused.
    """
    if not rows:
        return []
    given, key = set().union(*rows), model._meta.pk.attname
    columns = {field.attname: _column(field, rows) for field in model._meta.concrete_fields if field.attname in given}
    with transaction.atomic(savepoint=False):
        if key not in given:
            columns[key] = _next_keys(model, len(rows))
        write_rows(model, list(columns), zip(*columns.values(), strict=True), on_conflict=on_conflict)
    return columns[key]


def write_rows(model: Table, names: Sequence[str], rows: Iterable[Sequence[Any]], *, on_conflict: str = "") -> None:
    """As `insert_rows`, for values that are in this order, and as the database takes them."""
    fields = _fields(model, names)
    others = [field for field in model._meta.concrete_fields if field not in fields and not field.primary_key]
    if defaults := tuple(map(_default, others)):
        rows = ((*row, *defaults) for row in rows)
    fields += others
    target = f"{_quoted(model._meta.db_table)} ({', '.join(_quoted(field.column) for field in fields)})"
    # Without OR FAIL, SQLite copies each page that a statement touches, to be able to take back that one alone.
    insert = "INSERT OR FAIL" if connection.vendor == "sqlite" else "INSERT"
    with transaction.atomic(savepoint=False):
        if on_conflict or connection.vendor == "sqlite":
            ending = on_conflict and f"ON CONFLICT {on_conflict}"
            _execute(lambda values: f"{insert} INTO {target} VALUES {values} {ending}", rows, len(fields))
        else:
            _copy(target, rows)


def replacing(model: Table, columns: Iterable[str]) -> str:
    """For `on_conflict`: a row that has the same key takes these columns' new values."""
    changes = ", ".join(f"{_quoted(column)} = excluded.{_quoted(column)}" for column in columns)
    return f"({_quoted(model._meta.pk.column)}) DO UPDATE SET {changes}"


def update_records(records: Sequence[models.Model], names: Collection[str]) -> None:
    """Saves these attributes of records of one kind."""
    meta = records[0]._meta
    fields = [meta.pk, *(field for field in meta.concrete_fields if field.attname in names)]
    rows = list(map(vars, records))
    # PostgreSQL takes every text in VALUES for just that, and SQLite's CAST would take a time for a number.
    casts = ["" if connection.vendor == "sqlite" else f"::{field.cast_db_type(connection)}" for field in fields]
    key, *others = (f"{_quoted(f.column)} = given.column{n + 1}{casts[n]}" for n, f in enumerate(fields))
    start = f"UPDATE {_quoted(meta.db_table)} SET {', '.join(others)}"
    columns = zip(*(_column(field, rows) for field in fields), strict=True)
    _execute(lambda values: f"{start} FROM (VALUES {values}) AS given WHERE {key}", columns, len(fields))


def delete_rows(model: Table, names: Sequence[str], rows: Iterable[Sequence[int]]) -> None:
    """Those that have one of these combinations of keys. Nothing may refer to them."""
    columns = ", ".join(_quoted(field.column) for field in _fields(model, names))
    start = f"DELETE FROM {_quoted(model._meta.db_table)} WHERE ({columns})"
    _execute(lambda values: f"{start} IN (SELECT * FROM (VALUES {values}) AS given)", rows, len(names))


def last_key(model: Table) -> int:
    """The highest that the table has ever given out, or 0."""
    if not (field := model._meta.auto_field):
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(sql, [model._meta.db_table, field.column])
        return cursor.fetchone()[0] or 0


def _next_keys(model: Table, count: int) -> list[int]:
    if connection.vendor == "sqlite":  # where a transaction is the only writer
        first = last_key(model) + 1
        return list(range(first, first + count))
    with connection.cursor() as cursor:
        sql = "SELECT nextval((SELECT pg_get_serial_sequence(%s, %s)::regclass)) FROM generate_series(1, %s)"
        cursor.execute(sql, [model._meta.db_table, model._meta.pk.column, count])
        return [key for (key,) in cursor.fetchall()]


def _execute(statement: Callable[[str], str], rows: Iterable[Sequence[Any]], width: int) -> None:
    """`statement` is given the placeholders of some rows."""
    values, step = list(chain.from_iterable(rows)), width * ROWS_PER_STATEMENT
    placeholders = f"({', '.join(['%s'] * width)})"
    with connection.cursor() as cursor:
        for size, parameters in groupby((values[at : at + step] for at in range(0, len(values), step)), len):
            cursor.executemany(statement(", ".join([placeholders] * (size // width))), list(parameters))


def _copy(target: str, rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as to:
        for row in rows:
            to.write_row(row)


def _fields(model: Table, names: Sequence[str]) -> list[Any]:
    return list(map(model._meta.get_field, names))


def _column(field: models.Field, rows: Rows) -> list[Any]:
    name, default = field.attname, _default(field)
    if isinstance(field, models.JSONField):
        return [_as_json(row[name]) if name in row else default for row in rows]
    return [row.get(name, default) for row in rows]


def _default(field: models.Field) -> Any:
    return None if field.primary_key else field.get_db_prep_save(field.get_default(), connection)


def _as_json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _quoted(name: str | None) -> str:
    return f'"{name}"'
