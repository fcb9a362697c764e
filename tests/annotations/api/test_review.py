from annotations.jobs.models import Batch
from annotations.suggestions.models import Decision, Suggestions
from tests.annotations.api.calling import Caller
from tests.helpers import command, edit, run_jobs, tags_of
from tests.small_museum import small_museum


def test_a_decision_is_recorded_against_what_the_client_saw(cataloger, suggested):
    task = cataloger("POST", "review/next/")["next"]
    offer, path = task["suggestions"], f"paintings/{task['painting']['id']}/"
    accepted, rejected, *_ = offer["tags"] + offer["more_tags"]
    Suggestions.objects.update(titles=[{"text": "Newer", "score": 1}], titles_version="titles-9", tags_version="tags-9")
    verdict = {"shown": offer["shown"], "accepted_tags": [accepted], "rejected_tags": [rejected], "with_next": True}
    assert (
        "picked_title"
        in cataloger.fails(400, "POST", f"{path}decision/", verdict | {"picked_title": "Newer"})["fields"]
    )

    answer = cataloger("POST", f"{path}decision/", verdict | {"picked_title": offer["titles"][1], "make_primary": True})
    painting = cataloger.get(path)
    source = {"origin": "accepted", "person": "cleo", "model_version": "starter"}
    assert painting["title"] == offer["titles"][1]
    assert painting["titles_provenance"][painting["title"]] == painting["tags_provenance"][accepted] == source
    assert (answer["next"]["painting"]["id"], answer["next"]["suggestions"]["titles"]) == (suggested[1].pk, ["Newer"])
    on_tags = cataloger.get("decisions/", kind="tags")["results"]
    assert {d["tag"]: d["outcome"] for d in on_tags} == {accepted: "accepted", rejected: "rejected"}

    assert cataloger.fails(409, "POST", f"{path}decision/", verdict)["revisions"][0]["change"] == answer["change"]
    assert "shown" in cataloger.fails(400, "POST", f"paintings/{suggested[1].pk}/decision/", verdict)["fields"]
    cataloger("POST", f"changes/{answer['change']}/undo/")
    assert cataloger.get("decisions/")["count"] == 0


def test_a_suggested_title_typed_into_an_edit_stays_the_models(cataloger, suggested):
    path = f"paintings/{suggested[0].pk}/"
    title = cataloger.get(f"{path}suggestions/")["titles"][0]
    assert cataloger("PATCH", path, {"version": 1, "title": title})["titles_provenance"][title]["origin"] == "accepted"


def test_catalogers_are_dealt_different_paintings(cataloger, carl, suggested):
    def dealt(caller, path="review/next/"):
        task = caller("POST", path)["next"]
        return task and task["painting"]["id"]

    first, second, third = (painting.pk for painting in suggested)
    assert [dealt(cataloger), dealt(Caller.of(carl)), dealt(cataloger)] == [first, second, first]
    assert [dealt(cataloger, f"paintings/{pk}/skip/") for pk in (first, third)] == [third, None]
    cataloger("DELETE", "review/skips/")
    assert dealt(cataloger) == first


def test_bulk_decisions_are_all_or_nothing(cataloger, carl, suggested):
    verdicts = [
        {"painting": p.pk, "shown": cataloger.get(f"paintings/{p.pk}/suggestions/")["shown"], "own_tags": ["owl"]}
        for p in suggested
    ]
    edit(carl, suggested[2], date="1869")
    assert cataloger.fails(409, "POST", "decisions/", {"decisions": verdicts})["item"] == 2
    assert not Decision.objects.exists()
    assert len(cataloger("POST", "decisions/", {"decisions": verdicts[:2]})["results"]) == 2
    assert cataloger.get("paintings/", tag="owl", show="reviewed")["count"] == 2
    assert [each["painting"] for each in cataloger.get("suggestions/", reviewed=False)["results"]] == [suggested[2].pk]


def test_review_by_tag_and_by_likeness(cataloger, suggested):
    first, second, third = (painting.pk for painting in suggested)
    assert cataloger.get("suggestions/by-tag/", tag="a quiet evening") == {"is_ready": False, "results": []}
    run_jobs()
    verdict = {"tag": "a quiet evening", "accepted": [first], "rejected": [second]}
    for wrong in ([first], [10**9]):
        cataloger.fails(400, "POST", "decisions/by-tag/", verdict | {"rejected": wrong})
    cataloger("POST", "decisions/by-tag/", verdict)
    assert "a quiet evening" in tags_of(suggested[0])
    assert [each["id"] for each in cataloger.get("suggestions/by-tag/", tag="a quiet evening")["results"]] == [third]
    assert {each["id"] for each in cataloger.get(f"paintings/{first}/similar/")["results"]} == {second, third}


def test_training_and_promoting(admin, with_encoder, tmp_path):
    assert admin.fails(422, "POST", "models/", {"kind": "tags"})["message"]
    command("import_collection", small_museum(tmp_path, train=30, test=6))
    admin.fails(422, "POST", f"jobs/{Batch.objects.earliest('pk').pk}/cancel/")
    run_jobs()
    assert "default" in admin.fails(400, "POST", "models/", {"kind": "tags", "engine": "x"})["fields"]["engine"][0]
    assert "“x”" in admin.fails(422, "POST", "models/", {"kind": "tags", "settings": {"x": 1}})["message"]
    abandoned = admin("POST", "models/", {"kind": "tags"})
    admin("DELETE", f"models/{abandoned['id']}/")
    assert admin.get(f"jobs/{abandoned['job']}/")["status"] == "cancelled"

    path = f"models/{admin('POST', 'models/', {'kind': 'tags', 'settings': {'seed': 7}})['id']}/"
    admin.fails(422, "POST", f"{path}promote/")
    run_jobs()
    trained = admin.get(path)
    assert (trained["is_live"], trained["engine_settings"]["seed"], trained["evaluation"]["paintings"]) == (False, 7, 6)
    admin("POST", f"{path}promote/")
    listed = admin.get("models/", kind="tags")["results"]
    assert [(v["name"], v["is_live"], v["score"]) for v in listed] == [
        ("tags-1", True, trained["score"]),
        ("starter", False, None),
    ]
