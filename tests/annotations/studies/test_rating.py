import io
import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags
from PIL import Image

from annotations.collection.services import replace_image, set_deleted
from annotations.core.errors import Refusal
from annotations.studies import design, links, oversight
from annotations.studies.models import DECOY, REAL, Link, Panel, Rater, Rating
from annotations.studies.rating import Answer, record_answer
from annotations.studies.results.observations import Observations
from tests.helpers import edit, import_rows, picture
from tests.simulated_studies import simulated_study


def stored():
    return list(Rating.objects.order_by("pk").values_list("score", "comment"))


def test_a_stranger_consents_rates_and_gets_a_code(link, stranger):
    rater = stranger(link)
    assert "I agree" in rater.open().text
    assert not Rater.objects.exists()
    rater.begin().answer(0, 4, comment=" =odd\x00 <b> ", seconds=2.5)
    rater.answer(1, 0)
    assert stored() == [(4, "=odd <b>"), (None, "")]
    assert Rating.objects.earliest("pk").item.title == rater.questions[0]["title"]
    code = Rater.objects.get().completion_code
    assert code not in rater.open().text
    assert [bool(question["answer"]) for question in rater.questions[:3]] == [True, True, False]
    assert code in rater.answer_all(3).open().text
    assert set(rater.client.cookies) == {"artionym_rater", "artionym_csrf"}


def test_a_second_tap_on_consent_makes_no_second_rater(link, stranger):
    rater = stranger(link)
    rater.open()
    rater.post(rater.link)
    del rater.client.cookies["artionym_rater"]  # the first answer has not arrived yet
    rater.post(rater.link)
    assert Rater.objects.count() == 1
    assert "Cannot judge" in rater.open().text


def test_a_retry_stores_one_rating_and_a_late_one_undoes_no_change(link, stranger):
    rater = stranger(link).begin()
    for score, revision in ((2, 1), (2, 1), (5, 2), (2, 1)):
        assert rater.answer(0, score, revision, seconds=revision).json() == {"stored": True}
    assert list(Rating.objects.values_list("score", "seconds")) == [(5, 1)]


def test_a_bad_answer_is_refused_with_its_reason(link, stranger):
    rater = stranger(link).begin()
    for bad in ({"score": 6}, {"score": ""}, {"seconds": "nan"}, {"comment": "a" * 2001}):
        response = rater.answer(0, **{"score": 3} | bad)
        assert response.status_code == 400
        assert next(iter(bad)) in response.json()["error"]
    assert stored() == []


def test_the_service_itself_refuses_a_place_outside_the_hand_and_a_closed_study(study, link, stranger):
    stranger(link).begin()
    rater = Rater.objects.select_related("link__study").get()
    design.close_study(study=study)
    for place, reason in ((-1, "no such title"), (12, "no such title"), (0, "has closed")):
        with pytest.raises(Refusal, match=reason):
            record_answer(rater=rater, place=place, answer=Answer(3, "", 1), seconds=None)
    assert stored() == []


def test_an_answer_needs_the_raters_cookie_and_the_csrf_token(link, stranger):
    rater, other = stranger(link).begin(), stranger(link).begin()
    url = rater.questions[0]["send"]
    assert rater.client.post(url, {"score": 3, "revision": 1}).status_code == 403
    assert other.post(url, score=3, revision=1).status_code == 410
    assert other.client.get(rater.questions[0]["picture"]).status_code == 410
    assert rater.post(url.replace("/0/", "/12/"), score=3, revision=1).status_code == 410
    assert stored() == []


def test_nothing_but_its_words_tells_one_title_from_another(link, stranger, paintings):
    stranger(link).begin().answer_all(5, comment="Another rater's remark")
    rater = stranger(link).begin()
    page = rater.open()
    for secret in ("Secret", "starter", DECOY, f'"{REAL}"', "Another rater", paintings[0].image.sha256, ".png"):
        assert secret not in page.text
    assert (page["Referrer-Policy"], page["Cache-Control"]) == ("strict-origin", "no-store")
    for place, question in enumerate(rater.questions):
        urls = f"{rater.link}{Rater.objects.latest('pk').seat}/{place}"
        assert question == {"place": place, "title": question["title"], "answer": None} | {
            "picture": f"{urls}.jpg",
            "send": f"{urls}/",
        }
    picture = rater.client.get(rater.questions[0]["picture"])
    assert not {"Content-Disposition", "ETag", "Last-Modified"} & set(picture.headers)
    assert not {"exif", "xmp", "comment", "photoshop"} & Image.open(io.BytesIO(picture.content)).info.keys()
    assert rater.client.get(paintings[0].image.display_url).status_code == 302


def test_each_rater_has_their_own_order(link, stranger):
    orders = [tuple(question["title"] for question in stranger(link).begin().questions) for _ in range(3)]
    assert len(set(orders)) == 3
    assert len(set(map(frozenset, orders))) == 1


