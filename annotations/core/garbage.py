import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = 1_000_000  # new objects, where Python's own threshold is 700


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
