"""The folder, and the database, that hold one museum's data."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

DEFAULT_PORT = 8000


class AdvisoryLock(IntEnum):
    """PostgreSQL's locks of this kind are any number, and hold within one database."""

    WRITING = 0x41727401
    MIGRATING = 0x41727402


def prepare_home() -> None:
    """Creates the database or brings it up to date."""
    settings.MEDIA_ROOT.mkdir(exist_ok=True)
    with schema_locked():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


@contextmanager
def schema_locked() -> Iterator[None]:
    """Meanwhile every command that starts, on any machine, waits."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_lock({AdvisoryLock.MIGRATING})")
    try:
        yield
    finally:
        with suppress(Error), connection.cursor() as cursor:  # a broken connection has let go already
            cursor.execute(f"SELECT pg_advisory_unlock({AdvisoryLock.MIGRATING})")