def test_a_picture_restricted_later_stays_out_of_open_links(ada, study, link, stranger, paintings):
    early = stranger(link).begin()
    edit(ada, paintings[0], restricted=True)
    assert (
        sorted(early.client.get(question["picture"]).status_code for question in early.questions)
        == [200] * 9 + [410] * 3
    )
    early.open()
    assert len(early.questions) == len(stranger(link).begin().questions) == 9
    assert "Thank you" in early.answer_all(3).open().text

    for allowed, titles in ((False, 9), (True, 12)):
        (personal,) = links.invite(study=study, invitees=["Eve"], panel=Panel.EXPERT, shows_restricted=allowed)
        assert len(stranger(personal).begin().questions) == titles


def test_a_restricted_copy_of_the_picture_counts_too(ada, link, stranger, tmp_path):
    import_rows(tmp_path, {"id": "copy", "colour": "red", "restricted": "yes"})
    assert len(stranger(link).begin().questions) == 9


def test_lifting_a_restriction_frees_only_the_picture_that_the_painting_has(ada, link, stranger, paintings, tmp_path):
    for painting in paintings[:2]:
        edit(ada, painting, restricted=True)
    replace_image(by=ada, painting_id=paintings[0].pk, path=picture(tmp_path / "new.png", "teal"), file_name="new.png")
    for painting in paintings[:2]:
        edit(ada, painting, restricted=False)
    assert list(link.study.paintings.restricted().values_list("painting", flat=True)) == [paintings[0].pk]
    assert len(stranger(link).begin().questions) == 9


def test_a_deleted_painting_is_still_rated(ada, link, stranger, paintings):
    set_deleted(by=ada, painting_id=paintings[0].pk, deleted=True)
    rater = stranger(link).begin()
    assert {rater.client.get(question["picture"]).status_code for question in rater.questions} == {200}
    assert len(rater.questions) == 12


def test_a_personal_link_resumes_on_another_device(study, stranger):
    (personal,) = links.invite(study=study, invitees=["Eve"], panel=Panel.EXPERT)
    phone, desk = stranger(personal).begin(), stranger(personal)
    phone.answer(0, 2)
    desk.open()
    assert desk.questions[0]["answer"]["score"] == 2
    assert "artionym_rater" not in phone.client.cookies


def test_a_rater_who_withdraws_is_erased_even_after_closing(ada, study, link, stranger):
    (personal,) = links.invite(study=study, invitees=["Eve"], panel=Panel.EXPERT)
    stays, *leaving = (stranger(way).begin().answer_all(3, comment="Mine") for way in (link, link, personal))
    oversight.set_excluded(by=ada, rater=personal.raters.get(), excluded=True, reason="Eve hurried")
    design.close_study(study=study)
    for rater in leaving:
        assert "You have withdrawn" in rater.post(f"{rater.link}withdraw/").text
    study.refresh_from_db()
    assert (study.withdrawals, Rater.objects.count(), Rating.objects.count()) == (2, 1, 12)
    assert not Link.objects.filter(invitee="Eve").exists()
    assert "Thank you" in stays.open().text


def test_a_cap_turns_newcomers_away_and_lets_others_finish(link, stranger):
    links.set_terms(link=link, cap=1, completion_code="C0DE")
    first, second = stranger(link), stranger(link)
    second.open()
    first.begin()
    assert "has all the raters it needs" in second.post(second.link).text
    assert "C0DE" in first.answer_all(3).open().text


def test_a_rater_who_shares_the_completion_code_can_still_be_found_and_erased(ada, study, link, stranger):
    links.set_terms(link=link, cap=None, completion_code="C0DE")
    stranger(link).begin()
    quoted = re.search("quote <code>(.+?)<", stranger(link).begin().answer_all(3).open().text)[1]
    (found,) = ada.client.get(reverse("studies:raters", args=[study.pk]), {"q": quoted}).context["page"]
    ada.client.post(reverse("studies:erase", args=[study.pk, found.rater.pk]))
    assert (Rater.objects.get().pseudonym, stored()) == ("E1", [])


def test_a_revoked_link_or_a_closed_study_takes_nothing_and_says_why(study, link, stranger):
    rater = stranger(link).begin()
    links.set_revoked(link=link, revoked=True)
    assert "link no longer works" in rater.answer(0, 3).json()["error"]
    assert rater.client.get(rater.questions[0]["picture"]).status_code == 410
    links.set_revoked(link=link, revoked=False)
    design.close_study(study=study)
    assert "has closed" in rater.answer(0, 3).json()["error"]
    assert "has closed" in stranger(link).open().text
    assert stored() == []
    design.open_study(study=study)
    assert rater.answer(0, 3).status_code == 200
    assert rater.client.get("/rate/unknown/").status_code == 404


def test_a_workers_id_comes_in_the_link_and_opens_nobodys_ratings(ada, study, link, stranger):
    worker = stranger(link, "?PROLIFIC_PID=W-17").begin().answer_all(4)
    assert "another browser" in stranger(link, "?worker=W-17").open().text
    listed = ada.client.get(reverse("studies:raters_file", args=[study.pk])).text
    assert f"E1,expert,W-17,12,12,{Rater.objects.get().completion_code}" in listed
    worker.link = worker.link.replace("W-17", "W-18")
    assert "I agree" in worker.open().text


