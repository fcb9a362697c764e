import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone

from annotations.collection.models import Action, Painting, Revision
from annotations.collection.undo import undo
from annotations.core.errors import Refusal
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Job, Priority
from annotations.jobs.runner import Runner
from annotations.jobs.services import enqueue_once, jobs_of
from annotations.suggestions import tasks
from annotations.suggestions.decisions import Verdict, decide
from annotations.suggestions.models import Decision, ModelVersion, Suggestions
from annotations.suggestions.offers import offer_for
from annotations.suggestions.versions import live_version, promote, starter
from annotations.training import trainer
from annotations.training.material import Material
from annotations.training.models import Policy
from annotations.training.overview import Reception, answers_to
from annotations.training.services import discard, start_training
from annotations.training.trainer import GoesLive
from tests.helpers import command, edit, import_rows, import_sheet, run_jobs
from tests.small_museum import COLOURS, small_museum
from tests.tiny_encoder import save_tiny_encoder


def start(kind="titles", **options):
    return start_training(by=None, kind=kind, engine="default", settings={}, **options)


def trained(kind="titles", **options):
    version = start(kind, **options)
    run_jobs()
    version.refresh_from_db()
    return version


def suggesting_versions():
    return set(Suggestions.objects.values_list("titles_version", "tags_version"))


def review(user, painting, **verdict):
    offer = offer_for(painting)
    verdict = {name: value(offer) if callable(value) else value for name, value in verdict.items()}
    decide(by=user, painting_id=painting.pk, version=painting.version, offer=offer, verdict=Verdict(**verdict))


def page(user, url):
    return " ".join(user.client.get(url).content.decode().split())


