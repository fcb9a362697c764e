from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

IDS_PER_QUERY = 900  # SQLite may be built to take no more than 999 parameters


def batched(items: Iterable[T], size: int = IDS_PER_QUERY) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
