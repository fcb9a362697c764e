"""This process's copy of all the stored picture vectors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from annotations.suggestions import embeddings
from ml.index import ROWS_AT_ONCE, VectorIndex

_lock = threading.Lock()


@dataclass
class _Copy:
    index: VectorIndex = field(default_factory=VectorIndex)
    last_embedding_id: int = 0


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
