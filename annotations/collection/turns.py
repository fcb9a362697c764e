"""A long change as many transactions, between which others get to write."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.db import connection, transaction

from annotations.core.garbage import rarely_collected

CACHE_KILOBYTES = 64_000
# PostgreSQL's writers stand in line. SQLite's look every tenth of a second, and would miss a shorter gap.
GAP_SECONDS = 0.11
SECONDS_BETWEEN_GAPS = 1.5


@contextmanager
def in_turns(*, is_import: bool = True) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """Gives what to use in place of `transaction.atomic`. Only an import, or its undo, gains by a larger cache."""
    with rarely_collected():
        if connection.vendor == "sqlite":
            with _roomy_cache() if is_import else nullcontext():
                yield _Turns().next
        else:
            yield transaction.atomic


class _Turns:
    def __init__(self) -> None:
        self._last_gap = self._last_commit = time.monotonic()

    @contextmanager
    def next(self) -> Iterator[None]:
        if time.monotonic() - self._last_gap > SECONDS_BETWEEN_GAPS:
            time.sleep(max(0, self._last_commit + GAP_SECONDS - time.monotonic()))
            self._last_gap = time.monotonic()
        with transaction.atomic():
            yield
        self._last_commit = time.monotonic()


@contextmanager
def _roomy_cache() -> Iterator[None]:
    """SQLite's own 2 MB would have it write and read the same pages of each index again and again."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA cache_size = {usual}")
