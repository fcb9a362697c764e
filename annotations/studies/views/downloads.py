from itertools import chain

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotations.core.batches import batched
from annotations.studies import tidy
from annotations.studies.models import Study

TYPES = {"csv": "text/csv", "tex": "application/x-tex", "svg": "image/svg+xml", "html": "text/html"}
UTF8_MARK = "\ufeff"  # without which Excel would not know


def download(study: Study, name: str, text: str) -> HttpResponse:
    return HttpResponse(UTF8_MARK + text if name.endswith(".csv") else text, headers=_headers(study, name))


def ratings_download(study: Study) -> StreamingHttpResponse:
    parts = map("".join, batched(chain([UTF8_MARK], tidy.ratings_csv(study))))
    return StreamingHttpResponse(parts, headers=_headers(study, "ratings.csv"))


def _headers(study: Study, name: str) -> dict[str, str | None]:
    return {
        "Content-Type": f"{TYPES[name.rpartition('.')[2]]}; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, f"{slugify(study.name)[:60] or 'study'}-{name}"),
    }
