"""Turns a search by meaning into a vector: the one model that the web process runs, and only once it is asked to."""

import logging
import threading
import time
from dataclasses import dataclass
from functools import lru_cache

from django.conf import settings
from django.utils.translation import gettext as _

from annotations.suggestions.embeddings import encoder_key
from ml.hub import ModelUnavailable, model_folder
from ml.queries import QueryReader
from ml.vectors import Vectors

logger = logging.getLogger(__name__)

RETRY_SECONDS = 60

_lock = threading.Lock()


@dataclass(frozen=True)
class Reading:
    vector: Vectors | None = None  # None until the model is ready
    trouble: str = ""  # why it could not be loaded
    download: tuple[int, int] | None = None  # the megabytes fetched, and all of them

    @property
    def is_ready(self) -> bool:
        return self.vector is not None


def read_query(words: str) -> Reading:
    """Never waits for the model. The first call begins to load it, and so does one a minute after that has failed."""
    attempt = _current_attempt()
    if attempt.reader:
        return Reading(attempt.reader.read(words))
    return Reading(trouble=attempt.trouble, download=attempt.download)


def wait_for_model() -> None:
    """For jobs and commands, where no other search can stand in."""
    attempt = _current_attempt()
    attempt.join()
    if attempt.trouble:
        raise ModelUnavailable(attempt.trouble)


class _Attempt(threading.Thread):
    def __init__(self, model: str) -> None:
        super().__init__(name="loading the text encoder", daemon=True)  # Ctrl-C must not wait for a download
        self.model = model
        self.reader: QueryReader | None = None
        self.download: tuple[int, int] | None = None
        self.trouble = ""
        self.failed_at = float("inf")

    def run(self) -> None:
        try:
            folder = model_folder(self.model, self._note_download)
            self.download = None
            from ml.encoders import PhraseEncoder

            self.reader = QueryReader(PhraseEncoder(folder).embed_phrases)
        except ModelUnavailable as reason:
            self._fail(str(reason))
        except Exception as error:  # or the pages would wait for ever
            logger.exception("The text encoder could not be loaded")
            self._fail(_("The model could not be loaded. (%(cause)s)") % {"cause": f"{type(error).__name__}: {error}"})

    def _note_download(self, step: str, done: int, total: int) -> None:
        self.download = done, total

    def _fail(self, trouble: str) -> None:
        self.trouble, self.failed_at, self.download = trouble, time.monotonic(), None


def _current_attempt() -> _Attempt:
    with _lock:
        if time.monotonic() - _attempt_at(encoder_key()).failed_at >= RETRY_SECONDS:
            _attempt_at.cache_clear()
        return _attempt_at(encoder_key())


@lru_cache(maxsize=1)
def _attempt_at(encoder_key: str) -> _Attempt:
    attempt = _Attempt(settings.ENCODER)
    attempt.start()
    return attempt
