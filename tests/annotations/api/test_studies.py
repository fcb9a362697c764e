import pytest

from annotations.studies.models import Rater, Rating, Study
from annotations.studies.results.findings import Choice
from annotations.studies.results.observations import Observations
from annotations.studies.results.sections import SECTIONS
from tests.annotations.api.calling import Caller, arguments_in, content, file, operations, rolled_back
from tests.helpers import edit
from tests.simulated_studies import add_simulated_ratings


def joined(token, **body):
    hand = Caller()("POST", f"rate/{token}/rater/", {"consent": True, **body})
    return Caller(**{"Rater-Key": hand["key"]}), hand


def test_rating_from_consent_to_withdrawal(admin, stranger, study, link):
    path = f"rate/{link.token}/"
    terms = stranger.get(path)
    rater = Caller(**{"Rater-Key": terms["fresh_key"]})
    rater.fails(400, "POST", f"{path}rater/", {"consent": False})
    hand = rater("POST", f"{path}rater/", {"consent": True, "worker_id": "W1"})
    assert rater("POST", f"{path}rater/", {"consent": True, "worker_id": "W1"}) == hand
    assert (len(hand["questions"]), terms["titles"], hand["completion_code"]) == (9, 9, None)
    stranger.fails(404, "PUT", f"{path}answers/0/", {"score": 1})

    rater("PUT", f"{path}answers/0/", {"score": 2})
    rater("PUT", f"{path}answers/0/", {"score": 5, "comment": "Apt"})
    rater("PUT", f"{path}answers/0/", {"score": 1, "revision": 7})  # a late retry
    for score in (0, 6, "3"):
        rater.fails(400, "PUT", f"{path}answers/0/", {"score": score})
    rest = [{"place": place, "score": None} for place in range(1, 10)]
    assert rater.fails(404, "POST", f"{path}answers/", {"answers": rest})["item"] == 8
    (rating,) = admin.get(f"studies/{study.pk}/ratings/")["results"]
    assert (rating["title"], rating["score"], rating["comment"]) == (hand["questions"][0]["title"], 5, "Apt")

    rater("POST", f"{path}answers/", {"answers": rest[:-1]})
    admin("POST", f"studies/{study.pk}/close/")
    rater.fails(422, "PUT", f"{path}answers/0/", {"score": 1})
    (seen,) = admin.get(f"studies/{study.pk}/raters/")["results"]
    assert rater.get(f"{path}rater/") == hand | {"questions": [], "completion_code": seen["completion_code"]}
    assert (seen["name"], seen["answered"], seen["is_finished"]) == ("W1", 9, True)
    rater("DELETE", f"{path}rater/")
    assert Rater.objects.count() == Rating.objects.count() == 0


@pytest.mark.parametrize("has_account", [False, True])
def test_nothing_that_a_rater_can_reach_gives_a_title_away(objects, study, rita, has_account):
    Rating.objects.update(comment="Someone else's")
    caller = Caller.of(rita) if has_account else Caller()
    token = caller("POST", f"open-studies/{study.pk}/link/")["link"] if has_account else objects["link"]
    hand = joined(token)[1]
    assert all(
        question.keys() == {"place", "title", "answer"} and not question["answer"] for question in hand["questions"]
    )
    caller = Caller(**caller.headers, **{"Rater-Key": hand["key"]})
    seen = ""
    for method, path, _about in operations():
        with rolled_back():
            response = caller.send(method, path.format(**arguments_in(path, objects | {"link": token})))
        seen += f"{response.headers} {response.getvalue()}"
    assert hand["questions"][0]["title"] in seen
    assert "image/jpeg" in seen
    for secret in ("Secret", "starter", "decoy", '"real"', "Someone else", "Morisot", objects["Rater-Key"]):
        assert secret not in seen
    assert not any(sampled.image.sha256 in seen for sampled in study.paintings.all())


