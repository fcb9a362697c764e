"""All that ranks by stored vectors, through a real server: similar paintings, review by tag, meaning and duplicates."""

import os
import time
from contextlib import closing
from itertools import count

from django.db.models import Count

from annotations.collection.models import Tag
from annotations.duplicates.finding import compare_new_pictures
from annotations.duplicates.models import Bookmark
from annotations.studies.models import Study
from ml.progress import no_progress
from tests.benchmarks.speed import visitor
from tests.benchmarks.speed.bench import median_milliseconds, peak_megabytes, seconds_of, table
from tests.busy_museum import add_phrase_vectors


def run(bench):
    columns = []
    for size in bench.sizes:
        with bench.museum(size) as home:
            columns.append(_measure(home))
    rows = [[name, *(f"{column[name]:,.0f}" for column in columns), _growth(columns, name)] for name in columns[0]]
    table("Likeness", ["", *(f"{size:,} paintings" for size in bench.sizes), "growth"], rows)


def _measure(home):
    site = home.start("--no-worker")
    things = home.call(_prepare)
    found = home.call(_compare_all, seconds=None)
    with closing(visitor.browser(site)) as browser, visitor.program(home, site) as program:
        fresh = count()

        def warm(name, page, endpoint, /, **query):
            """Each asks for something new, as `{n}` changes."""
            for kind, client, address in (("page", browser, page), ("API", program, endpoint)):

                def ask(client=client, address=address):
                    known = things | {"n": 1 + next(fresh)}
                    client.get(address.format_map(known), params={k: v.format_map(known) for k, v in query.items()})

                found[f"{name}, {kind}, ms"] = median_milliseconds(ask)

        found["the first ranking after a start, ms"] = 1000 * seconds_of(lambda: browser.get("/paintings/1/similar/"))
        warm("similar paintings", "/paintings/{n}/similar/", "paintings/{n}/similar/")
        warm("review by the commonest tag", "/tags/review/", "suggestions/by-tag/", tag="{tag}")
        warm("duplicates", "/paintings/duplicates/", "duplicates/")
        found["groups of duplicates"] = program.get("duplicates/").json()["count"]
        browser.get(f"/studies/{things['study']}/statistics/metrics/")
        found["web process with the index and a statistics page, MB"] = peak_megabytes(site.process.pid)

        found["the first search by meaning, with words standing in, ms"] = 1000 * seconds_of(lambda: _is_ready(program))
        found["until search by meaning is ready, s"] = seconds_of(lambda: wait_for_meaning(program))
        for name, filters in {
            "search by meaning": {},
            "the same within a tag": {"tag": "{tag}"},
            "the same, 480 untitled": {"show": "untitled", "top": "480"},
            "the same, 480 reviewed": {"show": "reviewed", "top": "480"},
        }.items():
            warm(name, "/paintings/", "paintings/", meaning="{n} ships in a storm", **filters)
        warm("its second page", "/paintings/", "paintings/", meaning="storm at sea", page="2")
        found["web process after search by meaning, MB"] = peak_megabytes(site.process.pid)
    return found


def _prepare():
    tag = Tag.objects.annotate(count=Count("links")).latest("count")
    add_phrase_vectors([tag.subject])
    return {"tag": tag.label, "study": Study.objects.latest("pk").pk}


def _compare_all():
    Bookmark.objects.all().delete()
    began, before = time.perf_counter(), peak_megabytes(os.getpid())
    compare_new_pictures(no_progress)
    return {
        "comparing all the pictures, s": time.perf_counter() - began,
        "memory that this adds to a worker, MB": peak_megabytes(os.getpid()) - before,
    }


def _is_ready(program):
    state = program.get("paintings/", params={"meaning": "harbour"}).json()["meaning"]
    assert not state["trouble"], state
    return state["is_ready"]


def wait_for_meaning(program):
    while not _is_ready(program):
        time.sleep(0.25)


def _growth(columns, name):
    return f"{columns[-1][name] / columns[0][name]:.1f}×" if columns[0][name] else ""
