"""Failures that are nobody's mistake, and end when their cause is removed. Pages, commands and jobs word them alike."""

import errno
import logging
import shutil
import sqlite3
from contextlib import suppress

from django.conf import settings
from django.db import OperationalError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

DISK_FULL = gettext_lazy("The disk is full.")
DATABASE_DOWN = gettext_lazy("The database cannot be reached.")
STORAGE_DOWN = gettext_lazy("The storage for pictures and models cannot be used.")
_BUSY = gettext_lazy("The database is busy with a long change.")
LEAST_FREE_BYTES = 2**20


class StorageUnavailable(Exception):
    """No OSError, which callers take for one damaged file."""


def outage_in(error: BaseException | None) -> str:
    """What is down, in a sentence that anyone may see. Empty for any other error."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return str(DISK_FULL)
    if isinstance(error, StorageUnavailable):
        return str(STORAGE_DOWN)
    if not isinstance(error, OperationalError):
        return ""
    if isinstance(cause := error.__cause__, sqlite3.Error):
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        # With no room for its log or the log's index, SQLite says only that it could not write or open them.
        if code == sqlite3.SQLITE_FULL or (code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and disk_is_full()):
            return str(DISK_FULL)
        return str(_BUSY) if code == sqlite3.SQLITE_BUSY else ""
    state = getattr(cause, "sqlstate", None)  # PostgreSQL's error code; none where it did not answer
    if state == "53100":
        return _("The database’s disk is full.")
    if state == "55P03":
        return str(_BUSY)
    return str(DATABASE_DOWN) if not state or state.startswith(("08", "53300", "57P")) else ""


def described(error: BaseException) -> str:
    """For a log or a terminal: the outage, if it is one, then the error's own words."""
    detail = " ".join(str(error).split())
    return f"{outage} ({detail})" if (outage := outage_in(error)) else detail


class OutagesInOneLine(logging.Filter):
    """While the database is down, a traceback for every request would bury the cause."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and (error := record.exc_info[1]) and outage_in(error):
            record.msg, record.args, record.exc_info = f"{record.getMessage()}: {described(error)}", None, None
        return True


def disk_is_full() -> bool:
    for folder in (settings.HOME, settings.MEDIA_ROOT):
        with suppress(FileNotFoundError):
            if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
                return True
    return False