def test_a_restricted_picture_stays_with_staff(admin, cleo, paintings, study, link):
    invitations = {"invitees": ["Guest"], "panel": "expert", "shows_restricted": True}
    (trusted,) = admin("POST", f"studies/{study.pk}/invitations/", invitations)["results"]
    raters = {token: joined(token)[0] for token in (link.token, trusted["token"])}
    edit(cleo, paintings[0], restricted=True)
    for (token, rater), shown in zip(raters.items(), (6, 9), strict=True):
        statuses = [rater.send("GET", f"rate/{token}/pictures/{place}/").status_code for place in range(9)]
        assert statuses.count(200) == len(rater.get(f"rate/{token}/rater/")["questions"]) == shown


def test_a_link_is_capped_and_revoked(admin, stranger, study):
    link = admin("POST", f"studies/{study.pk}/links/", {"panel": "non-expert"})
    path, rating = f"studies/{study.pk}/links/{link['id']}/", f"rate/{link['token']}/"
    admin.fails(400, "PATCH", path, {"cap": 0})
    admin("PATCH", path, {"cap": 1})
    rater, _hand = joined(link["token"])
    assert "all the raters" in stranger.fails(422, "POST", f"{rating}rater/", {"consent": True})["message"]
    assert admin("PATCH", path, {"revoked": True}) == link | {"cap": 1, "revoked": True, "rater_count": 1}
    for part in ("", "rater/", "pictures/0/"):
        rater.fails(422, "GET", rating + part)


def test_a_design_has_the_pages_defaults_and_rules(admin, paintings, study):
    assert "versions" in admin.fails(400, "POST", "studies/", {"name": "A", "versions": ["titles-9"]})["fields"]
    made = admin("POST", "studies/", {"name": "A", "sampling": "picked"})
    assert (made["versions"], made["hand_size"], made["accounts_panel"]) == (["starter"], 120, "expert")
    path = f"studies/{made['id']}/"
    assert admin("PATCH", path, {"with_decoys": True}) == made | {"with_decoys": True}
    admin.fails(404, "PATCH", f"{path}picks/", {"add": [paintings[2].pk, 10**9]})
    admin("PATCH", f"{path}picks/", {"add": [paintings[0].pk, paintings[1].pk]})
    admin("PATCH", f"{path}picks/", {"remove": [paintings[0].pk]})
    assert [painting["id"] for painting in admin.get(f"{path}picks/")["results"]] == [paintings[1].pk]
    admin.fails(422, "POST", f"{path}open/")
    admin("DELETE", path)
    assert list(Study.objects.all()) == [study]

    assert "frozen" in admin.fails(422, "PATCH", f"studies/{study.pk}/", {"name": "B", "seed": 2})["message"]
    assert admin("PATCH", f"studies/{study.pk}/", {"name": "C"})["name"] == "C"


def test_statistics_are_the_pages_and_survive_a_file(admin, study):
    path = f"studies/{study.pk}/"
    first, *_ = add_simulated_ratings(study, experts=3, others=3)
    admin.fails(422, "PATCH", f"{path}raters/{first.pk}/", {"excluded": True})
    admin("PATCH", f"{path}raters/{first.pk}/", {"excluded": True, "reason": "Too fast"})
    assert admin.get(f"{path}ratings/", excluded=True)["count"] == 9
    statistics = admin.get(f"{path}statistics/", section="sources", panel="expert")
    expected = SECTIONS["sources"].findings(Observations.of(study), Choice("starter", panel="expert"))
    assert [found["sentences"] for found in statistics["findings"]] == [list(found.sentences) for found in expected]
    assert (statistics["ratings"], statistics["items"], statistics["experts"]) == (45, 9, 2)
    for query in ("version=titles-9", "section=panels&metric=cider"):
        admin.fails(400, "GET", f"{path}statistics/?{query}")

    sheet = admin.send("GET", f"{path}ratings/file/").getvalue()
    copy = content(admin.upload("POST", "studies/import/", file=file("copy.csv", sheet)))["study"]
    assert admin.get(f"studies/{copy}/statistics/", section="sources", panel="expert") == statistics
    assert content(admin.upload("POST", f"studies/{copy}/ratings/", file=file("again.csv", sheet)))["added"] == 0
