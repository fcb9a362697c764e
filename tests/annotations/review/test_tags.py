import numpy as np
from django.urls import reverse

from annotations.collection.models import Tag
from annotations.jobs.models import Job
from annotations.suggestions import embeddings
from ml.engines import Subject
from ml.tags.prompts import subject_phrases
from tests.helpers import form_values, import_rows, run_jobs, tags_of

LABEL = "R&D / <i>"


def grid(user, label=LABEL, **options):
    return user.client.get(reverse("review:by_tag"), {"tag": label}, **options)


def ranked_grid(user):
    grid(user)
    run_jobs()
    return grid(user)


def tick(user, page, ticked, **options):
    data = form_values(page) | {"tag": LABEL, "ticked": [painting.pk for painting in ticked], **options}
    return user.client.post(reverse("review:decide_tag"), data, follow=True)


def test_a_new_tag_waits_for_the_worker_and_then_ranks_everything(cleo, paintings):
    polling = {"headers": {"HX-Request": "true"}}
    assert b"Ranking the collection" in grid(cleo).content
    assert grid(cleo, **polling).status_code == 204
    run_jobs()
    assert grid(cleo, **polling)["HX-Refresh"] == "true"
    assert set(grid(cleo).context["paintings"]) == set(paintings)
    assert not Tag.objects.exists()


def test_the_grid_is_in_order_of_likeness_to_the_tag(cleo, paintings):
    vectors = embeddings.image_vectors(painting.image_id for painting in paintings)
    query = vectors[paintings[2].image_id]
    embeddings.save_phrase_vectors(dict.fromkeys(subject_phrases(Subject(LABEL)), query))
    expected = sorted(paintings, key=lambda painting: -np.dot(vectors[painting.image_id], query))
    assert grid(cleo).context["paintings"] == expected


def test_unticked_paintings_stay_unless_rejected_and_one_undo_takes_it_all_back(cleo, paintings):
    page = tick(cleo, ranked_grid(cleo), paintings[:1])
    assert set(page.context["paintings"]) == set(paintings[1:])

    page = tick(cleo, page, paintings[1:3], reject_others="1")
    assert [tags_of(painting) for painting in paintings] == [[LABEL]] * 3 + [[]]
    assert page.context["paintings"] == []

    cleo.client.post(reverse("review:undo_change", args=[page.context["change"].pk]))
    assert set(grid(cleo).context["paintings"]) == set(paintings[1:])


def test_a_stale_grid_does_not_reject_what_a_colleague_accepted(cleo, carl, paintings):
    stale = ranked_grid(cleo)
    tick(carl, grid(carl), paintings[:1])
    tick(cleo, stale, [], reject_others="1")
    assert tags_of(paintings[0]) == [LABEL]
    assert paintings[0].decisions.get().outcome == "accepted"


def test_a_tag_takes_synonyms_and_a_uri_and_a_stale_edit_is_caught(cleo, carl, tmp_path):
    import_rows(tmp_path, {"tags": "cats"})
    url = reverse("review:tag", args=[Tag.objects.get().pk])
    form = form_values(cleo.client.get(url))
    assert b"valid URL" in carl.client.post(url, form | {"uri": "javascript:alert(1)"}).content
    carl.client.post(url, form | {"synonyms": "felines\r\n", "uri": "https://www.wikidata.org/entity/Q146"})

    conflict = cleo.client.post(url, form | {"label": "cat"})

    assert "carl changed “cats”" in conflict.content.decode()
    assert Tag.objects.get().label == "cats"
    cleo.client.post(url, form_values(conflict))
    assert Tag.objects.values_list("label", "synonyms", "uri").get() == (
        "cat",
        ["felines", "cats"],
        "https://www.wikidata.org/entity/Q146",
    )
    assert cleo.client.get(reverse("review:complete", args=["tag"]), {"q": "FELINE"}).json()["names"][0] == "cat"


def test_a_waiting_page_does_not_queue_a_failed_job_again(cleo, paintings):
    grid(cleo)
    Job.objects.filter(status="queued").update(status="failed")
    grid(cleo)
    assert not Job.objects.unfinished().exists()
