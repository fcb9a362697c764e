"""Raters who are not people, for tests and benchmarks."""

import json
import random
import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

STORED = """
    SELECT outside_id, title, score FROM studies_rating
    JOIN studies_rater ON studies_rater.id = rater_id JOIN studies_item ON studies_item.id = item_id
"""
SENT_TWICE = 0.2  # the share of answers


class SimulatedRater:
    """Does what the page's script does, through Django's test client or an httpx one."""

    def __init__(self, client, link):
        self.client, self.link = client, link
        self.questions = []

    def open(self):
        page = self.client.get(self.link)
        if found := re.search(r'<script id="questions".*?>(.*?)</script>', page.text):
            self.questions = json.loads(found[1])
        self.fields = dict(re.findall(r'<input type="hidden" name="(\w+)" value="(\w+)"', page.text))
        return page

    def post(self, url, **fields):
        return self.client.post(url, data=self.fields | fields)

    def begin(self):
        self.open()
        assert self.post(self.link).status_code == 302
        self.open()
        return self

    def answer(self, number, score, revision=1, **more):
        return self.post(self.questions[number]["send"], score=score, revision=revision, **more)

    def answer_all(self, score, **more):
        for number, question in enumerate(self.questions):
            assert (
                self.answer(number, score(question["title"]) if callable(score) else score, **more).status_code == 200
            )
        return self


def rate_all_at_once(links, raters, when=lambda: None):
    """From the moment `when` returns, each consents, fetches every picture and answers without a pause.

    Gives the rows that `STORED` should then find.
    """
    start, given = threading.Barrier(raters, action=when), []
    no_certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or each client would load them, for plain HTTP

    def rate(number):
        lots, name = random.Random(number), f"simulated-{number}"
        link = httpx.URL(links[number % len(links)])
        with (
            httpx.Client(base_url=link.join("/"), timeout=120, trust_env=False, verify=no_certificates) as client,
            ThreadPoolExecutor(1) as twin,
        ):
            start.wait()
            rater = SimulatedRater(client, f"{link.path}?worker={name}").begin()
            for place, question in enumerate(rater.questions):
                client.get(question["picture"]).raise_for_status()
                score = lots.randint(1, 5)
                again = twin.submit(rater.answer, place, score) if lots.random() < SENT_TWICE else None
                rater.answer(place, score).raise_for_status()
                given.append((name, question["title"], score))
                if again:
                    again.result().raise_for_status()

    with ThreadPoolExecutor(raters) as pool:
        list(pool.map(rate, range(raters)))
    return sorted(given)
