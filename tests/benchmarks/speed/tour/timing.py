"""Makes requests as the admin, and keeps their times."""

import math
import time
from dataclasses import dataclass
from statistics import median

from django.urls import resolve

from tests.addresses import methods_of

# Limits in milliseconds. Work on a file or on hundreds of records at once has none.
PAGE, STATISTICS, BULK = 300, 3_000, math.inf
REPEATS = 3


@dataclass(frozen=True)
class Timing:
    limit: float
    first: float
    later: float  # for what is done only once, the same


class Tour:
    def __init__(self, browser, program, things):
        self._browser, self._program, self.things = browser, program, things
        self.timings = {}
        self.reached = set()  # each a URL's name and, in the API, a method

    def read(self, address, note="", *, limit=PAGE, repeats=REPEATS, **options):
        response, first = self._timed("GET", address, options)
        later = [self._timed("GET", address, options)[1] for _ in range(repeats)]
        self._keep("GET", address, note, Timing(limit, first, median(later or [first])))
        return response

    def write(self, address, note="", *, method="POST", limit=PAGE, stays=False, **options):
        """A page must answer with a redirect unless it `stays`, and no refusal, which would be quick, may follow."""
        response, milliseconds = self._timed(method, address, options)
        self._keep(method, address, note, Timing(limit, milliseconds, milliseconds))
        if not address.startswith("/api/v1/"):
            assert stays or response.is_redirect, f"{address}: {response.text}"
            shown = response if stays else self.send("GET", "/password/")
            assert 'role="alert"' not in shown.text, f"{address}: {shown.text}"
        return response

    def send(self, method, address, **options):
        """Without timing it."""
        client = self._program if address.startswith("/api/v1/") else self._browser
        url = client.base_url.join(address.format_map(self.things))
        return client.request(method, url, follow_redirects=False, **options)

    def _timed(self, method, address, options):
        began = time.perf_counter()
        response = self.send(method, address, **options)
        milliseconds = 1000 * (time.perf_counter() - began)
        match = resolve(response.url.path)
        self.reached.add((match.view_name, method.lower() if methods_of(match.func) else ""))
        return response, milliseconds

    def _keep(self, method, address, note, timing):
        name = f"`{method} {address}`{note and f', {note}'}"
        assert name not in self.timings, name
        self.timings[name] = timing
