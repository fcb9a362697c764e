"""The site's commonest tasks beside Label Studio's, through real servers, with the largest of the made-up museums."""

import html
import json
import math
import os
import random
import re
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean, median

from annotations.accounts.models import Role, User
from annotations.api.outputs import PAGE_SIZE
from annotations.api.v1.imports import MAX_RECORDS
from annotations.collection.models import Painting
from annotations.core.batches import batched
from annotations.core.home import prepare_home
from annotations.review.views.gallery import PAINTINGS_PER_PAGE
from tests.benchmarks.speed import label_studio
from tests.benchmarks.speed.bench import PostgreSQL, measured, median_milliseconds, seconds_of, table
from tests.benchmarks.speed.records import records
from tests.benchmarks.speed.visitor import browser, client_of, program
from tests.simulated_raters import SimulatedRater
from tests.simulated_studies import simulated_study

RATERS = 32
WORDS_SOUGHT = 15
WARMING, REPEATS = 8, 50  # each of the server's eight threads has its own connection to warm
ANSWERS_OF_EACH, PEERS_ANSWERS_OF_EACH = 50, 8
IMPORT, RATINGS = "importing the records, s", f"ratings a second from {RATERS} raters"


def run(bench):
    size = bench.sizes[-1]
    rows = list(records(bench.data, size))
    # As often as they stand in titles, so that some match thousands and some a handful.
    words = random.Random(0).sample(
        [w for row in rows for w in re.findall(r"\b[a-z]{4,}\b", row["title"])], WORDS_SOUGHT
    )
    figures = defaultdict(dict)
    with label_studio.label_studio(bench) as peer:
        seconds = peer.seconds_to_import(rows)
        peers = {IMPORT: seconds, **_tasks(peer, size, label_studio.PAGE_SIZE, words, PEERS_ANSWERS_OF_EACH)}
    with PostgreSQL() as server:
        for database, place, museum in (
            ("SQLite", dict, bench.museum),
            ("PostgreSQL", lambda: {"DATABASE_URL": server.new_database()}, partial(bench.museum_on, server)),
        ):
            pages, api = figures[f"{database}, pages"], figures[f"{database}, API"]
            with bench.empty_home(f"{database}-command", **place()) as home:
                home.call(_add_admin_to_new_home)
                pages[IMPORT] = measured(home, "import_collection", bench.sheet(size)).seconds
            with bench.empty_home(f"{database}-api", **place()) as home:
                home.call(_add_admin_to_new_home)
                api[IMPORT] = Api(home, home.start("--no-worker")).seconds_to_import(rows)
            with museum(size) as home:
                site = home.start("--no-worker")
                pages |= _tasks(Pages(home, site), size, PAINTINGS_PER_PAGE, words, ANSWERS_OF_EACH)
                api |= _tasks(Api(home, site), size, PAGE_SIZE, words, ANSWERS_OF_EACH)
                stored = home.count("studies_rating WHERE revision > 0")
                assert stored == 2 * RATERS * ANSWERS_OF_EACH, stored
    lines = [
        [task, f"{peer:.1f}", *(_beside(own[task], peer, task) for own in figures.values())]
        for task, peer in peers.items()
    ]
    table(f"The site with {size:,} paintings", ["", f"Label Studio {label_studio.VERSION}", *figures], lines)
    print(f"\nLabel Studio refused {peer.ratings_refused} ratings, which were sent again.")
    _starting(bench.museum(size))


def _tasks(site, size, page_size, words, answers_of_each):
    os.sync()  # what was written to set it up
    paintings = iter(random.Random(0).sample(range(1, size), 100))
    typical = partial(median_milliseconds, repeats=REPEATS, warming=WARMING)
    return {
        "the first page, ms": typical(partial(site.page, 1)),
        "the last page, ms": typical(partial(site.page, math.ceil(size / page_size))),
        "title search, ms": mean(median_milliseconds(partial(site.search, word), repeats=3) for word in words),
        "one painting, ms": typical(lambda: site.painting(next(paintings))),
        "decide and get the next, ms": typical(site.decide),
        RATINGS: _ratings_a_second(site, answers_of_each),
    }


