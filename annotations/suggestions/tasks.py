import math
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from annotations.core.batches import IDS_PER_QUERY, batched
from annotations.jobs.kinds import job_kind
from annotations.jobs.models import Priority, Status
from annotations.jobs.services import enqueue, enqueue_once, jobs_of
from annotations.suggestions import pipeline
from annotations.suggestions.engines import Engines, embed_own_phrases, encoder, live_engines
from annotations.suggestions.models import Suggestions
from annotations.suggestions.questions import forget_answers
from annotations.suggestions.recipes import works_a_second
from annotations.suggestions.works import lost_pictures
from ml.progress import Progress

SECONDS_PER_JOB = 3


def queue_suggestions(*, painting_ids: Sequence[int], **signal: Any) -> None:
    parts = [({"painting_ids": some}, len(some)) for some in batched(painting_ids, pipeline.PICTURES_AT_ONCE)]
    enqueue(suggest, parts, priority=Priority.BULK if len(parts) > 1 else Priority.NORMAL)


def queue_refresh(**signal: Any) -> None:
    if Suggestions.objects.exists() or jobs_of(suggest).running().exists():
        enqueue_once(refresh, priority=Priority.NORMAL)


@job_kind("prepare", _("Preparing the model"), at_worker_start=True)
def prepare(progress: Progress) -> None:
    """Warms the worker up, and catches up on what another encoder or release has left to do."""
    encoder(progress)
    forget_answers()
    if pipeline.out_of_date(live_engines(progress)).exists():
        queue_refresh()
    with transaction.atomic():  # or two workers that start together would both queue them
        waiting = jobs_of(suggest).not_done().values_list("arguments", flat=True)
        queued = {pk for arguments in waiting for pk in arguments["painting_ids"]}
        lacking = pipeline.illustrated().exclude(pipeline.is_embedded(), pipeline.HAS_SUGGESTIONS).order_by("pk")
        queue_suggestions(painting_ids=[pk for pk in lacking.values_list("pk", flat=True) if pk not in queued])


@job_kind("suggest", _("Suggesting titles and tags"))
def suggest(progress: Progress, painting_ids: list[int]) -> None:
    unreadable = pipeline.embed_missing(painting_ids, progress)
    engines = live_engines(progress)
    pipeline.store_suggestions(painting_ids, engines)
    _catch_up(engines, progress)
    if unreadable:
        raise lost_pictures(unreadable)


@job_kind("refresh", _("Updating suggestions"))
def refresh(progress: Progress) -> None:
    """Renews the next few, and queues as many more of itself as the rest need, which shows the time left."""
    engines = live_engines(progress)
    pace = min(works_a_second(engines.titles_version), works_a_second(engines.tags_version))
    size = min(math.ceil(pace * SECONDS_PER_JOB), IDS_PER_QUERY)
    stale = pipeline.out_of_date(engines)
    further_jobs = math.ceil(stale.count() / size) - 1
    pipeline.store_suggestions(list(stale.values_list("pk", flat=True)[:size]), engines)
    _catch_up(engines, progress)
    waiting = jobs_of(refresh).filter(status=Status.QUEUED).count()
    enqueue(refresh, [({}, 1)] * (further_jobs - waiting), priority=Priority.IDLE)


@job_kind("phrases", _("Reading a new tag"))
def embed_phrases(progress: Progress, phrases: list[str]) -> None:
    embed_own_phrases(phrases, progress)


def _catch_up(used: Engines, progress: Progress) -> None:
    """The refresh that followed a change made meanwhile may have run on another worker, and missed these."""
    now = live_engines(progress)
    if (now.titles_basis, now.tags_basis) != (used.titles_basis, used.tags_basis):
        queue_refresh()
