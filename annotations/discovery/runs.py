"""Starting and stopping the parts of discovery, and how each stands."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.models import Tag
from annotations.core.errors import Refusal
from annotations.discovery.descriptions import described
from annotations.discovery.models import Part, Run
from annotations.discovery.tasks import JOBS
from annotations.jobs.foreground import is_orphaned, run_in_foreground
from annotations.jobs.models import Batch, Priority
from annotations.jobs.overview import Summary, summaries
from annotations.jobs.runner import Runner
from annotations.jobs.services import cancel, enqueue, jobs_of
from ml.progress import Progress


@dataclass(frozen=True)
class Standing:
    latest: Run | None  # whose options the form repeats, and whose refusal the page tells
    shown: Run | None  # the latest that succeeded
    progress: Summary | None  # of one that is waiting, running or has failed


def standing(part: Part) -> Standing:
    progress = progress_of(part)  # first, or a job that ends meanwhile would leave old results and nothing to wait for
    runs = Run.objects.filter(part=part).defer("results", "reconstructions").order_by("pk")
    return Standing(runs.last(), runs.succeeded().last(), progress)


def progress_of(part: Part) -> Summary | None:
    batches = Batch.objects.filter(pk__in=jobs_of(JOBS[part]).not_done().values("batch"))
    return next(iter(summaries(batches)), None)


def obstacle(part: Part) -> str:
    """Why there is nothing to run this on, and what to do about it."""
    if part == Part.MERGES:
        has_two = Tag.objects.in_use()[1:].exists()
        return "" if has_two else _("The vocabulary has fewer than two tags. Import, add or approve some first.")
    if described().exists():
        return ""
    return _("No painting has a description yet. Import a sheet with a description column, or edit some paintings.")


@transaction.atomic
def start(*, by: User | None, part: Part, options: dict[str, Any]) -> Run:
    if reason := obstacle(part):
        raise Refusal(reason)
    if jobs_of(JOBS[part]).unfinished().exists():
        raise Refusal(_("This is under way already. Wait for it, or cancel it."))
    stop(part=part)
    Run.objects.filter(part=part).exclude(refusal="").delete()
    run = Run.objects.create(part=part, options=options, requested_by=by)
    enqueue(JOBS[part], [({"run_id": run.pk}, 1)], priority=Priority.NORMAL)
    return run


def run_here(*, part: Part, options: dict[str, Any], progress: Progress) -> Run:
    """For a command, with no worker."""
    runner = Runner()
    with transaction.atomic():  # so that no worker takes the job first
        if is_orphaned(jobs_of(JOBS[part]), JOBS[part].queue):
            stop(part=part)
        run = start(by=None, part=part, options=options)
        runner.take(job := jobs_of(JOBS[part]).unfinished().get())
    run_in_foreground(runner, job, progress)
    run.refresh_from_db()
    if run.refusal:
        raise Refusal(run.refusal)
    return run


@transaction.atomic
def stop(*, part: Part) -> None:
    cancel(jobs=jobs_of(JOBS[part]))
    Run.objects.filter(part=part, finished_at=None).delete()
