import pytest

from annotations.collection.models import Change, PaintingTag, Tag
from annotations.collection.undo import undo
from annotations.discovery.models import Candidate
from annotations.suggestions.decisions import decide_tag
from annotations.suggestions.models import TagHint
from tests.helpers import edit, form_values, run_jobs

HTMX = {"HX-Request": "true"}


def search(user, **options):
    assert user.client.post("/discovery/", options).status_code == 302
    run_jobs()
    return user.client.get("/discovery/")


def press(user, key, action, **fields):
    url = f"/discovery/candidates/{Candidate.objects.get(key=key).pk}/"
    return user.client.post(url, {"action": action, **fields}, headers=HTMX).text


def proposed(response):
    return [card.proposal.label for card in response.context["cards"]]


def offered(label):
    return set(TagHint.objects.filter(tag__label=label).values_list("painting", flat=True))


def mentioning(word, paintings):
    return {painting.pk for painting in paintings if word in painting.description}


@pytest.fixture
def paintings(collection, cleo):
    made = collection(24)
    search(cleo)
    return made


def test_approving_offers_the_tag_and_tags_nothing(paintings, cleo):
    page = cleo.client.get("/discovery/")
    assert "There is a <mark>boat</mark> in it." in page.text
    boats = mentioning("boat", paintings)
    assert f"awaits review on {len(boats)} paintings" in press(cleo, "boat", "approve", label=" Sailing  boats ")
    assert [tag.label for tag in Tag.objects.in_use()] == ["Sailing boats"]
    assert offered("Sailing boats") == boats
    assert {hint.evidence for hint in TagHint.objects.all()} == {"There is a boat in it."}
    assert not PaintingTag.objects.exists()

    assert 'value="boat"' in press(cleo, "boat", "reopen")
    assert not Tag.objects.in_use().exists()
    assert not TagHint.objects.exists()


def test_a_known_tag_is_offered_only_where_it_has_no_answer(paintings, cleo):
    has_it, rejected, *others = sorted(mentioning("boat", paintings))
    decide_tag(by=cleo, label="Boats", accepted={has_it}, rejected={rejected})
    assert "Boats" in form_values(cleo.client.get("/discovery/"))["label"]
    press(cleo, "boat", "approve", label="boats")
    assert offered("Boats") == set(others)
    decide_tag(by=cleo, label="Boats", accepted=set(), rejected={others[0]})
    assert f"awaits review on {len(others) - 1} paintings" in cleo.client.get("/discovery/").text
    press(cleo, "boat", "reopen")
    assert [tag.label for tag in Tag.objects.in_use()] == ["Boats"]


def test_two_candidates_may_become_one_tag(paintings, cleo):
    for key in ("boat", "horse"):
        press(cleo, key, "approve", label="transport")
    press(cleo, "boat", "reopen")
    assert offered("transport") == mentioning("horse", paintings)
    assert Tag.objects.in_use().get().label == "transport"


def test_decisions_outlast_a_search_which_offers_approved_tags_on_new_descriptions(paintings, cleo):
    press(cleo, "boat", "approve", label="boat")
    press(cleo, "gift", "dismiss")
    assert {"boat", "gift"} <= set(proposed(cleo.client.get("/discovery/")))  # they keep their places until then
    later = next(painting for painting in paintings if "boat" not in painting.description)
    edit(cleo, later, description="<p>Two <b>boats</b> &amp; a gull</p>")
    corrected = TagHint.objects.first().painting
    edit(cleo, corrected, description="A raft.")

    assert {"boat", "gift", "horse"} & set(proposed(search(cleo))) == {"horse"}
    assert proposed(cleo.client.get("/discovery/?decided=1")) == ["gift", "boat"]
    assert TagHint.objects.get(painting=later).evidence == "Two boats & a gull"
    assert corrected.pk not in offered("boat")


def test_an_undo_in_the_history_opens_the_candidate_again(paintings, cleo):
    press(cleo, "boat", "approve", label="boat")
    undo(by=cleo, revisions=Change.objects.latest("pk").revisions.all())
    assert "boat" in form_values(cleo.client.get("/discovery/"))["label"]
    assert "is in the vocabulary" in press(cleo, "boat", "approve", label="boat")


def test_refusals_name_their_cause_and_keep_the_label(paintings, cleo, carl):
    assert "needs a label" in press(cleo, "boat", "approve", label="  ")
    row = press(cleo, "boat", "approve", label="<b>" * 200)
    assert "longer than 500" in row
    assert "&lt;b&gt;" * 200 in row
    press(carl, "boat", "dismiss")
    assert "carl has decided this already" in press(cleo, "boat", "approve", label="boat")
    assert not Tag.objects.exists()

    gone = cleo.client.post("/discovery/candidates/999999/", {"action": "dismiss"}, follow=True)
    assert "A later search has withdrawn" in gone.text


def test_the_test_split_is_never_mined_but_gets_the_offers(collection, cleo):
    held_out = {"split": "test", "description": "A zebra. A boat."}
    made = collection(30, lambda number, shown: held_out if number < 6 else {})
    assert "zebra" not in proposed(search(cleo))
    press(cleo, "boat", "approve", label="boat")
    assert offered("boat") >= {painting.pk for painting in made[:6]}


def test_too_few_descriptions(collection, cleo):
    assert "No painting has a description yet" in cleo.client.get("/discovery/").text
    assert "No painting has a description yet" in cleo.client.post("/discovery/").text
    collection(3)
    assert "needs 10 paintings with a description and a picture, and there are 3." in search(cleo).text
