"""Every write, once each, on the commonest tag, the most prolific artist and the largest study."""

import re

from annotations.api.v1.paintings import MAX_EDITS
from annotations.studies.models import new_secret
from tests.benchmarks.speed.tour.timing import BULK
from tests.helpers import PASSWORD, form_values

SHEET = ("more.csv", b"id,title\nm1,More\n")
TERMS = 2_000


def write_everything(tour, pictures):
    """`pictures` has a `scan` and four `small` ones, each a name and its bytes."""
    for steps in (_catalogue, _duplicates, _review, _vocabulary, _models, _discovery, _transfers, _raters, _studies):
        steps(tour)
    _pictures(tour, pictures)
    _accounts(tour)


def _form(tour, address, **typed):
    return form_values(tour.send("GET", address)) | typed


def _results(tour, address):
    return tour.send("GET", f"/api/v1/{address}").json()["results"]


def _undo(tour, note, address="/history/{change}/undo/", **options):
    tour.things["change"] = _results(tour, "changes/?page_size=1")[0]["id"]
    tour.things["revision"] = _results(tour, "revisions/?page_size=1")[0]["id"]
    tour.write(address, f"of {note}", **options)


def _key_in(response):
    return re.search(r"/(\d+)/", response.headers["Location"])[1]


def _catalogue(tour):
    page, api = "/paintings/{painting}/", "/api/v1/paintings/{painting}/"
    tour.write(f"{page}edit/", data=_form(tour, f"{page}edit/", title="Dusk", artist="A new hand"))
    _undo(tour, "an edit", "/history/revisions/{revision}/undo/")
    tour.write(api, method="PATCH", json={"version": tour.send("GET", api).json()["version"], "title": "Dawn"})
    _undo(tour, "an edit", "/api/v1/revisions/{revision}/undo/")
    tour.write(f"{page}delete/")
    tour.write(f"{page}restore/")
    tour.write(api, method="DELETE")
    tour.write(f"{api}restore/")

    many = f"{MAX_EDITS} paintings"
    listed = _results(tour, f"paintings/?page_size={MAX_EDITS}")
    edits = [{"id": each["id"], "version": each["version"], "date": "1665"} for each in listed]
    tour.write("/api/v1/paintings/", many, method="PATCH", json={"paintings": edits}, limit=BULK)
    records = [{"museum_id": f"new-{each['id']}", "title": each["title"], "tags": each["tags"]} for each in listed]
    tour.write("/api/v1/paintings/import/", many, json={"records": records}, limit=BULK)
    _undo(tour, f"importing {many}", "/api/v1/changes/{change}/undo/", limit=BULK)

    merge = {"artists": [tour.things["artist"]], "name": "Another name"}
    tour.write("/artists/", "renaming the most prolific", data=merge)
    _undo(tour, "renaming that artist")
    tour.write("/api/v1/artists/merge/", "the same", json=merge | {"name": "A third name"})


def _duplicates(tour):
    ids = _results(tour, "duplicates/")[0]["ids"]
    group = {"among": " ".join(map(str, ids))}
    tour.write("/paintings/duplicates/different/{distinction}/undo/")
    tour.write("/paintings/duplicates/tell-apart/", data=group)
    tour.things["distinction"] = tour.write("/api/v1/distinctions/", json={"among": ids}).json()["id"]
    tour.write("/api/v1/distinctions/{distinction}/", method="DELETE")
    tour.write("/paintings/duplicates/delete/", data=group | {"painting": ids[-1]})


def _review(tour):
    def deal():
        tour.things["next"] = _key_in(tour.send("GET", "/review/"))
        return _form(tour, "/review/{next}/")

    tour.write("/review/{next}/manner/", data=deal() | {"manner": "A third name"}, stays=True)
    tour.write("/review/{next}/", data=deal() | {"title": "Dusk", "own_tags": [tour.things["label"]]})
    tour.write("/review/undo/")
    tour.write("/review/{next}/skip/")
    tour.write("/review/skipped/")
    tour.write("/review/order/", data={"order": "certain"})
    task = tour.write("/api/v1/review/next/", json={"order": "informative"}).json()["next"]
    tour.things["next"], offer = task["painting"]["id"], task["suggestions"]
    verdict = {"shown": offer["shown"], "accepted_tags": offer["tags"], "with_next": True}
    tour.write("/api/v1/paintings/{next}/decision/", json=verdict)
    tour.write("/api/v1/paintings/{next}/skip/")
    tour.write("/api/v1/review/skips/", method="DELETE")

    keys = [each["id"] for each in _results(tour, f"paintings/?show=to_review&page_size={MAX_EDITS}")]
    offers = {pk: tour.send("GET", f"/api/v1/paintings/{pk}/suggestions/").json() for pk in keys[:50]}
    verdicts = [{"painting": pk, "shown": each["shown"], "accepted_tags": each["tags"]} for pk, each in offers.items()]
    tour.write("/api/v1/decisions/", "50 paintings", json={"decisions": verdicts}, limit=BULK)
    grid = _form(tour, "/tags/review/?tag={label}", tag=tour.things["label"])
    tour.write("/tags/review/decide/", data=grid | {"ticked": grid["offered"][::2], "reject_others": "on"})
    _undo(tour, "a review by tag")
    verdict = {"tag": "skyline", "accepted": keys[::2], "rejected": keys[1::2]}
    tour.write("/api/v1/decisions/by-tag/", f"{MAX_EDITS} paintings", json=verdict, limit=BULK)


