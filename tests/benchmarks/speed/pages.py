"""Every page, fragment and endpoint through a real server, on both databases, and that server's memory."""

from contextlib import closing
from functools import partial

import pyvips

from tests.addresses import methods_of, routes
from tests.benchmarks.speed import visitor
from tests.benchmarks.speed.bench import PostgreSQL, note, peak_megabytes, table
from tests.benchmarks.speed.tour.reading import read_the_pages, read_the_statistics
from tests.benchmarks.speed.tour.timing import BULK, Tour
from tests.benchmarks.speed.tour.writing import write_everything
from tests.busy_museum import make_busy

ROWS = 50  # of the things that do not grow with the collection: people, versions, proposals, a painting's edits
SLOWEST_SHOWN = 10
STAGES = [
    "The web process's peak in MB, after every page but the statistics and charts",
    "after those too",
    "and after every write",
]
LEFT_OUT = {
    "exchange:demo": "it would have the next worker download a collection",
    "api:unknown": "it is the API's page for addresses that do not exist",
}


def run(bench):
    pictures, tours, megabytes = pictures_from(bench.data), {}, {}
    with PostgreSQL() as server:
        for database, museum in (("SQLite", bench.museum), ("PostgreSQL", lambda n: bench.museum_on(server, n))):
            for size in bench.sizes:
                note(column := f"{database}, {size:,}")
                with museum(size) as home:
                    tours[column], megabytes[column] = _go_through(home, pictures)
    _report(tours, megabytes)


def pictures_from(data):
    paths = sorted((data / "gallery").glob("*.jpg"))[:5]
    first = pyvips.Image.new_from_file(str(paths[0]))
    scan = first.resize((50e6 / (first.width * first.height)) ** 0.5).jpegsave_buffer(Q=90)
    return {"scan": ("scan.jpg", scan), "small": [(path.name, path.read_bytes()) for path in paths[1:]]}


def _go_through(home, pictures):
    things = home.call(make_busy, ROWS)
    if "DATABASE_URL" in home.variables:
        home.query("ANALYZE")  # as the server does by itself, a minute later
    site = home.start("--no-worker")
    with closing(visitor.browser(site)) as browser, visitor.program(home, site) as program:
        tour, megabytes = Tour(browser, program, things), []
        for stage in (read_the_pages, read_the_statistics, partial(write_everything, pictures=pictures)):
            stage(tour)
            megabytes.append(round(peak_megabytes(site.process.pid)))
    every = {(name, method) for name, _arguments, view in routes() for method in methods_of(view) or [""]}
    missed = sorted(url for url in every - tour.reached if url[0] not in LEFT_OUT)
    assert not missed, f"Neither timed nor left out with a reason: {missed}"
    return tour.timings, megabytes


def _report(tours, megabytes):
    across = {name: [tour[name] for tour in tours.values()] for name in next(iter(tours.values()))}
    limited = [name for name in across if across[name][0].limit != BULK]

    def rows(names, visit):
        for name in names:
            limit, times = across[name][0].limit, [getattr(timing, visit) for timing in across[name]]
            shown = (f"**{each:,.0f}**" if each > limit else f"{each:,.0f}" for each in times)
            yield [name, "" if limit == BULK else f"{limit:,}", *shown]

    def nearest_their_limit(visit):
        return sorted(limited, key=lambda name: -max(getattr(each, visit) / each.limit for each in across[name]))

    headings = ["Milliseconds", "limit", *tours]
    table("Every page and endpoint", headings, rows(across, "later"))
    table("The nearest to their limit", headings, rows(nearest_their_limit("later")[:SLOWEST_SHOWN], "later"))
    table("The same, by first visits", headings, rows(nearest_their_limit("first")[:SLOWEST_SHOWN], "first"))
    over = [sum(each.later > each.limit for each in tour.values()) for tour in tours.values()]
    totals = [
        [f"Over their limit, of the {len(limited)} that have one", *over],
        *zip(STAGES, *megabytes.values(), strict=True),
    ]
    table("In all", ["", *tours], totals)
    print("\nLeft out:", "; ".join(f"`{name}`, since {reason}" for name, reason in LEFT_OUT.items()) + ".")
