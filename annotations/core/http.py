"""Small things that many views need."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.paginator import Page
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from annotations.core.errors import Refusal
from annotations.core.paging import Paginator
from annotations.core.text import one_line, storable_name


def page_of(request: HttpRequest, items: Any, per_page: int) -> Page:
    return Paginator(items, per_page).get_page(request.GET.get("page"))


def typed_query(request: HttpRequest) -> str:
    return one_line(request.GET.get("q", ""))[:100]


def redirect_back(request: HttpRequest) -> HttpResponseRedirect:
    """To the page on this site that the form was sent from."""
    referrer = request.headers.get("Referer", "")
    on_this_site = url_has_allowed_host_and_scheme(referrer, allowed_hosts={request.get_host()})
    return HttpResponseRedirect(referrer) if on_this_site else redirect("home")


def works_only_here(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rpartition(".")[2] == "localhost"


def reload_when(ready: bool) -> HttpResponse:
    """Answers a page that waits for a worker."""
    return HttpResponseClientRefresh() if ready else HttpResponse(status=204)


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """For buttons, where nothing typed needs keeping: a refusal becomes a message on the next page."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


@contextmanager
def under_its_own_name(upload: TemporaryUploadedFile) -> Iterator[Path]:
    """For readers that go by a file's suffix, and name it in their messages."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copyfile(upload.temporary_file_path(), Path(folder, storable_name(str(upload.name)))))