def _vocabulary(tour):
    tour.write("/tags/{tag}/", "renaming the commonest", data=_form(tour, "/tags/{tag}/", label="likeness"))
    _undo(tour, "renaming that tag")
    edit = {"version": tour.send("GET", "/api/v1/tags/{tag}/").json()["version"], "uri": "https://example.org/1"}
    tour.write("/api/v1/tags/{tag}/", "its URI", method="PATCH", json=edit)
    first, second = tour.things["tag"], tour.things["second_tag"]
    tour.write("/tags/merge/", "the two commonest", data={"tags": [first, second], "survivor": first})
    _undo(tour, "merging those tags")
    tour.write("/api/v1/tags/{tag}/merge/", "the same", json={"tags": [second]})
    tour.send("POST", f"/api/v1/changes/{_results(tour, 'changes/')[0]['id']}/undo/")

    tour.write("/tags/add/", data={"label": "a new tag"})
    tour.things["new_tag"] = _results(tour, "tags/?order=newest")[0]["id"]
    tour.write("/tags/{new_tag}/remove/")
    tour.things["new_tag"] = tour.write("/api/v1/tags/", json={"label": "another new tag"}).json()["id"]
    tour.write("/api/v1/tags/{new_tag}/", method="DELETE")
    concept = '<http://example.org/{0}{1}> a s:Concept; s:prefLabel "{0} {1}"@en; s:altLabel "{0}-{1}a"@en .\n'
    for word, address in (("term", "/tags/load/"), ("word", "/api/v1/tags/load/")):
        lines = [
            "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n",
            *(concept.format(word, n) for n in range(TERMS)),
        ]
        file = ("terms.ttl", "".join(lines).encode())
        tour.write(address, f"{TERMS:,} terms of SKOS", files={"file": file}, stays=True, limit=BULK)


def _models(tour):
    tour.write("/models/{training}/cancel/")
    tour.write("/models/tags/retrain/", data=_form(tour, "/models/tags/retrain/", engine="default"))
    tour.things["training"] = tour.write("/api/v1/models/", json={"kind": "titles"}).json()["id"]
    tour.write("/api/v1/models/{training}/", method="DELETE")
    tour.write("/models/tags/automatic/", data={"after_decisions": 10**6})
    tour.write("/models/styles/", data=_form(tour, "/models/styles/"))
    for root, version in (("", "titles_version"), ("/api/v1", "tags_version")):
        for action in ("evaluate", "promote"):
            tour.write(f"{root}/models/{{{version}}}/{action}/")
        tour.things["long_job"] = _results(tour, "jobs/?kind=evaluate")[0]["id"]
        tour.write(f"{root}/jobs/{{long_job}}/cancel/")
        tour.write(f"{root}/jobs/{{batch}}/retry/")


def _discovery(tour):
    by_htmx = {"headers": {"HX-Request": "true"}, "stays": True}
    for address, accept in (
        ("/discovery/candidates/{candidate}/", {"action": "approve", "label": "a find"}),
        ("/discovery/merges/{proposal}/", {"action": "merge", "survivor": tour.things["survivor"]}),
    ):
        for data in (accept, {"action": "reopen"}, {"action": "dismiss"}):
            tour.write(address, data["action"], data=data, **by_htmx)
    tour.write("/discovery/words/", data=_form(tour, "/discovery/words/"))
    tour.write("/discovery/words/cancel/")


def _transfers(tour):
    tour.write("/exports/", data={"format": "csv"})
    tour.write("/exports/{export}/discard/")
    tour.things["export"] = tour.write("/api/v1/exports/", json={"format": "csv"}).json()["id"]
    tour.write("/api/v1/exports/{export}/", method="DELETE")
    tour.write("/imports/", files={"sheet": SHEET})
    tour.write("/api/v1/imports/", files={"sheet": SHEET})
    tour.write("/imports/{previewed_0}/columns/", data={"column-0": "museum_id"})
    tour.write("/api/v1/imports/{previewed_1}/columns/", method="PUT", json={"mapping": {"id": "museum_id"}})
    tour.write("/imports/{previewed_2}/confirm/", "of the whole collection")
    tour.write("/api/v1/imports/{previewed_3}/confirm/")
    tour.write("/imports/{import}/discard/", "of the whole collection")
    tour.write("/api/v1/imports/{previewed_0}/", method="DELETE")


