"""No page or endpoint asks more of the database as it shows more."""

from collections import defaultdict

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from annotations.core import plotting
from annotations.jobs.models import Job, Status
from annotations.studies.models import DECOY, REAL
from tests.addresses import LISTS, OTHERS, methods_of, routes
from tests.busy_museum import make_busy
from tests.helpers import import_rows, run_jobs
from tests.simulated_studies import add_simulated_ratings, simulated_study

FEW, MANY = 4, 9


def furnished(ada, folder, rows):
    """Each artist is spelt in two ways."""
    records = [
        {"colour": (9 * n, 0, 0), "title": f"Work {n}", "tags": f"subject {n}|subject {n + 1}", "style": f"Style {n}"}
        | {"artist": f"Anna {n // 2}" if n % 2 else f"{n // 2}, Anna"}
        for n in range(2 * rows)
    ]
    paintings = import_rows(folder, *records)
    run_jobs()
    add_simulated_ratings(simulated_study(ada, paintings, ["starter", REAL, DECOY]), experts=rows, others=rows)
    return make_busy(rows)


def visited(ada, things):
    """By address, the number of queries and the size of the answer. A first visit may have more to look up."""
    queries, sizes, token = {}, {}, {"Authorization": f"Bearer {things['secret']}"}
    for address in f"{LISTS} {OTHERS}".split():
        for _visit in range(2):
            with CaptureQueriesContext(connection) as made:
                response = ada.client.get(address.format_map(things), headers=token)
                sizes[address] = len(response.getvalue())
        assert response.status_code in (200, 302), address
        queries[address] = len(made)
    return queries, sizes


def test_more_rows_take_no_more_queries(ada, with_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(plotting, "drawn", lambda chart: "")  # which takes seconds, and has no database
    queries_for_few, sizes_for_few = visited(ada, furnished(ada, tmp_path, FEW))
    Job.objects.not_done().update(status=Status.CANCELLED)  # they are made up, and could not be run

    queries, sizes = visited(ada, furnished(ada, tmp_path, MANY))

    assert queries == queries_for_few
    assert [address for address in LISTS.split() if sizes[address] <= sizes_for_few[address]] == []


def test_every_url_that_answers_a_get_has_an_address(ada):
    study = simulated_study(ada, [])
    examples = defaultdict(lambda: 1, sha256="0" * 64, invitation="/welcome/a/", part="words", pk=study.pk)
    examples["token"] = study.links.first().token
    known = {
        resolve(address.format_map(examples).partition("?")[0]).view_name for address in f"{LISTS} {OTHERS}".split()
    }

    def answers_a_get(name, arguments, view):
        if methods := methods_of(view):
            return "get" in methods
        return ada.client.get(reverse(name, kwargs={key: examples[key] for key in arguments})).status_code != 405

    assert {route[0] for route in routes() if route[0] not in known and answers_a_get(*route)} == {"api:unknown"}
