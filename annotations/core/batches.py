from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

IDS_PER_QUERY = 900  # within the 999 parameters that Django counts on from SQLite


def batched(items: Iterable[T], size: int = IDS_PER_QUERY) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
