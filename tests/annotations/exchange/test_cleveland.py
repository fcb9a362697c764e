"""Against a stand-in on loopback, which answers as the museum's documentation says. The real API is never asked."""

import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import reverse
from PIL import Image

from annotations.collection.models import Change, Painting
from annotations.exchange import cleveland
from annotations.exchange.imports import start_demo
from annotations.exchange.models import Import
from annotations.jobs.kinds import Queue
from annotations.jobs.runner import Runner
from artionym_site.management.commands import start
from tests.helpers import command

pytestmark = pytest.mark.django_db


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = parse_qs(address.query, keep_blank_values=True)
        self.server.asked.append((address.path, query))
        if mishaps := self.server.mishaps.get(address.path):
            self.answer(*mishaps.pop(0))
        elif address.path == "/api/artworks/":
            page = self.server.works[int(query["skip"][0]) :][: int(query["limit"][0])]
            self.answer(200, json.dumps({"info": {"total": len(self.server.works)}, "data": page}).encode())
        else:
            Image.new("RGB", (int(address.path[1:]), 9)).save(content := io.BytesIO(), "JPEG")
            self.answer(200, content.getvalue())

    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for header in [("Content-Length", len(body)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *message):
        pass


@contextmanager
def stand_in():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.url, server.asked, server.mishaps = f"http://127.0.0.1:{server.server_port}", [], {}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def artwork(server, number):
    return {
        "id": number,
        "accession_number": f"1916.{number}0",
        "share_license_status": "CC0",
        "title": f"Study {number}",
        "creators": [{"description": "A Painter (Dutch, 1600-1650)", "role": "artist"}] if number % 2 else [],
        "creation_date": "c. 1630",
        "creditline": "Gift of a friend",
        "description": "<em>Calm</em> &amp; grey.<br>Signed." if number % 2 else None,
        "url": f"{server.url}/art/{number}",
        "images": {"web": {"url": f"{server.url}/{number}", "width": "900"}},
    }


@pytest.fixture
def museum(monkeypatch):
    with stand_in() as server:
        server.works = [artwork(server, number) for number in range(1, 9)]
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        quick = {"PAINTINGS": 5, "PER_PAGE": 2, "PAUSE_SECONDS": 0, "BACKOFF_SECONDS": 0, "MAX_FAILURES_IN_A_ROW": 2}
        for name, value in (quick | {"SEARCH_URL": f"{server.url}/api/artworks/"}).items():
            monkeypatch.setattr(cleveland, name, value)
        yield server


def fetched():
    start_demo(by=None)
    Runner([Queue.LONG]).run_due_jobs()
    return list(Painting.objects.order_by("pk").values_list("image__width", flat=True))


def test_the_button_on_the_empty_gallery_fetches_paintings_with_credit(museum, cleo):
    assert reverse("exchange:demo") in cleo.client.get(reverse("review:gallery")).content.decode()
    cleo.client.post(reverse("exchange:demo"))
    assert "HX-Refresh" not in cleo.client.get(reverse("exchange:arrived"))

    assert fetched() == [1, 2, 3, 4, 5]

    assert "HX-Refresh" in cleo.client.get(reverse("exchange:arrived"))
    painting = Painting.objects.get(museum_id="CMA 1", accession_number="CMA 1916.10", date="c. 1630")
    assert (painting.title, painting.description) == ("Study 1", "Calm & grey.\nSigned.")
    assert (painting.credit_line, painting.rights[:3]) == ("The Cleveland Museum of Art, Gift of a friend", "CC0")
    assert Change.objects.get().user == cleo
    reported = Import.objects.get().rows.get(painting_pk=painting.pk)
    assert (reported.place, reported.label) == ("record 1", "CMA 1916.10 · Study 1")
    searches = [query for path, query in museum.asked if path == "/api/artworks/"]
    assert [query["skip"] for query in searches] == [["0"], ["2"], ["4"]]
    assert all((q["cc0"], q["type"], q["has_image"]) == ([""], ["Painting"], ["1"]) for q in searches)

    museum.asked.clear()
    assert fetched() == [1, 2, 3, 4, 5]
    assert {path for path, _query in museum.asked} == {"/api/artworks/"}


def test_works_without_a_free_picture_on_the_museums_own_server_are_passed_over(museum):
    with stand_in() as elsewhere:
        museum.works[0]["share_license_status"] = "Copyrighted"
        museum.works[1]["images"], museum.works[2]["images"] = None, {}
        museum.works[3] = artwork(elsewhere, 4)
        museum.works.append(museum.works[4])
        museum.mishaps = {"/6": [(404,)]}
        assert fetched() == [5, 7, 8]
    assert elsewhere.asked == []
    assert "error 404" in Import.objects.get().rows.get(outcome="refused").remarks


def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(museum, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    museum.mishaps = {"/api/artworks/": [(429, b"", [("Retry-After", 7)])], "/2": [(503,), (502,)]}
    assert fetched() == [1, 2, 3, 4, 5]
    assert 7 in waits


@pytest.mark.parametrize(
    ("mishaps", "cause"),
    [
        ({"/api/artworks/": [(500,)] * 5}, "busy or out of order"),
        ({"/api/artworks/": [(200, b"<html>Sign in to this network")]}, "not as documented"),
        ({"/1": [(403,)], "/2": [(403,)]}, "answered with error 403"),
    ],
)
def test_a_failure_says_why_and_can_be_tried_again(museum, cleo, mishaps, cause):
    museum.mishaps = {path: list(answers) for path, answers in mishaps.items()}
    assert fetched() == []
    assert cause in cleo.client.get(Import.objects.get().get_absolute_url()).content.decode()
    assert fetched() == [1, 2, 3, 4, 5]
    assert Import.objects.count() == 1


def test_start_queues_it_for_its_worker(museum, monkeypatch, settings):
    def serve(application, sockets, **options):
        sockets[0].close()
        raise KeyboardInterrupt

    settings.ALLOWED_HOSTS = list(settings.ALLOWED_HOSTS)
    monkeypatch.setattr(start, "create_server", serve)
    with pytest.raises(SystemExit):
        command("start", "--demo", "--port", "0")
    Runner([Queue.LONG]).run_due_jobs()
    assert Painting.objects.count() == 5
