import io
import re
from statistics import mean

import pytest
from django.urls import reverse
from PIL import Image

from annotations.collection.models import Painting, Tag
from annotations.collection.undo import undo
from annotations.collection.vocabulary import add_tag
from annotations.jobs.runner import Runner
from annotations.suggestions.decisions import decide_tag
from annotations.suggestions.models import Suggestions, TagHint
from annotations.suggestions.offers import offer_for
from annotations.suggestions.ranking import likeliest_for_tag
from ml.engines import ScoredTitle
from ml.titles.starter import StarterTitles
from tests.helpers import command, edit, form_values, run_jobs, titles_of
from tests.small_museum import small_museum


def review_page(user, painting):
    return user.client.get(reverse("review:decide", args=[painting.pk]))


def test_a_title_in_another_manner_joins_the_offer_and_is_credited_to_the_model(cleo, paintings, monkeypatch):
    painting, lender = paintings[:2]
    edit(cleo, lender, artist="Édouard Manet")
    run_jobs()
    monkeypatch.setattr(
        StarterTitles, "suggest", lambda _, works: [[ScoredTitle(f"By {works[0].artist}", 1, lender.pk)]]
    )
    url, form = reverse("review:manner", args=[painting.pk]), form_values(review_page(cleo, painting))

    def ask(artist):
        return cleo.client.post(url, form | {"manner": artist})

    assert "one of the collection’s artists" in ask("Nobody").content.decode()
    assert "No worker is running" in ask("edouard manet").content.decode()
    Runner().beat()
    assert "Writing" in ask("edouard manet").content.decode()
    run_jobs()
    answer = ask("manet")

    assert lender.get_absolute_url() in answer.content.decode()
    picked = {"picked_title": "By Édouard Manet"}
    cleo.client.post(reverse("review:decide", args=[painting.pk]), form | form_values(answer) | picked)
    assert titles_of(painting) == ["By Édouard Manet"]
    assert painting.titles[0]["origin"] == "accepted"


def test_the_evidence_is_similar_paintings_that_have_a_title(cleo, paintings):
    assert cleo.client.get(reverse("review:evidence", args=[paintings[0].pk])).context["paintings"] == [paintings[1]]


def test_a_heat_map_is_drawn_on_request_in_the_pictures_proportions(cleo, paintings):
    def ask(label):
        return cleo.client.get(reverse("review:heat_map", args=[paintings[0].pk]), {"tag": label}).content.decode()

    label = offer_for(paintings[0]).tags[0]
    assert "<img" not in ask(label) + ask("no such subject")
    run_jobs()
    assert "no heat map for this tag" in ask("no such subject")
    picture = Image.open(io.BytesIO(cleo.client.get(re.search(r'src="(.*?)"', ask(label))[1]).content))
    assert (picture.mode, picture.width / picture.height) == ("RGBA", pytest.approx(64 / 48, abs=0.01))


def test_a_hint_is_offered_with_its_sentence_while_its_tag_is_in_the_vocabulary(cleo, paintings):
    first, *_others, last = paintings
    change = add_tag(by=cleo, label="Hanseatic trade")
    for painting in (first, last):
        TagHint.objects.create(painting=painting, tag=Tag.objects.get(), evidence="Cogs <b>unload</b> at Lübeck.")
    likeliest_for_tag("Hanseatic trade", Tag.objects.get(), 2)
    run_jobs()
    assert set(likeliest_for_tag("Hanseatic trade", Tag.objects.get(), 2)) == {first, last}
    assert "Cogs &lt;b&gt;unload" in review_page(cleo, last).content.decode()

    decided = decide_tag(by=cleo, label="Hanseatic trade", accepted=[first.pk], rejected=[])
    assert first.tag_links.get().model_version == "discovery"
    for each in (decided, change):
        undo(by=cleo, revisions=each.revisions.all())
    assert offer_for(last).hints == {}


@pytest.mark.parametrize(("order", "field"), [("certain", "certainty"), ("informative", "informativeness")])
def test_the_queue_follows_the_order_that_she_chose(cleo, carl, paintings, order, field):
    Suggestions.objects.filter(painting=paintings[2]).update(**{field: 1e6})
    page = cleo.client.post(reverse("review:reorder"), {"order": order}, follow=True)
    others = Suggestions.objects.exclude(painting=paintings[2])
    assert (page.context["painting"], page.context["upcoming"]) == (paintings[2], others.latest(field).painting)
    assert len(set(others.values_list(field))) == 3
    free = [painting for painting in paintings if painting not in (paintings[2], page.context["upcoming"])]
    assert carl.client.get(reverse("review:queue"), follow=True).context["painting"] == free[0]


def test_review_by_tag_learns_from_each_answer(cleo, with_encoder, tmp_path):
    command("import_collection", small_museum(tmp_path))
    likeliest_for_tag("zq", None, 10)
    run_jobs()
    red = [painting.pk for painting in Painting.objects.filter(tags__label="poppies").order_by("pk")]
    others = list(Painting.objects.exclude(pk__in=red).order_by("pk").values_list("pk", flat=True))
    accepted, rejected = red[:10], others[:10]

    def mean_place_of_the_red():
        ranked = likeliest_for_tag("zq", Tag.objects.filter(label="zq").first(), 75)
        undecided = [painting.pk for painting in ranked if painting.pk not in accepted + rejected]
        return mean(map(undecided.index, red[10:]))

    before = mean_place_of_the_red()
    decide_tag(by=cleo, label="zq", accepted=accepted, rejected=rejected)
    assert mean_place_of_the_red() < before - 1
