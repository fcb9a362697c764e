from typing import Any

from django.db import migrations


def _share(row: str, sign: str = "+") -> tuple[str, str]:
    """What one painting adds to the two counts."""
    present = f"NOT {row}.deleted"
    to_review = f"{present} AND NOT {row}.reviewed AND {row}.image_id IS NOT NULL"
    return f"{sign} CAST({present} AS integer)", f"{sign} CAST({to_review} AS integer)"


def _shares_in(table: str, sign: str = "+") -> str:
    return "SELECT {} AS present, {} AS to_review FROM {}".format(*_share(table, sign), table)


def _count_row(row: str, sign: str) -> str:
    return "UPDATE collection_census SET present = present {}, to_review = to_review {};".format(*_share(row, sign))


def _count_rows(*shares: str) -> str:
    sums = f"SELECT sum(present) AS present, sum(to_review) AS to_review FROM ({' UNION ALL '.join(shares)}) AS shares"
    return (
        "UPDATE collection_census AS c SET present = c.present + more.present, to_review = c.to_review + more.to_review "
        f"FROM ({sums}) AS more WHERE more.present != 0 OR more.to_review != 0;"
    )


def _after_statement(event: str, tables: str, action: str) -> list[str]:
    name = f"collection_census_{event.lower()}"
    return [
        f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {action} RETURN NULL; END $$",
        f"CREATE TRIGGER {name} AFTER {event} ON collection_painting {tables} EXECUTE FUNCTION {name}()",
    ]


TABLE = [
    "DROP TABLE IF EXISTS collection_census",  # restoring a backup drops only the models' tables
    "CREATE TABLE collection_census (id integer PRIMARY KEY, present integer NOT NULL, to_review integer NOT NULL)",
    "INSERT INTO collection_census VALUES (1, 0, 0)",
    _count_rows(_shares_in("collection_painting")),
]
_ADD, _REMOVE = _count_row("new", "+"), _count_row("old", "-")
_ADDED, _REMOVED = _shares_in("added"), _shares_in("removed", "-")
TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER collection_census_insert AFTER INSERT ON collection_painting BEGIN {_ADD} END",
        f"CREATE TRIGGER collection_census_delete AFTER DELETE ON collection_painting BEGIN {_REMOVE} END",
        "CREATE TRIGGER collection_census_update AFTER UPDATE OF deleted, reviewed, image_id ON collection_painting "
        f"BEGIN {_REMOVE} {_ADD} END",
    ],
    # Once for each statement: a row that one transaction rewrites thousands of times gets slower to find each time.
    "postgresql": [
        *_after_statement("INSERT", "REFERENCING NEW TABLE added", _count_rows(_ADDED)),
        *_after_statement("DELETE", "REFERENCING OLD TABLE removed", _count_rows(_REMOVED)),
        *_after_statement("UPDATE", "REFERENCING OLD TABLE removed NEW TABLE added", _count_rows(_ADDED, _REMOVED)),
        *_after_statement("TRUNCATE", "", "UPDATE collection_census SET present = 0, to_review = 0;"),
    ],
}


def keep_census(apps: Any, schema_editor: Any) -> None:
    for statement in (*TABLE, *TRIGGERS[schema_editor.connection.vendor]):
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("collection", "0006_restricted_paintings")]

    operations = [migrations.RunPython(keep_census)]
