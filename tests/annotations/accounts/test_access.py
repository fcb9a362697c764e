import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotations.collection.models import Tag
from tests.helpers import import_rows

ANYONE = {"stranger", "rater", "cataloger", "admin"}
SIGNED_IN = ANYONE - {"stranger"}
STAFF = {"cataloger", "admin"}
ADMINS = {"admin"}

WHO_MAY = {
    **dict.fromkeys(["accounts:login", "accounts:link"], ANYONE),
    **dict.fromkeys(["home", "accounts:logout", "accounts:password"], SIGNED_IN),
    **dict.fromkeys(["accounts:people", "accounts:access", "accounts:reset", "accounts:withdraw"], ADMINS),
    "jobs:cancel": ADMINS,
    **dict.fromkeys(["images:rendition", "images:original", "images:zoom", "images:tile"], STAFF),
    **dict.fromkeys(["jobs:list", "jobs:status", "jobs:retry", "exchange:upload"], STAFF),
    **{
        f"review:{name}": STAFF
        for names in (
            "gallery complete painting similar edit replace_image delete restore",
            "queue decide skip revisit_skipped undo_step",
            "tags tag by_tag decide_tag artists changes change undo_change undo_revision",
        )
        for name in names.split()
    },
}


def routes(resolver, prefix=""):
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, f"{pattern.namespace}:" if pattern.namespace else "")
        else:
            yield f"{prefix}{pattern.name}", pattern.pattern.regex.groupindex


ROUTES = dict(routes(get_resolver()))


def test_the_table_covers_every_url():
    assert ROUTES.keys() == WHO_MAY.keys()


@pytest.mark.parametrize("route", ROUTES)
def test_each_url_admits_only_its_roles(route, ada, cleo, rita, tmp_path):
    (painting,) = import_rows(tmp_path, {"colour": "red", "tags": "sea"})
    examples = {
        "pk": Tag.objects.get().pk if route == "review:tag" else painting.pk,
        "sha256": painting.image.sha256,
        "name": "0/0_0.jpg" if route == "images:tile" else "display",
        "token": "unknown",
        "kind": "tag",
    }
    url = reverse(route, kwargs={name: examples[name] for name in ROUTES[route]})
    clients = {"stranger": Client(), "rater": rita.client, "cataloger": cleo.client, "admin": ada.client}

    def is_admitted(client):
        response = client.get(url)
        return response.status_code != 403 and not response.get("Location", "").startswith("/sign-in/?next=")

    assert {role for role, client in clients.items() if is_admitted(client)} == WHO_MAY[route]


def test_a_rater_is_shown_no_way_into_the_collection(rita):
    assert reverse("review:gallery").encode() not in rita.client.get("/").content


def test_pages_carry_a_policy_and_stay_out_of_shared_caches(cleo):
    response = cleo.client.get(reverse("review:gallery"))
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "private" in response["Cache-Control"]


def test_a_part_of_a_page_is_never_the_sign_in_form(db, client):
    assert client.get(reverse("jobs:status"), headers={"HX-Request": "true"})["HX-Refresh"] == "true"
