"""Starting and stopping trainings."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.prepared import prepared
from annotations.core.errors import Refusal
from annotations.jobs.foreground import is_orphaned, run_in_foreground
from annotations.jobs.models import Job, Priority
from annotations.jobs.runner import Runner
from annotations.jobs.services import cancel, enqueue, enqueue_once
from annotations.suggestions.model_files import delete_files
from annotations.suggestions.models import Decision, ModelVersion
from annotations.suggestions.recipes import DEFAULT_ENGINE, RECIPES
from annotations.suggestions.versions import is_usable, live_version, lock_versions
from annotations.training import tasks
from annotations.training.labels import count_labelled
from annotations.training.models import Policy
from annotations.training.trainer import GoesLive, refuse_too_few
from ml.progress import Progress

logger = logging.getLogger(__name__)


@transaction.atomic
def start_training(
    *,
    by: User | None,
    kind: str,
    engine: str,
    settings: Mapping[str, Any],
    goes_live: GoesLive = GoesLive.ON_A_WORD,
    sample: int | None = None,
) -> ModelVersion:
    """`settings` are checked values that replace the engine's defaults. One that failed earlier is discarded."""
    lock_versions(kind)
    if earlier := unfinished_version(kind):
        if Job.objects.unfinished().filter(pk=earlier.job_id or 0).exists():
            raise Refusal(_("%(version)s is training already. Wait for it, or cancel it.") % {"version": earlier})
        discard(version=earlier)
    recipe = RECIPES[kind][engine]
    version = ModelVersion(
        kind=kind,
        number=ModelVersion.objects.filter(kind=kind).aggregate(last=Max("number"))["last"] + 1,
        engine=engine,
        engine_settings=asdict(recipe.settings(**settings)),
        requested_by=by,
        last_decision_id=Decision.objects.aggregate(last=Max("pk", default=0))["last"],
    )
    needed = recipe.fewest_examples
    refuse_too_few(version, needed=needed, found=count_labelled(kind, needed))
    version.save()
    Policy.objects.update_or_create(kind=kind, defaults={"last_decision_id": version.last_decision_id})
    arguments = {"version_id": version.pk, "goes_live": goes_live, "sample": sample}
    (version.job,) = enqueue(tasks.train, [(arguments, 1)], priority=Priority.BULK)
    version.save(update_fields=["job"])
    return version


def train_here(*, kind: str, progress: Progress, **options: Any) -> ModelVersion:
    """For a command, with no worker. It takes the options of `start_training`."""
    runner = Runner()
    with transaction.atomic():  # so that no worker takes the job first
        earlier = unfinished_version(kind)
        if earlier and is_orphaned(Job.objects.filter(pk=earlier.job_id or 0), tasks.train.queue):
            logger.warning("Discarding the unfinished %s, which no worker is there to go on with.", earlier)
            discard(version=earlier)
        version = start_training(by=None, kind=kind, **options)
        assert version.job is not None
        runner.take(version.job)
    run_in_foreground(runner, version.job, progress)
    version.refresh_from_db()
    return version


def unfinished_version(kind: str) -> ModelVersion | None:
    return ModelVersion.objects.filter(kind=kind, finished_at=None).select_related("job").first()


@transaction.atomic
def discard(*, version: ModelVersion) -> None:
    """Stops a training, and removes what it has left."""
    if not ModelVersion.objects.filter(pk=version.pk, finished_at=None).delete()[0]:
        raise Refusal(_("%(version)s has finished meanwhile.") % {"version": version})
    cancel(jobs=Job.objects.filter(pk=version.job_id or 0))
    transaction.on_commit(partial(delete_files, version))


def start_evaluation(*, version: ModelVersion) -> None:
    if not is_usable(version):
        raise Refusal(_("%(version)s is unfinished, or was trained with another encoder.") % {"version": version})
    enqueue_once(tasks.evaluate, priority=Priority.BULK, version_id=version.pk)


@prepared
def _automatic_policies() -> QuerySet[Policy]:
    return Policy.objects.filter(after_decisions__gt=0)


def retrain_if_due(**signal: Any) -> None:
    """A training that fails, loses or is cancelled is not repeated until as many decisions have come again."""
    for policy in _automatic_policies():
        new = Decision.objects.standing().about(policy.kind).filter(pk__gt=policy.last_decision_id)
        if new.count() >= (policy.after_decisions or 0):
            live = live_version(policy.kind)
            with suppress(Refusal):  # too little data, or one is training already
                start_training(
                    by=None,
                    kind=policy.kind,
                    engine=DEFAULT_ENGINE if live.is_starter else live.engine,
                    settings=live.engine_settings,
                    goes_live=GoesLive.IF_NO_WORSE if policy.promotes else GoesLive.ON_A_WORD,
                )
