import pytest
from django.urls import reverse
from django.utils import timezone

from annotations.collection.models import Painting
from annotations.collection.services import replace_image
from annotations.review.models import Hold
from annotations.suggestions.models import Decision, Suggestions
from annotations.suggestions.offers import offer_for
from tests.helpers import edit, form_values, import_rows, picture, run_jobs, tags_of, titles_of


def next_page(user):
    return user.client.get(reverse("review:queue"), follow=True)


def page_of(user, painting):
    return user.client.get(reverse("review:decide", args=[painting.pk]))


def save(user, page, **answers):
    url = reverse("review:decide", args=[page.context["painting"].pk])
    return user.client.post(url, form_values(page) | answers, follow=True)


def press(user, name, *args):
    return user.client.post(reverse(f"review:{name}", args=args), follow=True)


def test_a_decision_enters_the_catalogue_with_its_provenance(cleo, paintings):
    page = next_page(cleo)
    offer = page.context["form"].offer
    accepted, rejected, *unanswered = [*offer.tags, *offer.more_tags]
    answers = {"accepted_tags": accepted, "rejected_tags": rejected, "own_tags": ["my own", ""]}

    after = save(cleo, page, picked_title=offer.titles[1], **answers)

    painting = Painting.objects.get(pk=paintings[0].pk)
    assert painting.titles == [
        {"text": offer.titles[1], "origin": "accepted", "person": "cleo", "model_version": "starter"}
    ]
    assert set(painting.tag_links.values_list("tag__label", "origin", "person", "model_version")) == {
        (accepted, "accepted", "cleo", "starter"),
        ("my own", "person", "cleo", ""),
    }
    assert [*offer_for(painting).tags, *offer_for(painting).more_tags] == unanswered
    assert after.context["painting"] == page.context["upcoming"] == paintings[1]
    assert paintings[1].image.display_url in page.content.decode()


@pytest.mark.parametrize(("picked", "origin", "outcome"), [(True, "edited", "edited"), (False, "person", "own")])
def test_edited_and_own_titles_are_told_apart(cleo, paintings, picked, origin, outcome):
    page = next_page(cleo)
    save(cleo, page, picked_title=page.context["form"].offer.titles[0] if picked else "", title=" My  Words ")
    assert titles_of(paintings[0]) == ["My Words"]
    assert (paintings[0].titles[0]["origin"], Decision.objects.get().outcome) == (origin, outcome)


@pytest.mark.parametrize(("answers", "expected"), [({}, ["Blue", "Sky"]), ({"make_primary": "on"}, ["Sky", "Blue"])])
def test_a_title_is_an_alternative_unless_made_primary(cleo, paintings, answers, expected):
    save(cleo, page_of(cleo, paintings[1]), title="Sky", **answers)
    assert titles_of(paintings[1]) == expected


def test_saving_without_an_answer_accepts_nothing(cleo, paintings):
    save(cleo, next_page(cleo))
    assert (titles_of(paintings[0]), tags_of(paintings[0]), paintings[0].reviewed) == ([], [], True)


def test_what_was_on_the_screen_counts_although_the_suggestions_have_changed(cleo, paintings):
    page = next_page(cleo)
    seen = page.context["form"].offer.titles[0]
    Suggestions.objects.update(titles=[{"text": "Newer", "score": 1}], titles_version="later")
    save(cleo, page, picked_title=seen)
    assert titles_of(paintings[0]) == [seen]
    assert paintings[0].titles[0]["model_version"] == "starter"


def test_undo_withdraws_the_decision_and_fills_the_answers_in(cleo, paintings):
    page = next_page(cleo)
    offer = page.context["form"].offer
    answers = {
        "picked_title": [offer.titles[0]],
        "title": ["Edited"],
        "accepted_tags": offer.tags[:1],
        "rejected_tags": offer.more_tags[-1:],
        "own_tags": ["mine", ""],
    }
    save(cleo, page, **answers)

    again = press(cleo, "undo_step")

    assert (titles_of(paintings[0]), tags_of(paintings[0]), paintings[0].reviewed) == ([], [], False)
    assert not Decision.objects.standing().exists()
    assert again.context["form"].offer == offer
    assert form_values(again).items() >= answers.items()


def test_undo_walks_back_through_ones_own_skips_and_decisions(cleo, carl, paintings):
    save(cleo, next_page(cleo))
    press(cleo, "skip", paintings[1].pk)
    save(carl, page_of(carl, paintings[3]))
    assert [press(cleo, "undo_step").context["painting"] for _ in range(2)] == [paintings[1], paintings[0]]
    assert b"nothing to undo" in press(cleo, "undo_step").content


