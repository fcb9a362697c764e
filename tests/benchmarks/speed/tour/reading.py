"""Every GET, with its plainest arguments and with the worst that someone would give it."""

import math
import re

from annotations.api.outputs import MAX_PAGE_SIZE, PAGE_SIZE
from annotations.review.filters import ORDERS, SHOWN
from annotations.studies.results.sections import SECTIONS
from tests.addresses import LISTS, OTHERS
from tests.benchmarks.speed.tour.timing import BULK, PAGE, STATISTICS

FILTERS = [
    *("q=portrait", "q=a", "q=portrait+of+a+woman", "q=nothinghasthis", "style=Impressionism"),
    *("artist={artist_name}", "artist=a", "tag={label}", "tag=a", "tag={label}&show=to_review&order=title"),
    *(f"show={name}" for name in SHOWN),
    *(f"order={name}" for name in ORDERS),
]
AT_THEIR_LAST_PAGE = """
    /paintings/  /artists/  /tags/  /history/  /history/{import_change}/  /imports/{import}/  /discovery/
    /discovery/merges/  /studies/{draft}/pick/  /studies/{draft}/pick/?among=held-out  /studies/{study}/titles/
    /studies/{study}/comments/  /studies/{study}/raters/
    /api/v1/paintings/  /api/v1/tags/  /api/v1/artists/  /api/v1/suggestions/  /api/v1/decisions/  /api/v1/changes/
    /api/v1/revisions/  /api/v1/jobs/  /api/v1/imports/{import}/rows/  /api/v1/studies/{study}/titles/
    /api/v1/studies/{study}/raters/  /api/v1/studies/{study}/ratings/
"""
NARROWED = """
    /names/tag/?q=a  /tags/?q=a  /tags/?order=label  /tags/{tag}/  /artists/?q=a  /tags/review/?tag={label}
    /imports/{import}/?show=conflicts  /exports/?tag=a  /studies/{draft}/pick/?q=a
    /studies/{draft}/pick/?among=picked  /studies/{study}/raters/?q=e1
    /api/v1/paintings/?changed_since=2000-01-01T00:00Z  /api/v1/paintings/?museum_id=1
    /api/v1/suggestions/?reviewed=false  /api/v1/decisions/?kind=tags&outcome=accepted
    /api/v1/decisions/?model_version=starter  /api/v1/revisions/?change={import_change}  /api/v1/jobs/?open=false
    /api/v1/imports/{import}/rows/?outcome=refused  /api/v1/studies/{study}/ratings/?panel=expert&excluded=false
"""
FOLLOWED_BY_HTMX = "/review/  /imports/{import}/  /exports/{export}/  /models/{titles_version}/"
WITH_CHARTS = "/models/{titles_version}/  /models/{tags_version}/  /discovery/words/  /discovery/experiments/"
OF_STATISTICS = r"/statistics/|/report\.html|/ratings\.csv|/ratings/file/"
ADDRESSES = f"{LISTS} {OTHERS} {NARROWED}".split()


def read_the_pages(tour):
    """But for statistics and charts, which import SciPy and matplotlib."""
    for address in ADDRESSES:
        if not re.search(f"{OF_STATISTICS}|/charts?/|/models/.*/progress/", address):
            tour.read(address, limit=BULK if address.endswith("/file/") else PAGE)
    for address in FOLLOWED_BY_HTMX.split():
        tour.read(address, "by htmx", headers={"HX-Request": "true"})
    for address in AT_THEIR_LAST_PAGE.split():
        _read_last_page(tour, address)
        if address.startswith("/api/"):
            tour.read(f"{address}?page_size={MAX_PAGE_SIZE}")
    for query in FILTERS:
        tour.read(f"/paintings/?{query}")
        for address in ("/paintings/", "/api/v1/paintings/"):
            _read_last_page(tour, f"{address}?{query}")


def read_the_statistics(tour):
    """A chart is kept once it is drawn, so only its first visit counts, and only the report's."""
    for address in ADDRESSES:
        if re.search(OF_STATISTICS, address) and "report" not in address:
            tour.read(address, limit=STATISTICS, repeats=1)
    for section in SECTIONS:
        _read_charts(tour, f"/studies/{{study}}/statistics/{section}/", STATISTICS)
    tour.read("/studies/{study}/report.html", limit=STATISTICS, repeats=0)
    for page in WITH_CHARTS.split():
        _read_charts(tour, page, PAGE)
    tour.read("/models/titles/progress/", "with its charts", repeats=0)


def _read_last_page(tour, address):
    count = tour.send("GET", address).json()["count"] if address.startswith("/api/") else 10**9
    tour.things["last"] = max(1, math.ceil(count / PAGE_SIZE))  # the pages take any larger number for their last
    tour.read(f"{address}{'&' if '?' in address else '?'}page={{last}}")


def _read_charts(tour, page, limit):
    """The first six that follow the page, and the last."""
    found = re.findall(r'hx-get="([^"]*(?:\.html|/charts?/)[^"]*)"', tour.send("GET", page).text)
    assert found, page
    for number, chart in enumerate(found[:6] + found[6:][-1:], 1):
        tour.things["chart"] = chart
        tour.read("{chart}", f"chart {number} of `{page}`", limit=limit, repeats=0)
