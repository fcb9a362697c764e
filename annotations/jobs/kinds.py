"""The kinds of job, which each app declares in its `tasks` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# Called with a `Progress` and the job's arguments. It must be safe to run twice.
Handler = Callable[..., None]


class JobFailed(Exception):
    """Trying again would not help until someone acts on the text."""


class JobPostponed(Exception):
    """The cause lies outside the job, such as a missing network. It waits, and keeps its tries."""


@dataclass(frozen=True)
class JobKind:
    name: str
    title: "StrOrPromise"
    handler: Handler
    at_worker_start: bool


KINDS: dict[str, JobKind] = {}


def job_kind(name: str, title: "StrOrPromise", *, at_worker_start: bool = False) -> Callable[[Handler], JobKind]:
    def register(handler: Handler) -> JobKind:
        KINDS[name] = JobKind(name, title, handler, at_worker_start)
        return KINDS[name]

    return register