def test_skipped_paintings_go_to_colleagues_and_can_be_revisited(cleo, carl, paintings):
    for painting in paintings:
        end = press(cleo, "skip", painting.pk)
    assert b"You skipped 4 paintings" in end.content
    assert next_page(carl).context["painting"] == paintings[0]
    assert press(cleo, "revisit_skipped").context["painting"] == paintings[2]


def test_two_catalogers_share_the_queue_without_meeting(cleo, carl, paintings):
    pages = {user: next_page(user) for user in (cleo, carl)}
    seen = []
    for user in (cleo, cleo, cleo, carl):
        seen.append(pages[user].context["painting"])
        pages[user] = save(user, pages[user])
    assert sorted(painting.pk for painting in seen) == [painting.pk for painting in paintings]
    assert b"You have reached the end" in pages[carl].content
    assert b"Undo last" in pages[carl].content
    assert reverse("review:by_tag") in pages[carl].text


def test_an_abandoned_painting_returns_to_the_queue(cleo, carl, paintings):
    next_page(cleo)
    assert b"cleo has this painting open" in page_of(carl, paintings[0]).content
    Hold.objects.update(until=timezone.now())
    assert next_page(carl).context["painting"] == paintings[0]


def test_a_stale_decision_keeps_what_was_typed_and_can_be_saved_again(cleo, carl, paintings):
    stale = page_of(cleo, paintings[0])
    save(carl, page_of(carl, paintings[0]), title="His")

    conflict = save(cleo, stale, title="Hers", own_tags="typed")

    assert conflict.status_code == 409
    assert "carl changed “His”" in conflict.content.decode()
    assert titles_of(paintings[0]) == ["His"]
    save(cleo, conflict)
    assert (titles_of(paintings[0]), tags_of(paintings[0])) == (["His", "Hers"], ["typed"])


def test_a_form_for_one_painting_does_not_decide_another(cleo, paintings):
    url = reverse("review:decide", args=[paintings[1].pk])
    assert cleo.client.post(url, form_values(page_of(cleo, paintings[0]))).status_code == 400


def test_the_models_words_stay_the_models_whatever_their_case_and_wherever_typed(cleo, paintings):
    page = next_page(cleo)
    first, second = page.context["form"].offer.titles[:2]
    save(cleo, page, title=first.lower())
    editor = reverse("review:edit", args=[paintings[0].pk])
    cleo.client.post(
        editor, form_values(cleo.client.get(editor)) | {"title": first.upper(), "alternative_titles": second}
    )
    assert titles_of(paintings[0]) == [first.upper(), second]
    assert [(title["origin"], title["model_version"]) for title in paintings[0].titles] == [("accepted", "starter")] * 2


@pytest.mark.parametrize("answer", ["accepted_tags", "rejected_tags"])
def test_a_tag_that_was_answered_does_not_come_back_under_another_name(cleo, paintings, answer):
    def suggest(*labels):
        Suggestions.objects.update(tags=[{"label": label, "score": 1, "suggested": True} for label in labels])

    suggest("battle")
    save(cleo, next_page(cleo), **{answer: "battle"})
    edit(cleo, paintings[0], tags=[])
    suggest("battle", "Battles", "horse")
    assert offer_for(paintings[0]).tags == ["horse"]


def test_a_new_picture_needs_a_new_review_and_ends_the_old_offer(cleo, carl, paintings, tmp_path):
    stale = page_of(cleo, paintings[0])
    save(carl, page_of(carl, paintings[0]))
    replace_image(by=carl, painting_id=paintings[0].pk, path=picture(tmp_path / "b.png", "navy"), file_name="b.png")

    conflict = save(cleo, stale, title="Typed")

    assert (conflict.context["form"].offer.titles, form_values(conflict)["title"]) == ([], ["Typed"])
    run_jobs()
    assert next_page(cleo).context["painting"] == paintings[0]


def test_an_import_or_an_undo_that_changes_the_picture_also_asks_for_a_new_review(cleo, paintings, tmp_path):
    def review():
        run_jobs()
        save(cleo, page_of(cleo, paintings[0]))
        assert Painting.objects.get(pk=paintings[0].pk).reviewed

    review()
    assert not import_rows(tmp_path, {"colour": "navy"})[0].reviewed
    replace_image(by=cleo, painting_id=paintings[0].pk, path=picture(tmp_path / "b.png", "pink"), file_name="b.png")
    replacement = paintings[0].revisions.latest("pk")
    review()
    press(cleo, "undo_revision", replacement.pk)
    assert not Painting.objects.get(pk=paintings[0].pk).reviewed


def test_a_conflict_says_that_the_painting_was_deleted(cleo, carl, paintings):
    stale = next_page(cleo)
    press(carl, "delete", paintings[0].pk)
    assert b"This painting is deleted" in save(cleo, stale).content
