"""This process's copy of all the stored picture vectors."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from annotations.suggestions import embeddings
from ml.index import ROWS_AT_ONCE, VectorIndex

_lock = threading.Lock()


class _Copy:
    def __init__(self) -> None:
        try:
            self._begin(TemporaryFile(dir=settings.HOME))  # noqa: SIM115  # the system's folder is often in memory
        except OSError:
            self._begin(BytesIO())

    def catch_up(self) -> None:
        """On a full disk it moves into memory, since pages that only read must go on."""
        try:
            self._add_later()
        except OSError:
            with suppress(OSError):  # closing tries the write once more
                self._close_file()
            self._begin(BytesIO())
            self._add_later()

    def _begin(self, file: IO[bytes]) -> None:
        self._close_file = weakref.finalize(self, file.close)
        self.index, self._last_embedding_id = VectorIndex(file), 0

    def _add_later(self) -> None:
        while later := embeddings.stored_after(self._last_embedding_id, ROWS_AT_ONCE):
            self.index.add(later.image_ids, later.vectors)
            self._last_embedding_id = later.last_id


@contextmanager
def picture_index() -> Iterator[VectorIndex]:
    """Up to date, by image id, in the order of embedding. One thread has it at a time."""
    with _lock:
        copy = _copy_for(embeddings.encoder_key())
        copy.catch_up()
        yield copy.index


@lru_cache(maxsize=1)
def _copy_for(encoder_key: str) -> _Copy:
    return _Copy()
