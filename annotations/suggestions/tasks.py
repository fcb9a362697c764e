import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.utils.translation import gettext_lazy as _

from annotations.core.batches import IDS_PER_QUERY, batched
from annotations.jobs.kinds import JobFailed, JobPostponed, job_kind
from annotations.jobs.models import Priority, Status
from annotations.jobs.services import enqueue, enqueue_once, jobs_of
from annotations.suggestions import pipeline
from annotations.suggestions.engines import embed_own_phrases, encoder, live_engines
from annotations.suggestions.models import Suggestions
from ml.hub import ModelUnavailable
from ml.progress import Progress

PAINTINGS_PER_JOB = 16  # a second or two, which is how long an urgent job may have to wait


def queue_suggestions(*, painting_ids: Sequence[int], **signal: Any) -> None:
    parts = [({"painting_ids": some}, len(some)) for some in batched(painting_ids, PAINTINGS_PER_JOB)]
    enqueue(suggest, parts, priority=Priority.BULK if len(parts) > 1 else Priority.NORMAL)


def queue_refresh(**signal: Any) -> None:
    if Suggestions.objects.exists() or jobs_of(suggest).running().exists():
        enqueue_once(refresh, priority=Priority.NORMAL)


@contextmanager
def _waiting_for_the_model() -> Iterator[None]:
    try:
        yield
    except ModelUnavailable as error:
        raise JobPostponed(str(error)) from error


@job_kind("prepare", _("Preparing the model"), at_worker_start=True)
@_waiting_for_the_model()
def prepare(progress: Progress) -> None:
    """Warms the worker up, and catches up on what another encoder or release has left to do."""
    encoder(progress)
    if pipeline.out_of_date(live_engines(progress)).exists():
        queue_refresh()
    waiting = jobs_of(suggest).not_done().values_list("arguments", flat=True)
    queued = {pk for arguments in waiting for pk in arguments["painting_ids"]}
    lacking = pipeline.illustrated().exclude(pipeline.is_embedded(), pipeline.HAS_SUGGESTIONS).order_by("pk")
    queue_suggestions(painting_ids=[pk for pk in lacking.values_list("pk", flat=True) if pk not in queued])


@job_kind("suggest", _("Suggesting titles and tags"))
@_waiting_for_the_model()
def suggest(progress: Progress, painting_ids: list[int]) -> None:
    unreadable = pipeline.embed_missing(painting_ids, progress)
    engines = live_engines(progress)
    pipeline.store_suggestions(painting_ids, engines)
    if live_engines(progress).tags_basis != engines.tags_basis:  # another worker's refresh may have missed these
        queue_refresh()
    if unreadable:
        names = ", ".join(f"“{painting}”" for painting in unreadable)
        raise JobFailed(
            _("The stored picture is missing or damaged for %(names)s. Add its file again, then retry.")
            % {"names": names}
        )


@job_kind("refresh", _("Updating suggestions"))
@_waiting_for_the_model()
def refresh(progress: Progress) -> None:
    """Renews the next few, and queues as many more of itself as the rest need, which shows the time left."""
    engines = live_engines(progress)
    painting_ids = list(pipeline.out_of_date(engines).values_list("pk", flat=True))
    pipeline.store_suggestions(painting_ids[:IDS_PER_QUERY], engines)
    further_jobs = math.ceil(len(painting_ids) / IDS_PER_QUERY) - 1
    waiting = jobs_of(refresh).filter(status=Status.QUEUED).count()
    enqueue(refresh, [({}, 1)] * (further_jobs - waiting), priority=Priority.NORMAL)


@job_kind("phrases", _("Reading a new tag"))
@_waiting_for_the_model()
def embed_phrases(progress: Progress, phrases: list[str]) -> None:
    embed_own_phrases(phrases, progress)
