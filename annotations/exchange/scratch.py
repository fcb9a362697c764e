"""Room for large temporary files, in the home since the system's folder for them is often in memory."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Also removes what a killed process has left, which shows in a lock that nobody holds."""
    root = settings.HOME / "scratch"
    for other in root.glob("*/"):
        with suppress(Timeout), _removed_after(other):
            pass
    with _removed_after(root / uuid.uuid4().hex) as folder:
        folder.mkdir()
        yield folder


@contextmanager
def _removed_after(folder: Path) -> Iterator[Path]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, blocking=False):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # Windows keeps a file that is open
                lock.unlink()
