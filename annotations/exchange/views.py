from pathlib import Path
from typing import cast

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from annotations.accounts.access import UserRequest
from annotations.exchange.importer import import_records
from annotations.exchange.records import Source
from annotations.exchange.sources import picture_record
from ml.images import MAX_BYTES, MAX_PIXELS


def upload(request: UserRequest) -> HttpResponse:
    """The page's script sends one file at a time, and asks for the results alone."""
    files = cast(list[TemporaryUploadedFile], request.FILES.getlist("pictures"))
    records = [picture_record(Path(file.temporary_file_path()), file.name or "") for file in files]
    for record in records:
        if Path(record.place).suffix.lower() == ".csv":
            record.problem = _("a sheet is imported with the command below")
    context = {
        "results": import_records(Source(", ".join(record.place for record in records), records), by=request.user),
        "max_bytes": MAX_BYTES,
        "max_megapixels": MAX_PIXELS // 10**6,
    }
    return render(request, "exchange/results.html" if request.htmx else "exchange/upload.html", context)
