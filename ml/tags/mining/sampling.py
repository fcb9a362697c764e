from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    """No more than `most`, taken evenly."""
    if len(items) <= most:
        return items
    return [items[step * len(items) // most] for step in range(most)]
