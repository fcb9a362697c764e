import sys
from typing import Any

from tqdm import tqdm


class TerminalProgress:
    """A `Progress` that draws one bar per step on standard error."""

    def __init__(self) -> None:
        self._step = ""
        self._bar: Any = None

    def __call__(self, step: str, done: int, total: int) -> None:
        if step != self._step or done < self._bar.n:
            self.close()
            self._step = step
            self._bar = tqdm(
                desc=step,
                initial=done,
                total=total,
                position=0,
                mininterval=0.2 if sys.stderr.isatty() else 10,
                bar_format="{desc}: {n:,} of {total:,} |{bar:20}| {remaining} left",
            )
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.leave = self._bar.n >= self._bar.total  # a bar left at 90% would look stuck
            self._bar.close()
        self._step, self._bar = "", None
