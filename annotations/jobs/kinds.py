"""The kinds of job, which each app declares in its `tasks` module."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# Called with a `Progress` and the job's arguments. It must be safe to run twice.
# A `Refusal` fails it with no retry. A missing model or an outage makes it wait, and costs no try.
Handler = Callable[..., None]


class JobTakenAway(Exception):
    """Raised by a job's `Progress` once the job is cancelled, or given to another worker."""


class Queue(StrEnum):
    QUICK = "quick"
    LONG = "long"  # minutes or hours, so with workers of its own. Only these jobs can be cancelled.


@dataclass(frozen=True)
class JobKind:
    name: str
    title: "StrOrPromise"
    handler: Handler
    at_worker_start: bool  # and once a day from then on
    queue: Queue = Queue.QUICK


KINDS: dict[str, JobKind] = {}


def job_kind(
    name: str, title: "StrOrPromise", *, at_worker_start: bool = False, is_long: bool = False
) -> Callable[[Handler], JobKind]:
    def register(handler: Handler) -> JobKind:
        KINDS[name] = JobKind(name, title, handler, at_worker_start, Queue.LONG if is_long else Queue.QUICK)
        return KINDS[name]

    return register
