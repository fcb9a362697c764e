from pathlib import Path
from typing import cast

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpResponse
from django.shortcuts import render

from annotations.accounts.access import UserRequest
from annotations.collection.models import Painting
from annotations.core.http import reload_when
from annotations.exchange.importer import import_records
from annotations.exchange.imports import change_for_upload, start_import
from annotations.exchange.records import Source
from annotations.exchange.sources import is_archive, is_catalogue, uploaded_record
from ml.images import MAX_BYTES, MAX_PIXELS


def upload(request: UserRequest) -> HttpResponse:
    """The page's script sends one file at a time, with its folder's name and the change that those before it made."""
    imports, records = [], []
    for file in cast(list[TemporaryUploadedFile], request.FILES.getlist("pictures")):
        if is_catalogue(name := Path(file.name or "")) or is_archive(name):
            imports.append(start_import(by=request.user, files=[file]))
        else:
            records.append(uploaded_record(file, request.POST.get("folder", "")))
    source = Source(", ".join(record.place for record in records), records)
    earlier = request.POST.get("change", "")[:20]
    change = change_for_upload(
        by=request.user, name=source.name, earlier_id=int(earlier) if earlier.isdecimal() else None
    )
    context = {
        "imports": imports,
        "results": import_records(source, by=request.user, change=change),
        "change": change,
        "max_bytes": MAX_BYTES,
        "max_megapixels": MAX_PIXELS // 10**6,
    }
    return render(request, "exchange/results.html" if request.htmx else "exchange/upload.html", context)


def arrived(request: UserRequest) -> HttpResponse:
    """Asked by the empty gallery, which a worker may be about to fill."""
    return reload_when(Painting.objects.present().exists())
