from typing import Any

from django.utils.translation import gettext_lazy as _

from annotations.duplicates.finding import compare_new_pictures
from annotations.jobs.kinds import job_kind
from annotations.jobs.models import Priority
from annotations.jobs.services import enqueue_once
from ml.progress import Progress

SECONDS_PER_JOB = 0.25  # with the pictures then in hand, how long an upload may have to wait


def queue_comparison(**signal: Any) -> None:
    enqueue_once(compare, priority=Priority.IDLE)


@job_kind("duplicates", _("Looking for duplicates"), at_worker_start=True)
def compare(progress: Progress) -> None:
    """Does a little, and goes to the back of the queue, so that suggestions come first."""
    if not compare_new_pictures(progress, SECONDS_PER_JOB):
        queue_comparison()
