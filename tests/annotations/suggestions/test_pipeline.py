import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from annotations.collection.images import original_name, rendition_name
from annotations.collection.models import Painting
from annotations.collection.services import replace_image
from annotations.collection.undo import undo
from annotations.jobs.models import Job, Priority
from annotations.jobs.services import enqueue_once
from annotations.suggestions import tasks
from annotations.suggestions.engines import live_engines
from annotations.suggestions.models import Embedding, Suggestions
from annotations.suggestions.offers import offer_for
from annotations.suggestions.ranking import similar_paintings
from ml.encoders import Encoder
from ml.images import SMALL_SIDE
from ml.progress import no_progress
from ml.tags.starter import StarterTags
from tests.helpers import import_rows, import_sheet, last_revisions, picture, run_jobs, tags_of, titles_of
from tests.tiny_encoder import save_tiny_encoder

pytestmark = pytest.mark.usefixtures("with_encoder")


@pytest.fixture
def embedded(monkeypatch):
    """Every picture that reaches the encoder."""
    seen, embed = [], Encoder.embed_pictures
    monkeypatch.setattr(Encoder, "embed_pictures", lambda self, some: seen.extend(some) or embed(self, some))
    return seen


def start_worker():
    enqueue_once(tasks.prepare, priority=Priority.URGENT)
    run_jobs()


def test_each_picture_is_embedded_once_and_the_catalogue_is_untouched(tmp_path, embedded):
    paintings = import_rows(tmp_path, {"colour": "red"}, {"colour": "red"}, {"colour": "blue"}, {"title": "Lost"})
    start_worker()
    Job.objects.update(status="queued")
    start_worker()

    assert len(embedded) == Embedding.objects.count() == 2
    assert [(len(row.titles), len(row.tags)) for row in Suggestions.objects.all()] == [(5, 20)] * 3
    assert (titles_of(paintings[0]), tags_of(paintings[0]), paintings[0].version) == ([], [], 1)


def test_the_collections_tags_join_in_without_embedding_again(tmp_path, embedded, monkeypatch):
    monkeypatch.setattr(tasks, "IDS_PER_QUERY", 2)
    import_rows(tmp_path, *({"colour": colour} for colour in ("red", "green", "blue")))
    run_jobs()

    own = [f"{letter} {number}" for letter in "abcdefghijklmnopqrstuvwxyz" for number in range(20)]
    import_rows(tmp_path, {"id": "record only", "tags": "|".join(own)})
    run_jobs()

    assert len(embedded) == 3
    assert len(set(Suggestions.objects.values_list("tags_basis"))) == 1
    assert any(tag["label"] in own for row in Suggestions.objects.all() for tag in row.tags)


def test_suggestions_follow_the_picture_through_replacement_and_undo(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"colour": "red"})
    run_jobs()

    def offer():
        painting.refresh_from_db()
        return offer_for(painting)

    for_red = offer()
    replace_image(by=cleo, painting_id=painting.pk, path=picture(tmp_path / "b.png", "blue"), file_name="b.png")
    assert offer() is None
    run_jobs()
    assert offer() not in (None, for_red)
    undo(by=cleo, revisions=last_revisions())
    run_jobs()
    assert offer() == for_red


@pytest.mark.parametrize("side", [SMALL_SIDE - 1, SMALL_SIDE])
def test_a_lost_or_damaged_picture_fails_by_name_and_spares_its_neighbours(tmp_path, side):
    colours = {"Lost": "red", "Cut": "gold", "Whole": "blue"}
    rows = [
        {"title": title, "file": picture(tmp_path / f"{c}.png", c, (side, side)).name} for title, c in colours.items()
    ]
    import_sheet(tmp_path, *rows)
    *harmed, whole = Painting.objects.order_by("pk")
    lost, cut = (
        original_name(p.image) if side < SMALL_SIDE else rendition_name(p.image.sha256, "display") for p in harmed
    )
    default_storage.delete(lost)
    with default_storage.open(cut) as file:
        default_storage.save(cut, ContentFile(file.read()[:-40]))
    run_jobs()
    assert "damaged for “Lost”, “Cut”" in Job.objects.get(status="failed").error
    assert Suggestions.objects.get().painting == whole


def meanwhile(monkeypatch, action):
    """Happens once, while a job is between reading its paintings and storing their suggestions."""
    actions, suggest = [action], StarterTags.suggest
    monkeypatch.setattr(StarterTags, "suggest", lambda *args: (actions and actions.pop()(), suggest(*args))[1])


def test_a_slow_job_does_not_overwrite_the_suggestions_for_a_newer_picture(cleo, tmp_path, monkeypatch):
    (painting,) = import_rows(tmp_path, {"colour": "red"})

    def replace():
        replace_image(by=cleo, painting_id=painting.pk, path=picture(tmp_path / "b.png", "blue"), file_name="b.png")
        run_jobs()

    meanwhile(monkeypatch, replace)
    run_jobs()
    painting.refresh_from_db()
    assert painting.suggestions.image == painting.image


def test_a_slow_job_catches_up_with_a_tag_that_came_meanwhile(tmp_path, monkeypatch):
    import_rows(tmp_path, {"colour": "red"})
    meanwhile(monkeypatch, lambda: (import_rows(tmp_path, {"id": "other", "tags": "Hanseatic trade"}), run_jobs()))
    run_jobs()
    assert Suggestions.objects.get().tags_basis == live_engines(no_progress).tags_basis


def test_jobs_wait_for_a_missing_model_and_go_on_when_it_is_there(tmp_path, settings):
    settings.ENCODER = str(tmp_path / "model")
    import_rows(tmp_path, {"colour": "red"})
    run_jobs()
    assert "does not exist" in Job.objects.get(status="queued").error

    save_tiny_encoder(tmp_path / "model")
    Job.objects.update(not_before=timezone.now())
    run_jobs()
    assert Suggestions.objects.count() == 1
    assert Embedding.objects.get().encoder.startswith("folder:")


def test_another_encoder_embeds_afresh_and_never_meets_the_old_vectors(tmp_path, settings):
    first, _second = import_rows(tmp_path, {"colour": "red"}, {"colour": "blue"})
    run_jobs()
    before = offer_for(first)

    settings.ENCODER = str(save_tiny_encoder(tmp_path / "other", seed=1))

    assert similar_paintings(first, 5) == []
    start_worker()
    assert Embedding.objects.count() == 4
    assert len(similar_paintings(first, 5)) == 1
    assert offer_for(first) != before


def test_similar_paintings_are_ordered_and_include_late_arrivals(tmp_path):
    red, blue = import_rows(tmp_path, {"colour": (220, 0, 0)}, {"colour": (0, 0, 220)})
    run_jobs()
    assert similar_paintings(red, 5) == [blue]
    (crimson,) = import_rows(tmp_path, {"id": "late", "colour": (210, 5, 10)})
    run_jobs()
    assert similar_paintings(red, 5) == [crimson, blue]
