"""Any model's table as JSON Lines that mean the same to every database: its columns' names, then a line a row."""

import base64
import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.db import connection, connections, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from annotations.collection.bulk import Table, write_rows
from annotations.core.batches import batched

ROWS_AT_ONCE = 2_000
_SAME_EVERYWHERE = (models.BooleanField, models.CharField, models.FloatField, models.IntegerField, models.TextField)


def tables_after(migrations: Iterable[tuple[str, str]]) -> dict[str, Table]:
    """As they were with just these migrations, whatever the models look like today."""
    every = MigrationLoader(None).project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in every if model._meta.managed and not model._meta.proxy}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query sees the same moment. Unlike `atomic`, it keeps no writer waiting."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(table: Table, file: IO[bytes]) -> Iterator[int]:
    """Yields the number of rows in each batch that it has written."""
    fields = table._meta.local_concrete_fields
    # JSON stays text, which is quicker, and keeps its null apart from SQL's.
    columns = [Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname for f in fields]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode
    file.write(f"{encode([field.column for field in fields])}\n".encode())
    rows = table._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_AT_ONCE)
    for some in batched(rows, ROWS_AT_ONCE):
        file.write("".join(f"{encode(row)}\n" for row in some).encode())
        yield len(some)


def load(table: Table, file: IO[bytes]) -> Iterator[int]:
    """Replaces the table's rows, with no default or signal applied. Yields as `dump` does."""
    lines = map(json.loads, io.TextIOWrapper(file, "utf-8", newline="\n"))
    columns = next(lines)
    fields = {field.column: field for field in table._meta.local_concrete_fields}
    readers = [(place, reader) for place, column in enumerate(columns) if (reader := _reader(fields[column]))]
    with connection.cursor() as cursor:  # such as the jobs of a worker that had nothing to do
        cursor.execute(f"DELETE FROM {connection.ops.quote_name(table._meta.db_table)}")
    for rows in batched(lines, ROWS_AT_ONCE):
        for place, reader in readers:
            for row in rows:
                row[place] = None if row[place] is None else reader(row[place])
        write_rows(table, [fields[column].name for column in columns], rows)
        yield len(rows)


def set_last_id(table: Table, value: int) -> None:
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, value])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, table._meta.pk.column, value])


def _as_text(value: object) -> str:
    """Django's own encoder would cut times to the millisecond."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _reader(field: Any) -> Callable[[Any], Any] | None:
    while field.is_relation:
        field = field.target_field
    if isinstance(field, (*_SAME_EVERYWHERE, models.JSONField)):
        return None
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    database = connections["default"]
    return lambda text: field.get_db_prep_save(field.to_python(text), database)
