import math
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import PaintingQuerySet
from annotations.core.batches import IDS_PER_QUERY, batched
from annotations.jobs.kinds import JobKind, job_kind
from annotations.jobs.models import Priority, Status
from annotations.jobs.services import enqueue, enqueue_once, jobs_of
from annotations.suggestions import pipeline
from annotations.suggestions.engines import embed_own_phrases, encoder, live_engines
from annotations.suggestions.models import ModelVersion, Suggestions
from annotations.suggestions.questions import forget_answers
from annotations.suggestions.recipes import works_a_second
from annotations.suggestions.staleness import next_in_review_first, stale_tags, stale_titles
from annotations.suggestions.works import lost_pictures
from ml.progress import Progress

SECONDS_PER_JOB = 1  # an upload may have to wait for one


def queue_suggestions(*, painting_ids: Sequence[int], **signal: Any) -> None:
    parts = _parts(painting_ids, pipeline.PICTURES_AT_ONCE)
    enqueue(suggest, parts, priority=Priority.BULK if len(parts) > 1 else Priority.NORMAL)


def queue_refresh(**signal: Any) -> None:
    if Suggestions.objects.exists() or jobs_of(suggest).running().exists():
        enqueue_once(refresh, priority=Priority.NORMAL)


@job_kind("prepare", _("Preparing the model"), at_worker_start=True)
def prepare(progress: Progress) -> None:
    """Warms the worker up, and catches up on what another encoder or release has left to do."""
    encoder(progress)
    forget_answers()
    engines = live_engines(progress)
    if stale_tags(engines).exists() or stale_titles(engines).exists():
        queue_refresh()
    with transaction.atomic():  # or two workers that start together would both queue them
        waiting = jobs_of(suggest).not_done().values_list("arguments", flat=True)
        queued = {pk for arguments in waiting for pk in arguments["painting_ids"]}
        lacking = pipeline.illustrated().exclude(pipeline.is_embedded(), pipeline.HAS_SUGGESTIONS).order_by("pk")
        queue_suggestions(painting_ids=[pk for pk in lacking.values_list("pk", flat=True) if pk not in queued])


@job_kind("suggest", _("Suggesting titles and tags"))
def suggest(progress: Progress, painting_ids: list[int]) -> None:
    unreadable = pipeline.embed_missing(painting_ids, progress)
    _store(painting_ids, progress)
    if unreadable:
        raise lost_pictures(unreadable)


@job_kind("refresh", _("Updating suggestions"))
def refresh(progress: Progress, titles_alone: bool = False) -> None:
    """Deals the stale paintings out to short jobs: a few tags, a few titles, the other tags, then the other titles."""
    jobs_of(refresh).filter(status=Status.QUEUED, priority=Priority.IDLE).delete()  # this one does their work
    engines = live_engines(progress)
    if not titles_alone and _deal(renew_tags, stale_tags(engines), engines.tags_version) > 1:
        # Fresh tags put the review queue in another order, which the titles should follow.
        enqueue(refresh, [({"titles_alone": True}, 1)], priority=Priority.IDLE)
    _deal(renew_titles, stale_titles(engines), engines.titles_version, engines.tags_version)


@job_kind("renew_tags", _("Updating suggested tags"))
def renew_tags(progress: Progress, painting_ids: list[int]) -> None:
    _store(painting_ids, progress, tags_alone=True)


@job_kind("renew_titles", _("Updating suggested titles"))
def renew_titles(progress: Progress, painting_ids: list[int]) -> None:
    _store(painting_ids, progress)


@job_kind("phrases", _("Reading a new tag"))
def embed_phrases(progress: Progress, phrases: list[str]) -> None:
    embed_own_phrases(phrases, progress)


def _deal(kind: JobKind, stale: PaintingQuerySet, *versions: ModelVersion) -> int:
    """Replaces the waiting jobs of this kind, and returns how many there now are."""
    size = min(math.ceil(SECONDS_PER_JOB * min(map(works_a_second, versions))), IDS_PER_QUERY)
    parts = _parts(next_in_review_first(stale), size)
    with transaction.atomic():
        replaced = jobs_of(kind).filter(status=Status.QUEUED).aggregate(last=Max("pk", default=0))["last"]
        enqueue(kind, parts[:1], priority=Priority.NORMAL)
        enqueue(kind, parts[1:], priority=Priority.IDLE)
        # Last, so that the new ones have joined their batch, and its progress goes on.
        jobs_of(kind).filter(status=Status.QUEUED, pk__lte=replaced).delete()
    return len(parts)


def _parts(painting_ids: Sequence[int], size: int) -> list[tuple[dict[str, Any], int]]:
    return [({"painting_ids": some}, len(some)) for some in batched(painting_ids, size)]


def _store(painting_ids: Sequence[int], progress: Progress, *, tags_alone: bool = False) -> None:
    used = live_engines(progress)
    pipeline.store_suggestions(painting_ids, used, tags_alone=tags_alone)
    # The refresh that followed a change made meanwhile may have run on another worker, and missed these.
    now = live_engines(progress)
    if (now.titles_basis, now.tags_basis) != (used.titles_basis, used.tags_basis):
        queue_refresh()
