"""Times the API's commonest calls, in CPU time, on made-up records in a temporary home.

Usage: python -m tests.benchmarks.api
"""
# ruff: noqa: E402

import json
import os
import random
import tempfile
import time
from statistics import median

import django

HOME = tempfile.TemporaryDirectory()
os.environ.pop("DATABASE_URL", None)
os.environ.update(ARTIONYM_HOME=HOME.name, DJANGO_SETTINGS_MODULE="artionym_site.settings")
django.setup()

from annotations.accounts.models import Role, User
from annotations.api.v1.imports import MAX_RECORDS
from annotations.collection.models import Image, Painting
from annotations.core.home import prepare_home
from annotations.suggestions.models import Suggestions
from tests.annotations.api.calling import Caller, content
from tests.simulated_studies import simulated_study

PAINTINGS, SUGGESTED, REPEATS = 80_000, 2_000, 25
draws = random.Random(0)


def words(count):
    return [f"word{draws.randrange(2_000)}x" for _ in range(count)]


def record(number):
    texts = {"title": " ".join(words(4)), "artist": f"Painter {number % 3_000}", "description": " ".join(words(30))}
    return {"museum_id": str(number), "date": "c. 1615", "medium": "Oil on canvas", "tags": words(4), **texts}


def add_suggestions():
    image = Image.objects.create(sha256="0" * 64, format="jpg", width=1, height=1)
    Painting.objects.update(image=image)
    Suggestions.objects.bulk_create(
        Suggestions(
            painting_id=pk,
            image=image,
            titles=[{"text": " ".join(words(3)), "score": 0.5} for _ in range(5)],
            tags=[{"label": label, "score": 0.5, "suggested": place < 6} for place, label in enumerate(words(20))],
        )
        for pk in range(1, SUGGESTED + 1)
    )


def timed(what, call, repeats=REPEATS):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        response = call()
        times.append(time.process_time() - start)
        content(response)
    print(f"{what}: {1000 * median(times):.1f} ms", flush=True)


def measure():
    prepare_home()
    ada = User.objects.create(username="ada", role=Role.ADMIN)
    admin = Caller(**Caller.of(ada).headers, Host="localhost")
    starts = range(0, PAINTINGS, MAX_RECORDS)
    bodies = iter([json.dumps({"records": list(map(record, range(n, n + MAX_RECORDS)))}) for n in starts])
    timed(
        f"importing {MAX_RECORDS} records", lambda: admin.send("POST", "paintings/import/", next(bodies)), len(starts)
    )
    add_suggestions()
    last = PAINTINGS // 50
    for query in ("", f"page={last}", "order=title", f"order=title&page={last}", "q=word17x"):
        timed(f"paintings/?{query}", lambda query=query: admin.send("GET", f"paintings/?{query}"))
    timed("one painting", lambda: admin.send("GET", "paintings/40000/"))

    tasks = [admin("POST", "review/next/")["next"]]

    def decide():
        offer = tasks[-1]["suggestions"]
        verdict = {"shown": offer["shown"], "picked_title": offer["titles"][0], "accepted_tags": offer["tags"][:2]}
        path = f"paintings/{tasks[-1]['painting']['id']}/decision/"
        response = admin.send("POST", path, verdict | {"with_next": True})
        tasks.append(response.json()["next"])
        return response

    timed("deciding, with the next painting", decide)

    path = f"rate/{simulated_study(ada, Painting.objects.all()[:120]).links.earliest('pk').token}/"
    key, places = admin("POST", f"{path}rater/", {"consent": True})["key"], iter(range(REPEATS))
    rater = Caller(**{"Rater-Key": key, "Host": "localhost"})
    timed("a rating", lambda: rater.send("PUT", f"{path}answers/{next(places)}/", {"score": 4}))


if __name__ == "__main__":
    measure()
