"""Calls to the API, and real things to make them about."""

import re
from contextlib import contextmanager

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from annotations.api.schema import openapi
from annotations.api.tokens import make_token
from annotations.collection.models import Change, Painting, Revision, Tag
from annotations.duplicates.services import tell_apart
from annotations.exchange.exporting.options import ExportOptions
from annotations.exchange.exports import start_export
from annotations.exchange.imports import start_import
from annotations.studies.models import Panel, new_secret
from annotations.studies.rating import join
from annotations.suggestions.decisions import Verdict, decide
from annotations.suggestions.offers import offer_for
from annotations.suggestions.versions import starter
from tests.helpers import run_jobs
from tests.simulated_studies import add_simulated_ratings

ROOT = "/api/v1/"


class Caller:
    def __init__(self, **headers):
        self.headers = headers
        self.client = Client(enforce_csrf_checks=True, headers=headers)

    @classmethod
    def of(cls, user):
        return cls(Authorization=f"Bearer {make_token(user=user, name=new_secret())}")

    def send(self, method, path, body="", content_type="application/json", **options):
        url = path if path.startswith("/") else ROOT + path
        encoded = self.client._encode_json(body, content_type)
        return self.client.generic(method, url, encoded, content_type, **options)

    def upload(self, method, path, **fields):
        return self.send(method, path, encode_multipart(BOUNDARY, fields), MULTIPART_CONTENT)

    def __call__(self, method, path, body="", **options):
        """The answer of a call that succeeds."""
        return content(self.send(method, path, body, **options))

    def get(self, path, **query):
        return self("GET", path, query_params=query)

    def fails(self, status, method, path, body="", **options):
        return error(self.send(method, path, body, **options), status)


def content(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def error(response, status):
    assert (response.status_code, response["Content-Type"]) == (status, "application/json"), response.content
    assert response.json().keys() == {"error"}
    assert response.json()["error"]["message"]
    return response.json()["error"]


def file(name, text):
    return SimpleUploadedFile(name, text.encode() if isinstance(text, str) else text)


def operations():
    return [
        (method.upper(), path, about) for path, item in openapi()["paths"].items() for method, about in item.items()
    ]


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def furnished(admin, study):
    """Adds one of everything to a collection that has suggestions. Returns what addresses can name."""
    painting = Painting.objects.earliest("pk")
    offer = offer_for(painting)
    verdict = Verdict(offer.titles[0], offer.titles[0], own_tags=["owl"])
    decide(by=admin, painting_id=painting.pk, version=painting.version, offer=offer, verdict=verdict)
    add_simulated_ratings(study, experts=3, others=3)
    link = study.links.get(panel=Panel.EXPERT)
    rater = join(link=link, key=new_secret())
    run = start_import(by=admin, files=[file("more.csv", "id,title\nm1,More\n")])
    export = start_export(by=admin, options=ExportOptions("csv"))
    run_jobs()
    return {
        "paintings": painting.pk,
        "distinctions": tell_apart(by=admin, among=Painting.objects.values_list("pk", flat=True)).pk,
        "tags": Tag.objects.earliest("pk").pk,
        "imports": run.pk,
        "exports": export.pk,
        "changes": Change.objects.latest("pk").pk,
        "revisions": Revision.objects.latest("pk").pk,
        "jobs": run.job.batch_id,
        "models": starter("titles").pk,
        "studies": study.pk,
        "open-studies": study.pk,
        "sha256": painting.image.sha256,
        "link_id": link.pk,
        "rater_id": rater.pk,
        "link": link.token,
        "place": 0,
        "Rater-Key": rater.key,
    }


def arguments_in(path, objects):
    return {name: objects[path.split("/")[3] if name == "id" else name] for name in re.findall(r"{(\w+)}", path)}
