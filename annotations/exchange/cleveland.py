"""A sample collection from the Cleveland Museum of Art's Open Access API: https://openaccess-api.clevelandart.org/"""

import html
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from django.utils.html import strip_tags
from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.core.errors import Refusal
from annotations.exchange.columns import FIELDS, BadCell, any_text
from annotations.exchange.records import Record, Source
from ml.progress import Progress

if TYPE_CHECKING:
    from requests import Session

NAME = "The Cleveland Museum of Art, Open Access"
RIGHTS = "CC0 1.0, https://creativecommons.org/publicdomain/zero/1.0/"
SEARCH_URL = "https://openaccess-api.clevelandart.org/api/artworks/"
PICTURES_DOMAIN = ".clevelandart.org"
PAINTINGS = 300
PER_PAGE = 100  # the API allows 1,000
MAX_PAGES = 10
MAX_PICTURE_BYTES = 30 * 1024**2  # a web picture has about one megabyte
MAX_FAILURES_IN_A_ROW = 5
PAUSE_SECONDS = 0.1  # after each request, of which only one is made at a time
RETRIES, BACKOFF_SECONDS, TIMEOUT_SECONDS = 4, 1.0, 30
_ASKED_FOR = (
    "id,accession_number,share_license_status,title,creators,creation_date,technique,measurements,creditline,"
    "description,url,images"
)


class _Unavailable(Exception):
    pass


def fetch(folder: Path, progress: Progress) -> Source:
    """Downloads the pictures into `folder`, except those of paintings that are here already."""
    source, in_a_row = Source(NAME, []), 0
    with _session() as session:
        progress(_("Asking the museum for its paintings"), 0, 1)
        works = list(islice(_works(session), PAINTINGS))
        illustrated = Painting.objects.filter(imported_museum_id__in=map(_museum_id, works)).exclude(image=None)
        here = set(illustrated.values_list("imported_museum_id", flat=True))
        for done, work in enumerate(works):
            progress(_("Downloading pictures"), done, len(works))
            record = _record(work, place=_("record %(number)s") % {"number": done + 1})
            try:
                if _museum_id(work) not in here:
                    record.path = _download(session, _picture_url(work), folder / str(done))
                    record.file_as_written = record.values["file_name"]
                in_a_row = 0
            except _Unavailable as reason:
                record.problem = _("the museum did not send its picture: %(reason)s") % {"reason": reason}
                if (in_a_row := in_a_row + 1) == MAX_FAILURES_IN_A_ROW:
                    raise _refusal(reason) from reason
            source.records.append(record)
        progress(_("Downloading pictures"), len(works), len(works))
    if not works:
        raise _refusal(_("it lists no CC0 painting with a picture"))
    credit = _("Pictures and records are from the Cleveland Museum of Art, which has given them to the public (CC0).")
    source.notes.append(credit)
    return source


def _session() -> "Session":
    """Waits longer after each failure, or for as long as the server asks."""
    import requests
    from urllib3 import Retry

    retry = Retry(
        RETRIES, backoff_factor=BACKOFF_SECONDS, status_forcelist=[429, 500, 502, 503, 504], retry_after_max=120
    )
    session = requests.Session()
    session.headers["User-Agent"] = "Artionym (a sample collection, fetched once at its user's request)"
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    return session


def _works(session: "Session") -> Iterator[dict[str, Any]]:
    """The filters are checked again, and a work that comes on two pages is given once."""
    seen: set[int] = set()
    skip = 0
    for _page in range(MAX_PAGES):
        query = {"type": "Painting", "has_image": 1, "skip": skip, "limit": PER_PAGE, "fields": _ASKED_FOR}
        try:
            answer = session.get(f"{SEARCH_URL}?cc0", params=query, timeout=TIMEOUT_SECONDS)  # type: ignore[arg-type]
            answer.raise_for_status()
            page = answer.json()
            total = int(page["info"]["total"])
            usable = {w["id"]: w for w in page["data"] if w.get("share_license_status") == "CC0" and _picture_url(w)}
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise _refusal(_("its answer is not as documented")) from error
        except OSError as error:
            raise _refusal(_cause(error)) from error
        yield from (work for number, work in usable.items() if number not in seen)
        seen.update(usable)
        skip += len(page["data"])
        if skip >= total or not page["data"]:
            return
        time.sleep(PAUSE_SECONDS)


def _picture_url(work: dict[str, Any]) -> str:
    """Empty unless it has one on the museum's own servers."""
    url = ((work.get("images") or {}).get("web") or {}).get("url") or ""
    address = urlsplit(url)
    on_their_site = address.scheme == "https" and (address.hostname or "").endswith(PICTURES_DOMAIN)
    return url if on_their_site or address[:2] == urlsplit(SEARCH_URL)[:2] else ""


def _download(session: "Session", url: str, path: Path) -> Path:
    time.sleep(PAUSE_SECONDS)
    try:
        with session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as answer:
            answer.raise_for_status()
            content = bytearray()
            for chunk in answer.iter_content(2**16):
                content += chunk
                if len(content) > MAX_PICTURE_BYTES:
                    raise _Unavailable(_("it sent far more than a picture"))
    except OSError as error:
        raise _Unavailable(_cause(error)) from error
    path.write_bytes(content)
    return path


def _museum_id(work: dict[str, Any]) -> str:
    """Marked, like the accession number, so that the user's own sheets never meet these paintings."""
    return f"CMA {work['id']}"


def _record(work: dict[str, Any], place: str) -> Record:
    number = work.get("accession_number") or work["id"]
    cells = {
        "museum_id": _museum_id(work),
        "accession_number": f"CMA {number}",
        "file_name": f"CMA {number}.jpg",
        "title": work.get("title"),
        "artist": "; ".join(filter(None, (creator.get("description") for creator in work.get("creators") or []))),
        "date": work.get("creation_date"),
        "medium": work.get("technique"),
        "dimensions": work.get("measurements"),
        "description": html.unescape(strip_tags((work.get("description") or "").replace("<br", "\n<br"))),
        "credit_line": ", ".join(filter(None, ["The Cleveland Museum of Art", work.get("creditline")])),
        "rights": RIGHTS,
    }
    record = Record(place, dict.fromkeys(cells, ""))
    try:
        record.values = {name: FIELDS[name].read(str(cell or "")) for name, cell in cells.items()}
        record.values["other_columns"] = {"Source": any_text(work.get("url") or "")}
    except BadCell as reason:
        record.problem = _("one of its fields %(reason)s") % {"reason": reason}
    return record


def _cause(error: OSError) -> str:
    from requests import HTTPError
    from requests.exceptions import RetryError

    if isinstance(error, HTTPError):
        return _("it answered with error %(status)s") % {"status": error.response.status_code}
    return _("it is busy or out of order") if isinstance(error, RetryError) else _("there is no connection to it")


def _refusal(cause: object) -> Refusal:
    message = _("The sample could not be fetched from the Cleveland Museum of Art: %(cause)s. Try again later.")
    return Refusal(message % {"cause": cause})
