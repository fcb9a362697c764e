import pytest

from annotations.collection.models import Tag
from annotations.discovery.models import MergeProposal
from tests.helpers import import_rows, run_jobs, tags_of


def search(user):
    user.client.post("/discovery/merges/")
    run_jobs()
    return pairs(user)


def pairs(user):
    cards = user.client.get("/discovery/merges/").context["cards"]
    return {frozenset(side.tag.label for side in card.sides) for card in cards if card.proposal.is_spelling}


def press(user, labels, action, keep=None):
    proposal = MergeProposal.objects.get(first__label__in=labels, second__label__in=labels)
    fields = {"action": action, "survivor": Tag.objects.get(label=keep).pk if keep else ""}
    return user.client.post(f"/discovery/merges/{proposal.pk}/", fields, headers={"HX-Request": "true"}).text


CAFES, BOATS = frozenset(["cafe", "café"]), frozenset(["boat", "boats"])


@pytest.fixture
def paintings(collection, cleo):
    made = collection(6, lambda number, shown: {"tags": ["boat", "boats", "boats", "cafe", "café", "cafés"][number]})
    assert search(cleo) >= {CAFES, BOATS}
    return made


def test_a_merge_keeps_the_chosen_label_and_is_undone(paintings, cleo):
    assert "Choose the label to keep" in press(cleo, BOATS, "merge")
    assert "Choose the label to keep" in press(cleo, BOATS, "merge", keep="cafe")
    assert "boats → boat" in press(cleo, BOATS, "merge", keep="boat")
    assert [tags_of(painting) for painting in paintings[:3]] == [["boat"]] * 3
    assert Tag.objects.get(label="boat").synonyms == ["boats"]

    assert BOATS not in search(cleo)
    assert "2 paintings" in press(cleo, BOATS, "reopen")
    assert [tags_of(painting) for painting in paintings[:3]] == [["boat"], ["boats"], ["boats"]]
    assert BOATS in pairs(cleo)


def test_a_pair_kept_apart_is_not_proposed_again(paintings, cleo):
    assert "stay apart" in press(cleo, BOATS, "dismiss")
    assert BOATS not in search(cleo)
    assert CAFES in pairs(cleo)


def test_a_merge_takes_away_the_other_proposals_for_its_tag(paintings, cleo):
    press(cleo, CAFES, "merge", keep="café")
    assert {"cafe", "cafés"} not in pairs(cleo)
    assert "“cafe” has been merged into “café”" in press(cleo, ["cafe", "cafés"], "merge", keep="cafés")


def test_a_vocabulary_without_pictures(with_encoder, cleo, tmp_path):
    assert "fewer than two tags" in cleo.client.get("/discovery/merges/").text
    import_rows(tmp_path, {"tags": "boat"}, {"tags": "boats"})
    assert search(cleo) == {BOATS}
