"""How a search is put to an image–text model."""

import threading
from functools import lru_cache

from ml.engines import EmbedPhrases
from ml.vectors import Vectors, unit

SETTING = "in art"
SETTING_SHARE = 0.5  # taken out again, or pictures that suit any phrase would lead every search
QUERIES_KEPT = 256  # each page of the results asks again


class QueryReader:
    """Threads may share it."""

    def __init__(self, embed_phrases: EmbedPhrases) -> None:
        self._embed_phrases = embed_phrases
        self._lock = threading.Lock()
        self._kept = lru_cache(QUERIES_KEPT)(self._vector)
        (self._setting,) = embed_phrases([SETTING])

    def read(self, words: str) -> Vectors:
        with self._lock:
            return self._kept(words)

    def _vector(self, words: str) -> Vectors:
        (meaning,) = self._embed_phrases([f"{words} {SETTING}"])
        return unit(meaning - SETTING_SHARE * self._setting)