def test_retrain_prints_the_comparison_and_only_promote_makes_it_live(museum):
    output = command("retrain", "titles")
    assert all(part in output for part in ("titles-1", "above starter", "Always “", "Nearest painting", "not live"))
    assert live_version("titles").is_starter
    live, tried = (json.loads(command("suggest", museum / "w0.png", "--json", *v)) for v in ([], ["--model=titles-1"]))
    assert [any(title["text"] in COLOURS for title in line["titles"]) for line in (live, tried)] == [False, True]

    assert "The commonest tags" in command("retrain", "tags", "--promote", "--set", "seed=7")
    assert live_version("tags").engine_settings["seed"] == 7
    run_jobs()
    assert suggesting_versions() == {("starter", "tags-1")}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["titles", "--engine", "oracle"], "There are: default"),
        (["titles", "--set", "colour=red"], "no setting “colour”"),
        (["titles", "--set", "seed=many"], "seed: Enter a whole number"),
        (["tags"], r"needs \d+ tagged paintings to train on, and has 0"),
    ],
)
def test_retrain_names_what_is_wrong(with_encoder, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command("retrain", *arguments)
    assert not ModelVersion.objects.filter(number__gt=0).exists()


def test_promotion_and_rollback_renew_suggestions_and_leave_decisions_alone(museum, ada, cleo):
    painting = Painting.objects.first()
    review(cleo, painting, title=lambda offer: offer.titles[0])
    before = list(Decision.objects.values()), list(Painting.objects.values())
    version = trained()
    assert suggesting_versions() == {("starter", "starter")}
    assert "titles-1 is trained, and not live yet" in page(ada, reverse("training:models"))

    ada.client.post(reverse("training:promote", args=[version.pk]))
    run_jobs()
    assert suggesting_versions() == {("titles-1", "starter")}
    assert "Roll back to starter" in page(ada, reverse("training:models"))

    ada.client.post(reverse("training:promote", args=[starter("titles").pk]))
    run_jobs()
    assert suggesting_versions() == {("starter", "starter")}
    assert (list(Decision.objects.values()), list(Painting.objects.values())) == before
    assert "not live yet" not in page(ada, reverse("training:models"))


@pytest.mark.parametrize(("held_out", "goes_live"), [(30, True), (5, False), (0, False)])
def test_it_goes_live_by_itself_only_when_shown_to_be_no_worse(with_encoder, tmp_path, held_out, goes_live, ada):
    command("import_collection", small_museum(tmp_path, test=held_out))
    version = trained(goes_live=GoesLive.IF_NO_WORSE)
    assert (live_version("titles") == version) is goes_live
    assert ada.client.get(version.get_absolute_url()).status_code == 200


def test_a_worse_version_waits_for_an_admin(museum):
    good = trained(goes_live=GoesLive.AT_ONCE)
    import_sheet(museum, *({"id": f"w{number}", "title": "Grey Morning"} for number in range(45)))
    worse = trained(goes_live=GoesLive.IF_NO_WORSE)
    assert worse.evaluation.rival == live_version("titles") == good
    assert worse.evaluation.lead[0] < 0
    assert worse.data_fingerprint != good.data_fingerprint


def test_nothing_that_either_version_saw_judges_them(museum):
    first = trained(goes_live=GoesLive.AT_ONCE)
    import_sheet(museum, *({"id": f"w{number}", "split": "test"} for number in range(10)))
    second = trained()
    assert len(Material.current("titles").judged) == first.evaluation.paintings + 10
    assert second.evaluation.paintings == first.evaluation.paintings


def test_two_clicks_make_one_version(museum, ada):
    url = reverse("training:retrain", args=["titles"])
    fields = ada.client.get(url).context["engines"][0][2]
    form = {"engine": "default", **{field.html_name: field.initial for field in fields}}
    assert ada.client.post(url, form).status_code == 302
    assert "titles-1 is training already" in ada.client.post(url, form).content.decode()
    run_jobs()
    assert [str(version) for version in ModelVersion.objects.filter(number__gt=0)] == ["titles-1"]


def test_cancelling_stops_it_and_leaves_nothing(museum, monkeypatch):
    version, learn = start(), trainer._learn
    monkeypatch.setattr(trainer, "_learn", lambda *args: (discard(version=version), learn(*args)))
    run_jobs()
    assert Job.objects.get(batch__kind="train").status == "cancelled"
    assert not ModelVersion.objects.filter(number__gt=0).exists()
    assert default_storage.listdir(f"models/{version.pk}")[1] == []


def test_uploads_do_not_wait_behind_a_training(museum):
    start()
    (upload,) = import_rows(museum, {"colour": "gold"})
    Runner([Queue.QUICK]).run_due_jobs()
    assert offer_for(upload).titles
    assert Job.objects.unfinished().get().batch.kind == "train"


def test_it_starts_by_itself_after_enough_decisions_and_only_once(museum, cleo):
    Policy.objects.create(kind="titles", after_decisions=2, promotes=True)
    counts = []
    for painting in Painting.objects.all()[:3]:
        review(cleo, painting, title="A Title of Her Own")
        run_jobs()
        counts.append(ModelVersion.objects.filter(number__gt=0).count())
    assert counts == [0, 1, 1]
    assert live_version("titles").name == "titles-1"


def test_a_cancelled_automatic_training_stays_cancelled(museum, cleo):
    Policy.objects.create(kind="titles", after_decisions=2)
    first, second, third = Painting.objects.all()[:3]
    review(cleo, first)
    review(cleo, second)
    discard(version=ModelVersion.objects.get(number=1))
    review(cleo, third)
    assert not ModelVersion.objects.filter(number=1).exists()


def test_a_training_that_waits_for_its_model_holds_up_no_other(museum):
    start_training(by=None, kind="titles", engine="paper", settings={"backbone": str(museum / "absent")})
    assert trained("tags").finished_at
    assert "does not exist" in Job.objects.in_trouble().get().error


def test_uploads_do_not_wait_behind_a_refresh(museum, monkeypatch):
    monkeypatch.setattr(tasks, "IDS_PER_QUERY", 10)
    import_sheet(museum, {"id": "record only", "tags": "Hanseatic trade"})
    runner = Runner()
    runner.run(runner.claim())  # which deals out the work
    runner.run(runner.claim())
    (upload,) = import_rows(museum, {"colour": "gold"})
    runner.run(runner.claim())
    assert offer_for(upload).titles
    assert jobs_of(tasks.renew_tags).unfinished().count() == 7


def test_a_painting_with_two_titles_is_still_not_its_own_neighbour(museum, cleo):
    painting = Painting.objects.first()
    edit(cleo, painting, titles=["Harvest at Noon", "Gleaners of Wheat"])
    trained(goes_live=GoesLive.AT_ONCE)
    assert {"Harvest at Noon", "Gleaners of Wheat"}.isdisjoint(title["text"] for title in painting.suggestions.titles)


def test_each_version_is_credited_with_the_answers_to_its_suggestions(museum, cleo):
    first, second, third, fourth = Painting.objects.all()[:4]
    review(cleo, first, title=lambda offer: offer.titles[0], accepted_tags=lambda offer: offer.more_tags[:2])
    review(cleo, second, title="Changed", picked_title=lambda offer: offer.titles[0], own_tags=["hers"])
    review(cleo, third, rejected_tags=lambda offer: offer.more_tags[:1])
    trained(goes_live=GoesLive.AT_ONCE)
    review(cleo, fourth, title="Her Own")
    assert answers_to("titles").receptions == {"starter": Reception(1, 1, 1), "titles-1": Reception(rejected=1)}
    assert answers_to("tags").receptions == {"starter": Reception(accepted=2, rejected=1)}
    assert answers_to("titles").since == {"own": 1}

    undo(by=cleo, revisions=Revision.objects.filter(change__action=Action.REVIEW, painting__in=[third, fourth]))
    assert answers_to("titles").receptions == {"starter": Reception(accepted=1, edited=1)}
    assert answers_to("tags").receptions == {"starter": Reception(accepted=2)}
    assert not answers_to("titles").since


def test_a_damaged_version_is_named_and_can_be_replaced(museum):
    version = trained(goes_live=GoesLive.ON_A_WORD)
    default_storage.save(f"models/{version.pk}/{version.file_sha256[:16]}.safetensors", ContentFile(b"torn"))
    promote(by=None, version=version)
    run_jobs()
    assert "of titles-1 is missing or damaged" in Job.objects.in_trouble().first().error

    successor = trained(goes_live=GoesLive.AT_ONCE)
    assert "could not be compared" in successor.evaluation.notes[0]
    Job.objects.update(not_before=timezone.now())
    run_jobs()
    assert suggesting_versions() == {("titles-2", "starter")}


def test_the_starter_stands_in_after_a_change_of_encoder(museum, settings, ada):
    version = trained(goes_live=GoesLive.AT_ONCE)
    settings.ENCODER = str(save_tiny_encoder(museum / "other", seed=1))
    enqueue_once(tasks.prepare, priority=Priority.URGENT)
    run_jobs()
    assert suggesting_versions() == {("starter", "starter")}
    assert "titles-1 was trained with another encoder" in page(ada, reverse("training:models"))
    with pytest.raises(Refusal, match="another encoder"):
        promote(by=ada, version=version)
    trained(goes_live=GoesLive.AT_ONCE)
    assert "Roll back to starter" in page(ada, reverse("training:models"))


def test_a_large_collection_is_judged_on_a_sample_and_told_so(museum, monkeypatch):
    monkeypatch.setattr("annotations.training.evaluation.MOST_JUDGED", 2)
    evaluation = trained("tags").evaluation
    assert evaluation.paintings == 2
    assert "a sample of the" in " ".join(evaluation.notes)


def test_a_new_artist_renews_the_titles(museum, cleo):
    painting = Painting.objects.first()
    edit(cleo, painting, artist="Someone Else")
    run_jobs()
    assert Suggestions.objects.get(painting=painting).artist == "Someone Else"


@pytest.mark.parametrize("kind", ["titles", "tags"])
def test_the_version_page_shows_its_evaluation(museum, cleo, kind):
    version = trained(kind)
    response = cleo.client.get(version.get_absolute_url())
    expected = ["Ukiyo-e", "Pop Art and Minimalism", "Published figures", *COLOURS] if kind == "titles" else ["RatioF1"]
    assert all(part in response.content.decode() for part in [*expected, version.data_fingerprint])
    assert "Make it live" not in response.content.decode()
    for number in response.context["charts"]:
        assert "<svg" in page(cleo, reverse("training:chart", args=[version.pk, number]))
