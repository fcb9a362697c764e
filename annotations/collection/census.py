"""The two counts that the busiest pages show. Triggers keep them, since counting reads a whole index.

SQLite drops a table's triggers with it, so a migration that remakes the paintings' table must make them again.
"""

from typing import NamedTuple

from django.db import connection


class Census(NamedTuple):
    present: int
    to_review: int  # of those, the ones with a picture and no review


def census() -> Census:
    with connection.cursor() as cursor:
        cursor.execute("SELECT present, to_review FROM collection_census")
        return Census(*cursor.fetchone())
