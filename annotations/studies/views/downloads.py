from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotations.studies.models import Study

TYPES = {"csv": "text/csv", "tex": "application/x-tex", "svg": "image/svg+xml", "html": "text/html"}


def download(study: Study, name: str, text: str) -> HttpResponse:
    suffix = name.rpartition(".")[2]
    content = text.encode("utf-8-sig" if suffix == "csv" else "utf-8")  # Excel needs the mark to know UTF-8
    disposition = content_disposition_header(True, f"{slugify(study.name)[:60] or 'study'}-{name}")
    return HttpResponse(content, f"{TYPES[suffix]}; charset=utf-8", headers={"Content-Disposition": disposition})
