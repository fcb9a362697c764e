from django.test import Client
from django.urls import reverse

from tests.addresses import routes
from tests.helpers import import_rows

ANYONE = {"stranger", "rater", "cataloger", "admin"}
SIGNED_IN = ANYONE - {"stranger"}
STAFF = {"cataloger", "admin"}
ADMINS = {"admin"}

TABLE = [
    (ANYONE, "", "health"),
    (SIGNED_IN, "", "home"),
    (ANYONE, "accounts:", "login link"),
    (SIGNED_IN, "accounts:", "logout password"),
    (ADMINS, "accounts:", "people access reset withdraw"),
    (STAFF, "images:", "rendition original zoom tile"),
    (STAFF, "jobs:", "list status retry"),
    (ADMINS, "jobs:", "cancel"),
    (STAFF, "review:", "gallery meaning complete painting similar edit replace_image delete restore"),
    (STAFF, "review:", "queue decide skip revisit_skipped undo_step reorder manner evidence heat_map heat_map_picture"),
    (STAFF, "review:", "tags tag add_tag merge_tags remove_tag by_tag decide_tag"),
    (STAFF, "review:", "artists changes change undo_change undo_revision"),
    (STAFF, "review:", "duplicates duplicates_progress delete_copy tell_apart distinctions take_back"),
    (STAFF, "vocabulary:", "load download"),
    (STAFF, "training:", "models progress version chart"),
    (ADMINS, "training:", "retrain policy promote evaluate cancel styles"),
    (STAFF, "discovery:", "candidates decide_candidate merges decide_merge words experiments progress cancel"),
    (STAFF, "discovery:", "chart csv latex reconstructions"),
    (STAFF, "exchange:", "upload arrived imports demo import columns confirm_import discard_import"),
    (STAFF, "exchange:", "exports export download discard_export"),
    (ANYONE, "studies:", "rate withdraw hand_over send picture"),
    (SIGNED_IN, "studies:", "take_part"),
    (ADMINS, "studies:", "list new study edit pick set_picked prepare job open close delete titles preview comments"),
    (ADMINS, "studies:", "links add_link link revoke restore raters raters_file rater erase"),
    (ADMINS, "studies:", "statistics methods section finding report ratings_file blank_sheet"),
    (ADMINS, "ratings:", "import add"),
    (ANYONE, "api:", "schema unknown"),
    (SIGNED_IN, "api:", "tokens revoke explorer"),
]
WHO_MAY = {f"{app}{name}": roles for roles, app, names in TABLE for name in names.split()}


# The API's own URLs take tokens, and have their table in tests/annotations/api/test_access.py.
ROUTES = {name: arguments for name, arguments, _view in routes() if not name.startswith("api:v1:")}


def test_the_table_covers_every_url():
    assert ROUTES.keys() == WHO_MAY.keys()


def test_each_url_admits_only_its_roles(ada, cleo, rita, tmp_path):
    (painting,) = import_rows(tmp_path, {"colour": "red", "tags": "sea"})
    clients = {"stranger": Client(), "rater": rita.client, "cataloger": cleo.client, "admin": ada.client}

    def admitted(route):
        examples = {
            "sha256": painting.image.sha256,
            "name": "0/0_0.jpg" if route == "images:tile" else "display",
            "kind": "tag" if route == "review:complete" else "tags",
            "part": "words",
        }
        url = reverse(route, kwargs={name: examples.get(name, painting.pk) for name in ROUTES[route]})
        responses = {role: client.get(url) for role, client in clients.items()}
        return {
            role
            for role, response in responses.items()
            if response.status_code != 403 and not response.get("Location", "").startswith("/sign-in/?next=")
        }

    assert {route: admitted(route) for route in ROUTES} == WHO_MAY


def test_a_rater_is_shown_no_way_into_the_collection(rita):
    assert reverse("review:gallery").encode() not in rita.client.get("/").content


def test_pages_carry_a_policy_and_stay_out_of_shared_caches(cleo):
    response = cleo.client.get(reverse("review:gallery"))
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "private" in response["Cache-Control"]


def test_a_part_of_a_page_is_never_the_sign_in_form(db, client):
    assert client.get(reverse("jobs:status"), headers={"HX-Request": "true"})["HX-Refresh"] == "true"
