"""Times the writes that touch many records at once, in seconds of CPU, on made-up records in a temporary home.

Usage: python -m tests.benchmarks.vocabulary
"""
# ruff: noqa: E402

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import django

HOME = tempfile.TemporaryDirectory()
os.environ.pop("DATABASE_URL", None)
os.environ.update(ARTIONYM_HOME=HOME.name, DJANGO_SETTINGS_MODULE="artionym_site.settings")
django.setup()

from django.test import Client

from annotations.accounts.models import Role, User
from annotations.collection.history import recording
from annotations.collection.models import Action, Change, Painting
from annotations.collection.provenance import Origin, provenance, titled
from annotations.collection.undo import undo
from annotations.collection.vocabulary import merge_tags
from annotations.core.batches import batched
from annotations.core.home import prepare_home
from annotations.exchange.vocabulary.loading import load_vocabulary

PAINTINGS, TAGS, TAGS_EACH, MERGED, UPDATED = 80_000, 6_000, 5, 20_000, 10_000


@contextmanager
def timed(what):
    start = time.process_time()
    yield
    print(f"{what}: {time.process_time() - start:.2f} s", flush=True)


def thesaurus(path):
    concept = '<http://example.org/{0}> a s:Concept; s:prefLabel "term {0}"@en; s:altLabel "word {0}"@en .\n'
    path.write_text("@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n" + "".join(map(concept.format, range(TAGS))))
    return path


def imported_paintings(tags):
    """The first tag is on `MERGED` of them."""
    source = provenance(Origin.IMPORT)

    def addition(n):
        own = [tags[1 + (n + 1_001 * k) % (TAGS - 1)] for k in range(TAGS_EACH)] + tags[:1] * (n < MERGED)
        return Painting(museum_id=str(n), titles=[titled(f"Work {n}", source)]), dict.fromkeys(own, source)

    with recording(Change(action=Action.IMPORT)) as ledger:
        for some in batched(range(PAINTINGS)):
            ledger.add_paintings(list(map(addition, some)))
    return ledger.change


def imported_dates():
    with recording(Change(action=Action.IMPORT)) as ledger:
        ledger.revise_many(
            [(p, {"date": "1600", "imported": {"date": "1600"}}) for p in Painting.objects.all()[:UPDATED]]
        )
    return ledger.change


def measure(home):
    prepare_home()
    user = User.objects.create(username="cataloger", role=Role.CATALOGER)
    with timed(f"Loading {TAGS:,} terms from Turtle"):
        report = load_vocabulary(by=user, path=thesaurus(home / "terms.ttl"))
    tags = [entry.tag.pk for _place, entry in report.entries]
    importing = imported_paintings(tags)

    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get("/tags/").status_code == 200
    with timed("The vocabulary page"):
        client.get("/tags/")
    with timed(f"Merging a tag that {MERGED:,} paintings have"):
        merging = merge_tags(by=user, into_id=tags[1], tag_ids=tags[:1])
    with timed("Undoing that"):
        undo(by=user, revisions=merging.revisions.all())
    updating = imported_dates()
    with timed(f"Undoing an import that updated {UPDATED:,} paintings"):
        undo(by=user, revisions=updating.revisions.all())
    with timed(f"Undoing the import of {PAINTINGS:,} paintings"):
        undo(by=user, revisions=importing.revisions.all())


if __name__ == "__main__":
    with HOME as folder:
        measure(Path(folder))
