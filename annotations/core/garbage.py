import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = 200_000  # new objects, where Python's own threshold is 700
_USUAL = gc.get_threshold()


@contextmanager
def rarely_collected() -> Iterator[None]:
    """The collector would spend a fifth of the time looking through records that are all still needed."""
    gc.set_threshold(RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL)
