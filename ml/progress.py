from collections.abc import Callable

# Told what is being done, how much of it is finished, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(step: str, done: int, total: int) -> None:
    """For callers that nobody watches."""
