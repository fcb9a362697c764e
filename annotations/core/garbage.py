import ctypes
import gc
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.signals import request_finished

RARELY = 1_000_000  # new objects, where Python's own threshold is 700
WHILE_SERVING = 20_000
M_ARENA_MAX = -8  # as in glibc's malloc.h
HEAVY_SECONDS = 0.1  # of a request's own time on the processor

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_thread = threading.local()


def settle_for_serving() -> None:
    """Once the modules are imported, and before the server starts its threads."""
    gc.freeze()  # or the collector would hold up a page now and then, to look through them
    gc.set_threshold(WHILE_SERVING)
    if _glibc:  # where each thread would keep all that its largest page has needed
        _glibc.mallopt(M_ARENA_MAX, 1)
    request_finished.connect(_tidy_if_heavy)


def _tidy_if_heavy(**signal: Any) -> None:
    """Or what one large page leaves behind would still be there when the next is made."""
    if time.thread_time() - getattr(_thread, "seconds", 0) > HEAVY_SECONDS:
        gc.collect(1)
        if _glibc:
            _glibc.malloc_trim(0)
    _thread.seconds = time.thread_time()


@contextmanager
def rarely_collected() -> Iterator[None]:
    """The collector would spend a fifth of the time looking through records that are all still needed."""
    if (usual := gc.get_threshold())[0] == RARELY:  # an outer block, or another thread's, will put it back
        yield
        return
    gc.set_threshold(RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
