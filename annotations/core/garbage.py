import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = 1_000_000  # new objects, where Python's own threshold is 700
WHILE_SERVING = 20_000
M_ARENA_MAX = -8  # as in glibc's malloc.h


def settle_for_serving() -> None:
    """Once the modules are imported, and before the server starts its threads."""
    gc.freeze()  # or the collector would hold up a page now and then, to look through them
    gc.set_threshold(WHILE_SERVING)
    if platform.libc_ver()[0] == "glibc":  # where each thread would keep all that its largest page has needed
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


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
