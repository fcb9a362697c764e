"""Declares this app's kinds of job, most of which stand beside the services that queue them."""

from django.utils.translation import gettext_lazy as _

from annotations.exchange import exports, imports  # noqa: F401
from annotations.exchange.transfers import remove_expired
from annotations.jobs.kinds import job_kind
from ml.progress import Progress


@job_kind("tidy_transfers", _("Removing old uploads and exports"), at_worker_start=True)
def tidy(progress: Progress) -> None:
    remove_expired()
