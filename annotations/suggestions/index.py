"""This process's copy of all the stored picture vectors."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from tempfile import TemporaryFile

from django.conf import settings

from annotations.suggestions import embeddings
from ml.index import ROWS_AT_ONCE, VectorIndex

_lock = threading.Lock()


class _Copy:
    def __init__(self) -> None:
        file = TemporaryFile(dir=settings.HOME)  # noqa: SIM115  # the system's folder for them is often in memory
        weakref.finalize(self, file.close)
        self.index, self.last_embedding_id = VectorIndex(file), 0


@contextmanager
def picture_index() -> Iterator[VectorIndex]:
    """Up to date, by image id, in the order of embedding. One thread has it at a time."""
    with _lock:
        copy = _copy_for(embeddings.encoder_key())
        while later := embeddings.stored_after(copy.last_embedding_id, ROWS_AT_ONCE):
            copy.index.add(later.image_ids, later.vectors)
            copy.last_embedding_id = later.last_id
        yield copy.index


@lru_cache(maxsize=1)
def _copy_for(encoder_key: str) -> _Copy:
    return _Copy()
