"""What imports and exports by a worker have in common: their jobs, their files, and an end."""

from datetime import timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotations.exchange.models import Export, Import, Transfer
from annotations.jobs.kinds import JobKind
from annotations.jobs.models import Job, Priority
from annotations.jobs.services import cancel, enqueue

KEPT_FOR = timedelta(days=7)


def queue_job(transfer: Transfer, kind: JobKind, **arguments: Any) -> None:
    """Saves it, with a new job in place of any that has failed."""
    _cancel_job(transfer)
    transfer.save()
    (transfer.job,) = enqueue(kind, [({"pk": transfer.pk, **arguments}, 1)], priority=Priority.NORMAL)
    transfer.save(update_fields=["job"])


@transaction.atomic
def discard(*, transfer: Transfer) -> None:
    """Stops it, and deletes its files and its report. What an import has stored stays, and so does its undo."""
    _cancel_job(transfer)
    delete_files(transfer)
    transfer.delete()


def _cancel_job(transfer: Transfer) -> None:
    if transfer.job_id:
        cancel(jobs=Job.objects.filter(pk=transfer.job_id))


def delete_files(transfer: Transfer) -> None:
    for name in transfer.files:
        default_storage.delete(transfer.stored_name(name))


def remove_expired() -> None:
    for model in (Import, Export):
        for transfer in model.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).select_related("job"):
            if not transfer.is_under_way:
                discard(transfer=transfer)
