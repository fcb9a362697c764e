"""Moves the storage's files into an archive and back, several at a time since each may cross a network."""

import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from zipfile import ZipFile, ZipInfo

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotations.core.batches import batched
from annotations.exchange.backup.archive import CHUNK_BYTES, FILES, files_in
from ml.progress import Progress

FILES_AT_ONCE = 8
_LEFT_OUT = ("tiles/", "lost+found/")  # zoom tiles are cut again when someone zooms


def stored_names(folder: str = "") -> Iterator[str]:
    """Hidden ones are half written, or not ours."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in sorted(files) if not name.startswith("."))
        for name in sorted(folders):
            if not name.startswith(".") and f"{folder}{name}/" not in _LEFT_OUT:
                yield from stored_names(f"{folder}{name}/")


def pack(archive: ZipFile, progress: Progress) -> None:
    names, done = list(stored_names()), 0
    with ThreadPoolExecutor(FILES_AT_ONCE) as threads:
        for some in batched(names, FILES_AT_ONCE):
            for name, file in zip(some, threads.map(_opened, some), strict=True):
                if file is not None:
                    entry = ZipInfo(FILES + name, time.localtime()[:6])  # as it is: pictures do not compress
                    with file, archive.open(entry, "w", force_zip64=True) as copy:
                        shutil.copyfileobj(file, copy, CHUNK_BYTES)
            done += len(some)
            progress(_("Saving pictures and models"), done, len(names))


def unpack(archive: ZipFile, progress: Progress) -> None:
    entries, done = files_in(archive), 0
    with ThreadPoolExecutor(FILES_AT_ONCE) as threads:
        for some in batched(entries, 32 * FILES_AT_ONCE):  # so that the threads seldom wait for the slowest
            parts = [File(archive.open(entries[name])) for name in some]
            done += len(list(threads.map(default_storage.save, some, parts)))
            progress(_("Restoring pictures and models"), done, len(entries))


def _opened(name: str) -> File | None:
    try:
        return default_storage.open(name)
    except FileNotFoundError:
        return None  # such as the checkpoint of a training that has just finished