def test_a_shared_tablet_is_handed_to_the_next_rater(link, stranger):
    rater = stranger(link).begin()
    assert "hand-over/" in rater.client.get(f"{rater.link}withdraw/").text  # for one who stops halfway
    assert "hand-over/" in rater.answer_all(4).open().text
    rater.post(f"{rater.link}hand-over/")
    assert [question["answer"] for question in rater.begin().questions] == [None] * 12
    assert (Rater.objects.count(), Rating.objects.count()) == (2, 12)


def test_an_account_finds_the_studies_open_to_it(ada, rita, study, paintings):
    hidden = simulated_study(ada, paintings, accounts_panel="")
    buttons = rita.client.get("/").text
    open_to_her, not_open = (reverse("studies:take_part", args=[each.pk]) for each in (study, hidden))
    assert open_to_her in buttons
    assert not_open not in buttons
    assert rita.client.post(not_open).url == "/"
    assert (
        rita.client.post(open_to_her).url
        == rita.client.post(open_to_her).url
        == rita.study_links.get().get_absolute_url()
    )


def test_an_account_sees_how_far_it_got_and_can_withdraw_from_a_closed_study(ada, rita, study, paintings, stranger):
    def listed():
        sections = re.findall("<section.*?</section>", rita.client.get("/").text, re.DOTALL)
        return [" ".join(strip_tags(section).split()) for section in sections]

    link = links.link_of_account(study=study, account=rita)
    assert listed() == ["Simulated Rate titles"]
    rater = stranger(link).begin()
    rater.answer(0, 4)
    assert listed() == ["Simulated You have answered 1 of 12. Carry on Withdraw"]
    links.set_revoked(link=link, revoked=True)
    assert listed() == ["Simulated You have answered 1 of 12. This study is no longer open to you. Withdraw"]
    links.set_revoked(link=link, revoked=False)
    rater.answer_all(3)
    assert listed() == ["Simulated You have finished. Look over my answers Withdraw"]

    design.close_study(study=study)
    stranger(simulated_study(ada, paintings).links.get(panel=Panel.EXPERT)).begin()
    assert listed() == ["Simulated Rate titles", "Simulated You have finished. The study has closed. Withdraw"]
    (withdrawal,) = re.findall(r"/rate/\w+/withdraw/", rita.client.get("/").text)
    assert "Other studies" in rita.client.post(withdrawal).text
    assert (listed(), stored()) == (["Simulated Rate titles"], [])


def test_making_or_revoking_a_link_leads_to_its_row(ada, study):
    page = reverse("studies:links", args=[study.pk])
    made = ada.client.post(page, {"invitees": "Maria\nJan", "panel": Panel.EXPERT})
    maria, jan = (study.links.get(invitee=name).pk for name in ("Maria", "Jan"))
    revoked = ada.client.post(reverse("studies:revoke", args=[study.pk, jan]))
    assert (made.url, revoked.url) == (f"{page}#row-{maria}", f"{page}#row-{jan}")
    assert f'id="row-{jan}"' in ada.client.get(page).text


def test_the_page_says_when_a_link_works_only_here(ada, study, settings):
    for url in ("http://127.0.0.1:8000", "http://[::1]", "http://localhost", "https://localhost.example"):
        settings.BASE_URL = url
        page = ada.client.get(reverse("studies:links", args=[study.pk])).text
        assert f"{url}/rate/" in page
        assert ("work only on this computer" in page) == (not url.endswith(".example"))


def test_careless_raters_are_flagged_and_excluding_one_is_recorded_and_undone(ada, study, link, stranger):
    is_decoy = {item.title: item.sources == [DECOY] for item in study.items.all()}
    stranger(link).begin().answer_all(lambda title: 1 if is_decoy[title] else 4, seconds=5)
    stranger(link).begin().answer_all(lambda title: 1 if is_decoy[title] else 4, seconds=0.6)
    stranger(link).begin().answer_all(5, seconds=5)
    flags = [[flag.partition(":")[0] for flag in each.flags] for each in oversight.progress_of_raters(study)]
    assert flags == [[], ["Very fast"], ["Failed the controls"]]

    url = reverse("studies:rater", args=[study.pk, Rater.objects.latest("pk").pk])
    assert "Give a reason" in ada.client.post(url, {"exclude": 1, "reason": " "}).text
    ada.client.post(url, {"exclude": 1, "reason": "Gave everything 5"})
    assert (len(Observations.of(study).ratings), Rating.objects.count()) == (24, 36)
    statistics = reverse("studies:statistics", args=[study.pk])
    assert "One rater is excluded from these figures." in ada.client.get(statistics).text
    methods = ada.client.get(reverse("studies:methods", args=[study.pk])).text
    assert "E3: Gave everything 5" in methods
    assert "counted all the same: 1." in methods
    history = ada.client.post(url, {"reason": "Meant it"}, follow=True).text
    assert "Excluded by ada: Gave everything 5" in history
    assert "Counted again by ada: Meant it" in history
    assert "excluded from these figures" not in ada.client.get(statistics).text
    assert len(Observations.of(study).ratings) == 36
