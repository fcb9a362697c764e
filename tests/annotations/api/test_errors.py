import pytest
from django.core.cache import cache
from django.db import OperationalError

from annotations.api import parsing
from annotations.api.v1 import paintings as painting_operations
from annotations.collection.models import Change
from tests.annotations.api.calling import error, file


def test_every_kind_of_error_has_the_one_format(cataloger, stranger, paintings):
    path = f"paintings/{paintings[0].pk}/"
    failures = [
        (stranger.send("GET", path), 401, "not_authenticated"),
        (cataloger.send("GET", "studies/"), 403, "forbidden"),
        (cataloger.send("GET", "paintings/0/"), 404, "not_found"),
        (cataloger.send("GET", "paintings/?page=2"), 404, "not_found"),
        (cataloger.send("POST", "/api/v2/paintings/"), 404, "not_found"),
        (cataloger.send("POST", "paintings/import", {"records": []}), 404, "not_found"),
        (cataloger.send("PUT", path), 405, "method_not_allowed"),
        (cataloger.send("POST", "schema/"), 405, "method_not_allowed"),
        (
            cataloger.send("PATCH", path, "version=1", "application/x-www-form-urlencoded"),
            415,
            "unsupported_media_type",
        ),
        (cataloger.send("POST", "images/", {"picture": "x"}), 415, "unsupported_media_type"),
        (cataloger.send("POST", "images/", "x", "multipart/form-data"), 400, "invalid"),
        (cataloger.send("GET", path, headers={"Host": "elsewhere.invalid"}), 400, "invalid"),
        (cataloger.send("POST", "tags/", {"label": "sea"}), 422, "refused"),
    ]
    assert [error(response, status)["code"] for response, status, _ in failures] == [code for *_, code in failures]
    assert failures[0][0]["WWW-Authenticate"] == "Bearer"
    assert "PATCH" in failures[6][0]["Allow"]


BAD_BODIES = {
    "": ['{"version": 1', "[]", "null", '{"version": NaN}', "[" * 100_000, b'{"title": "\xe9"}', "9" * 5000],
    "titel": ['{"version": 1, "titel": "x"}'],
    "title": [f'{{"version": 1, "title": {v}}}' for v in ('"a\\u0000"', '"\\ud83d"', "null", "[]", f'"{"x" * 2001}"')],
    "museum_id": ['{"version": 1, "museum_id": 75.40}'],
    "tags": ['{"version": 1, "tags": "sea"}', f'{{"version": 1, "tags": ["{"x" * 501}"]}}'],
    "tags.1": ['{"version": 1, "tags": ["sea", "\\u0000"]}'],
    "restricted": ['{"version": 1, "restricted": "no"}'],
    "version": ["{}", *(f'{{"version": {v}}}' for v in (0, 2, 2**63, "1e999", '"1"', "true", 1.5))],
}
BAD_QUERIES = [
    *("titel=x", "q=a&q=b", "q=%00", "q=%ED%A0%BD", "q=%E9", "show=all", "style=Cubism", "order=up", "format=json"),
    *("page=0", f"page={2**63}", "page_size=501", "changed_since=soon", "changed_since=0001-01-01T00:00:00%2B20:00"),
]


def test_bad_input_is_refused_by_name_and_changes_nothing(cataloger, paintings):
    changes = Change.objects.count()
    for field, bodies in BAD_BODIES.items():
        for body in bodies:
            problem = cataloger.fails(400, "PATCH", f"paintings/{paintings[0].pk}/", body)
            assert "".join(problem.get("fields", "")) == field, body
    for query in BAD_QUERIES:
        cataloger.fails(400, "GET", f"paintings/?{query}")
    cataloger.fails(400, "GET", f"paintings/{2**63}/")
    cataloger.fails(400, "DELETE", f"paintings/{paintings[0].pk}/", {"version": 1})
    cataloger.fails(400, "POST", "paintings/import/", {"records": [{"museum_id": "a", "other_columns": {"\0": ""}}]})
    error(cataloger.upload("POST", "images/", picture=[file("a.jpg", "a"), file("b.jpg", "b")]), 400)
    assert Change.objects.count() == changes


def test_a_file_name_too_long_for_the_disk_is_no_error(cataloger):
    assert cataloger.upload("POST", "tags/load/", file=file("雪" * 100 + ".csv", "label\nowl\n")).status_code == 200


def test_a_body_over_the_limit_is_refused(cataloger, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_JSON_MEGABYTES", 3)
    assert cataloger("POST", "paintings/import/", '{"records": []}'.ljust(3 * 2**20))["results"] == []
    assert "3 MB" in cataloger.fails(413, "POST", "paintings/import/", " " * (3 * 2**20 + 1))["message"]


def test_a_rate_limit_holds_for_each_account(cataloger, admin, settings):
    cache.clear()
    settings.API_RATE_LIMIT = 2
    *allowed, refused = (cataloger.send("GET", "workers/") for _ in range(3))
    assert [response.status_code for response in allowed] == [200, 200]
    assert error(refused, 429)["code"] == "throttled"
    assert 0 < int(refused["Retry-After"]) <= 60
    admin.get("workers/")


@pytest.mark.parametrize(("fault", "status"), [(ZeroDivisionError("private"), 500), (OperationalError("private"), 503)])
def test_a_fault_is_logged_and_not_shown(cataloger, monkeypatch, caplog, fault, status):
    def fail(pk):
        raise fault

    monkeypatch.setattr(painting_operations, "painting_by_id", fail)
    cataloger.client.raise_request_exception = False
    assert "private" not in cataloger.fails(status, "GET", "paintings/1/")["message"]
    assert "private" in caplog.text
