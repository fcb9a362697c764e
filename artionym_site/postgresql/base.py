"""Django's PostgreSQL backend, brought into line with SQLite where the same code would otherwise behave differently."""

import json
from typing import Any

from django.db.backends.postgresql import base, operations
from django.db.backends.utils import CursorWrapper
from django.db.models import JSONField
from django.db.models.fields.json import HasKey
from django.db.models.sql.compiler import SQLCompiler
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown, TextLoader

from annotations.core.home import AdvisoryLock

# A writer that is suspended, or whose machine has gone, loses its turn before those behind it give up.
_WAIT_FOR_TURN = f"""
    SET LOCAL idle_in_transaction_session_timeout = '60s';
    SET LOCAL lock_timeout = '90s';
    SELECT pg_advisory_xact_lock({AdvisoryLock.WRITING})
"""


class _StrDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))  # PostgreSQL's text cannot hold a NUL


# `json`, unlike `jsonb`, cannot be searched or compared, so lookups and DISTINCT cast it.
@JSONField.register_lookup
class _HasKey(HasKey):
    def process_lhs(self, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        sql, params = super().process_lhs(*args, **kwargs)
        return f"{sql}::jsonb", params


class _SelectCompiler(SQLCompiler):
    def get_select(self, with_col_aliases: bool = False) -> Any:
        columns, *rest = super().get_select(with_col_aliases)
        for place, (column, (sql, params), alias) in enumerate(columns):
            if self.query.distinct and isinstance(column.output_field, JSONField):
                columns[place] = column, (f"({sql})::text", params), alias
        return columns, *rest


class DatabaseOperations(operations.DatabaseOperations):
    def compiler(self, compiler_name: str) -> Any:
        return _SelectCompiler if compiler_name == "SQLCompiler" else super().compiler(compiler_name)

    def adapt_json_value(self, value: Any, encoder: Any) -> Any:
        return json.dumps(value, cls=encoder)  # untyped, so that it suits both `json` and `jsonb`

    def last_executed_query(self, cursor: Any, sql: str, params: Any) -> str:
        return super().last_executed_query(cursor, sql, params) or sql  # psycopg keeps none of a replayed one

    def lookup_cast(self, lookup_type: str, internal_type: str | None = None) -> str:
        cast = super().lookup_cast(lookup_type, internal_type)
        return cast % "%s::jsonb" if internal_type == "JSONField" else cast


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # `jsonb` would shuffle an object's keys, such as a sheet's own columns. Lengths are for forms to check.
    data_types = base.DatabaseWrapper.data_types | {"JSONField": "json", "CharField": "varchar"}

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.prepare_threshold = 0  # heeded by `replaying_cursor` alone
        connection.adapters.register_loader("json", TextLoader)  # Django parses it
        connection.adapters.register_dumper(str, _StrDumper)
        return connection

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute("SET jit = off")  # compiling takes longer than any query here gains by it
        self.connection.execute("SET plan_cache_mode = force_generic_plan")  # or it plans each list of keys anew

    def replaying_cursor(self) -> CursorWrapper:
        """The server keeps the plan of each of its queries, whatever the values, until it next analyses the tables."""
        cursor = self.cursor()
        cursor.cursor = base.ServerBindingCursor(self.connection)  # type: ignore[call-arg]
        return cursor

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        """Transactions take turns, so that what one has read still holds when it writes. Reading never waits."""
        super().set_autocommit(autocommit, *args, **kwargs)
        if not autocommit:
            try:
                with self.wrap_database_errors:
                    self.connection.execute(_WAIT_FOR_TURN)
            except BaseException:
                self.close()  # no `atomic` block has begun, so none would roll back
                raise