def _ratings_a_second(site, answers_of_each):
    raters, times = [site.rater(number) for number in range(RATERS)], []
    together = threading.Barrier(RATERS, action=lambda: times.append(time.perf_counter()))

    def answer_all(rate):
        together.wait()
        for place in range(answers_of_each):
            rate(place)

    with ThreadPoolExecutor(RATERS) as pool:
        list(pool.map(answer_all, raters))
    return RATERS * answers_of_each / (time.perf_counter() - times[0])


def _beside(own, peer, task):
    return f"{own:.1f} ({own / peer if task == RATINGS else peer / own:.1f}×)"


def _starting(home):
    def start():
        with home:
            began = time.perf_counter()
            client_of(home.start().url).get("/sign-in/")
            return time.perf_counter() - began

    help_ = median_milliseconds(lambda: home.run("--help").check_returncode(), repeats=5)
    lines = [
        ["`start`, until it answers", f"{median(start() for _ in range(3)):.2f}"],
        ["`--help`", f"{help_ / 1000:.2f}"],
    ]
    table("Starting", ["", "seconds"], lines)


class Pages:
    def __init__(self, home, site):
        self.client, self.url, self.link = browser(site), site.url, home.call(_new_link)
        self.task = self.client.get("/review/")

    def page(self, number):
        assert 'class="card"' in self.client.get("/paintings/", params={"page": number}).text

    def search(self, word):
        assert 'class="card"' in self.client.get("/paintings/", params={"q": word}).text

    def painting(self, pk):
        self.client.get(f"/paintings/{pk}/")

    def decide(self):
        def values(name):
            return [html.unescape(value) for value in re.findall(f'name="{name}" value="([^"]*)"', self.task.text)]

        verdict, before = _verdict(values("shown")[0], values("picked_title"), values("accepted_tags")), self.task.url
        self.task = self.client.post(before, data=verdict)
        assert self.task.url != before

    def rater(self, number):
        return partial(SimulatedRater(client_of(self.url), f"/rate/{self.link}/").begin().answer, score=4)


class Api:
    def __init__(self, home, site):
        self.client, self.link = program(home, site), home.call(_new_link)
        self.task = self.client.post("review/next/").json()["next"]

    def seconds_to_import(self, rows):
        bodies = [json.dumps({"records": list(map(_record, some))}) for some in batched(rows, MAX_RECORDS)]
        post = partial(self.client.post, "paintings/import/", headers={"Content-Type": "application/json"})
        answers = []
        seconds = seconds_of(lambda: answers.extend(post(content=body) for body in bodies))
        assert sum(answer.json()["counts"]["added"] for answer in answers) == len(rows)
        return seconds

    def page(self, number):
        assert self.client.get("paintings/", params={"page": number}).json()["results"]

    def search(self, word):
        assert self.client.get("paintings/", params={"q": word}).json()["results"]

    def painting(self, pk):
        self.client.get(f"paintings/{pk}/")

    def decide(self):
        offer, path = self.task["suggestions"], f"paintings/{self.task['painting']['id']}/decision/"
        verdict = _verdict(offer["shown"], offer["titles"], offer["tags"])
        self.task = self.client.post(path, json=verdict | {"with_next": True}).json()["next"]

    def rater(self, number):
        client = client_of(self.client.base_url.join(f"rate/{self.link}/"))
        client.headers["Rater-Key"] = client.post("rater/", json={"consent": True}).json()["key"]
        return lambda place: client.put(f"answers/{place}/", json={"score": 4})


def _verdict(shown, titles, tags):
    return {"shown": shown, "picked_title": titles[0], "accepted_tags": tags[:2], "rejected_tags": tags[2:3]}


def _record(row):
    plain = {name: row[name] for name in ("title", "artist", "date", "style", "description")}
    return {"museum_id": row["id"], **plain, "tags": row["tags"].split("|"), "other_columns": {"genre": row["genre"]}}


def _add_admin_to_new_home():
    prepare_home()
    User.objects.create(username="ada", role=Role.ADMIN)


def _new_link():
    paintings = list(Painting.objects.select_related("image")[:ANSWERS_OF_EACH])
    return simulated_study(User.objects.get(username="ada"), paintings).links.earliest("pk").token
