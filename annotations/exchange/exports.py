"""Exports that a worker writes into storage, for the user to download."""

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.accounts.models import User
from annotations.exchange.exporting.options import ExportOptions
from annotations.exchange.exporting.writing import write_export
from annotations.exchange.models import Export
from annotations.exchange.scratch import scratch_folder
from annotations.exchange.transfers import delete_files, queue_job, remove_expired
from annotations.jobs.kinds import job_kind
from ml.progress import Progress


def start_export(*, by: User, options: ExportOptions) -> Export:
    options.check()
    remove_expired()
    kind = "iiif" if options.format == "iiif" else "changes" if options.since else "catalogue"
    name = f"artionym-{kind}-{timezone.localdate()}.{'zip' if options.has_pictures else options.format}"
    export = Export(name=name, files=[name], user=by, options=options.as_json())
    with transaction.atomic():
        queue_job(export, write)
    return export


@job_kind("export", _("Exporting"), is_long=True)
def write(progress: Progress, pk: int) -> None:
    if not (export := Export.objects.filter(pk=pk, count=None).first()):
        return
    with scratch_folder() as folder:
        path = folder / export.name
        written = write_export(ExportOptions.from_json(export.options), path, progress)
        delete_files(export)  # of an earlier try, or some storages would choose another name
        with path.open("rb") as file:
            default_storage.save(export.stored_name(export.name), File(file))
        if not Export.objects.filter(pk=pk).update(count=written.count, notes=written.notes, size=path.stat().st_size):
            delete_files(export)  # it was discarded meanwhile