def _raters(tour):
    study, api = "/studies/{study}/", "/api/v1/studies/{study}/"
    tour.write(f"{study}links/new/expert/")
    tour.write(f"{study}links/", data={"invitees": "\n".join(map(str, range(100))), "panel": "expert"})
    tour.write(f"{api}invitations/", json={"invitees": list(map(str, range(100))), "panel": "expert"})
    tour.write(f"{study}links/{{link_id}}/", data={"cap": 5})
    tour.write(f"{study}links/{{link_id}}/revoke/")
    tour.write(f"{study}links/{{link_id}}/restore/")
    tour.write(f"{api}links/{{link_id}}/", method="PATCH", json={"cap": 6})
    tour.write(f"{study}take-part/")
    tour.write("/api/v1/open-studies/{study}/link/")

    tour.write("/rate/{link}/{seat}/0/", data={"score": 4, "revision": 1}, stays=True)
    tour.write("/api/v1/rate/{link}/answers/0/", method="PUT", json={"score": 3})
    answers = [{"place": place, "score": 3} for place in range(100)]
    tour.write("/api/v1/rate/{link}/answers/", "100 answers", json={"answers": answers}, limit=BULK)
    tour.write(f"{study}raters/{{rater}}/", "counting them again", data={"reason": ""})
    tour.write(f"{api}raters/{{rater}}/", method="PATCH", json={"excluded": True, "reason": "Too quick"})

    tour.things["open_link"] = tour.write(f"{api}links/", json={"panel": "expert"}).json()["token"]
    tour.read("/rate/{open_link}/")
    tour.write("/rate/{open_link}/", "joining", data={"key": new_secret()})
    tour.write("/rate/{open_link}/withdraw/", stays=True)
    tour.write("/rate/{open_link}/hand-over/")
    key = tour.write("/api/v1/rate/{open_link}/rater/", json={"consent": True}).json()["key"]
    tour.write("/api/v1/rate/{open_link}/rater/", method="DELETE", headers={"Rater-Key": key})
    tour.write(f"{study}raters/{{rater}}/erase/")
    tour.things["rater"] = _results(tour, "studies/{study}/raters/")[0]["id"]
    tour.write(f"{api}raters/{{rater}}/", method="DELETE")


def _studies(tour):
    for root in ("", "/api/v1"):
        tour.write(f"{root}/studies/{{study}}/close/")
        tour.write(f"{root}/studies/{{study}}/open/", "again")
        tour.write(f"{root}/studies/{{draft}}/prepare/")
    tour.write("/studies/{draft}/pick/{painting}/", data={"picked": "on"}, stays=True)
    picks = {"add": [each["id"] for each in _results(tour, f"paintings/?order=title&page_size={MAX_EDITS}")]}
    tour.write("/api/v1/studies/{draft}/picks/", f"{MAX_EDITS} paintings", method="PATCH", json=picks, limit=BULK)
    tour.write("/studies/{draft}/design/", data=_form(tour, "/studies/{draft}/design/", seed=2))
    tour.write("/api/v1/studies/{draft}/", method="PATCH", json={"seed": 3})
    tour.write("/studies/{draft}/delete/")
    tour.write("/studies/new/", data=_form(tour, "/studies/new/", name="New"))
    tour.things["draft"] = tour.write("/api/v1/studies/", json={"name": "Newer"}).json()["id"]
    tour.write("/api/v1/studies/{draft}/", method="DELETE")

    lines = tour.send("GET", "/studies/{study}/ratings.csv").content.splitlines(keepends=True)
    sheet = {"files": {"file": ("ratings.csv", b"".join(lines[:1_601]))}, "limit": BULK}
    for address in ("/studies/import/", "/studies/{study}/import/"):
        tour.write(address, "1,600 ratings", **sheet)
    for address in ("/api/v1/studies/import/", "/api/v1/studies/{study}/ratings/"):
        tour.write(address, "1,600 ratings", **sheet)


def _pictures(tour, pictures):
    first, second, third, fourth = pictures["small"]
    tour.write("/add/", "a picture of 900 pixels", files={"pictures": first}, stays=True)
    tour.write("/api/v1/images/", files={"picture": second})
    tour.write("/paintings/{painting}/picture/", files={"picture": third})
    tour.write("/api/v1/paintings/{painting}/image/", method="PUT", files={"picture": fourth})
    tour.write("/add/", "a scan of 50 megapixels", files={"pictures": pictures["scan"]}, stays=True, limit=BULK)
    tour.things["scan"] = _results(tour, "paintings/")[0]["image"]["sha256"]
    tour.read("/images/{scan}/zoom/", "for the first time", repeats=0)


def _accounts(tour):
    tour.write("/people/", data={"invitee": "Cleo", "role": "cataloger"})
    tour.write("/people/invitations/{last_invitation}/withdraw/")
    tour.write("/people/{person}/reset/")
    tour.write("/people/{person}/access/", data={"role": "rater", "is_active": "on"})
    tour.write("/tokens/", data={"name": "Nightly"}, stays=True)
    tour.write("/tokens/{last_token}/revoke/")
    tour.write("/sign-out/", stays=True)
    tour.write("/sign-in/", data={"username": "ada", "password": PASSWORD})
