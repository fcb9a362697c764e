from collections import Counter
from dataclasses import dataclass

import pytest
from django.urls import reverse

from annotations.collection.models import Painting
from annotations.collection.services import set_deleted
from annotations.core.errors import Refusal
from annotations.studies import design, preparation, tidy
from annotations.studies.models import DECOY, REAL, WHOLE_SET, Sampling, Stage, Study, key_of
from annotations.suggestions.recipes import RECIPES
from annotations.training.services import start_training
from ml.engines import ScoredTitle
from ml.metrics.names import METRICS
from ml.progress import no_progress
from ml.stored import Model
from ml.training import Recipe
from tests.helpers import command, edit, form_values, run_jobs
from tests.small_museum import small_museum


@dataclass
class Parrot:
    """This module is its recipe: an engine that always says the same."""

    seed: int = 0

    def suggest(self, works):
        return [[ScoredTitle("red poppies.", 1)] for _work in works]


def train(data, settings, workshop):
    return Model()


def load(model, workshop):
    return Parrot()


@pytest.fixture
def museum(with_encoder, tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES["titles"], "parrot", Recipe(__name__, Parrot, fewest_examples=1))
    command("import_collection", small_museum(tmp_path, train=6, test=14))
    start_training(by=None, kind="titles", engine="parrot", settings={})
    run_jobs()


def prepared(ada, **choices):
    url = reverse("studies:new")
    untouched = form_values(ada.client.get(url)) | {"name": "Spring", "accounts_panel": "expert"}
    assert ada.client.post(url, untouched | choices).status_code == 302
    run_jobs()
    return Study.objects.latest("pk")


def sampled_keys(study):
    return list(study.paintings.order_by("pk").values_list("key", flat=True))


def test_the_default_is_five_held_out_paintings_from_each_group_by_the_seed(ada, museum):
    edit(ada, Painting.objects.get(museum_id="w6"), restricted=True)
    study = prepared(ada)
    assert (study.stage, study.versions, study.items.count()) == (Stage.READY, ["starter"], 10)
    assert Counter(study.paintings.values_list("group", "painting__split", "held_out")) == {
        ("Ukiyo-e", "test", True): 5,
        ("Pop Art and Minimalism", "test", True): 5,
    }
    assert all(item.scores.keys() == METRICS.keys() for item in study.items.all())
    assert study.held_out_scores["starter"].keys() == {"Ukiyo-e", "Pop Art and Minimalism", WHOLE_SET}
    assert sampled_keys(prepared(ada)) == sampled_keys(study) != sampled_keys(prepared(ada, seed=2))
    assert "w6" not in sampled_keys(prepared(ada, per_group=200))

    Painting.objects.update(style="")
    short = prepared(ada, versions=["starter", "titles-1"])
    assert short.paintings.count() == 13
    assert "50 were asked for, but no more are held out." in short.notes
    made_up = prepared(ada, size=15)
    assert made_up.paintings.filter(painting__split="train").count() == 2
    assert "2 are from the training set" in " ".join(made_up.notes)


def test_controls_are_hidden_and_a_shared_title_is_one_item(ada, museum):
    study = prepared(ada, versions=["titles-1"], sampling="at-random", with_real_titles="on", with_decoys="on")
    for sampled in study.paintings.all():
        sources = {item.title: item.sources for item in sampled.items.all()}
        assert sources["Red Poppies"] == ["titles-1", *[REAL] * (sampled.real_title == "Red Poppies")]
        assert REAL in sources[sampled.real_title]
        assert all(len(found) == 1 for found in sources.values() if DECOY in found)
    assert sum(DECOY in item.sources for item in study.items.all()) == 7
    # The rating of 14 sampled paintings stands beside the metrics of the same 14, so the two must agree.
    own = [item.scores["cider"] for item in study.items.all() if "titles-1" in item.sources]
    assert study.held_out_scores["titles-1"][WHOLE_SET]["cider"] == pytest.approx(sum(own) / 14, abs=1e-3)


def test_a_picked_painting_that_a_version_trained_on_does_not_pass_as_held_out(ada, museum):
    study = prepared(ada, versions=["starter", "titles-1"], sampling=Sampling.PICKED)
    assert "Pick at least one" in ada.client.post(reverse("studies:prepare", args=[study.pk]), follow=True).text
    trained_on, untitled, dropped = (Painting.objects.get(museum_id=key) for key in ("w0", "w10", "w11"))
    edit(ada, untitled, titles=[])
    for painting, box in (
        (trained_on, {"picked": "on"}),
        (untitled, {"picked": "on"}),
        (dropped, {"picked": "on"}),
        (dropped, {}),
    ):
        ada.client.post(reverse("studies:set_picked", args=[study.pk, painting.pk]), box)
    design.prepare_study(study=study)
    run_jobs()
    assert dict(study.paintings.values_list("key", "held_out")) == {"w0": False, "w10": True}
    assert list(study.items.filter(sampled__key="w10")[0].scores) == ["image_match"]
    design.open_study(study=study)
    for name in ("study", "titles", "statistics", "report"):
        assert "not held out" in ada.client.get(reverse(f"studies:{name}", args=[study.pk])).text


def test_what_opens_is_what_was_previewed_and_then_nothing_alters_it(ada, museum):
    study = prepared(ada, with_real_titles="on")
    first, second = (sampled.painting for sampled in study.paintings.all()[:2])
    edit(ada, first, titles=["Renamed"])
    with pytest.raises(Refusal, match="since the preview"):
        design.open_study(study=study)
    design.prepare_study(study=study)
    run_jobs()
    design.open_study(study=study)
    frozen = tidy.blank_sheet(study), list(study.items.values()), list(study.paintings.values())

    edit(ada, first, titles=["Renamed again"], style="Cubism")
    set_deleted(by=ada, painting_id=second.pk, deleted=True)
    start_training(by=None, kind="titles", engine="parrot", settings={}, goes_live="at_once")
    run_jobs()
    with pytest.raises(Refusal, match="frozen"):
        design.prepare_study(study=study)
    ada.client.post(reverse("studies:edit", args=[study.pk]), {"name": "Summer", "seed": 9})
    study.refresh_from_db()
    assert (study.name, study.seed, study.links.count()) == ("Summer", 1, 2)
    assert (tidy.blank_sheet(study), list(study.items.values()), list(study.paintings.values())) == frozen


def test_a_worker_that_was_overtaken_by_a_new_design_stores_nothing(ada, museum):
    study = design.create_study(by=ada, design={"name": "Spring", "versions": ["titles-1"]})
    as_the_worker_read_it = Study.objects.get()
    design.change_design(study=study, design={"per_group": 1})
    preparation.prepare(as_the_worker_read_it, no_progress)
    assert not study.items.exists()
    run_jobs()
    design.change_design(study=study, design={"instructions": "Look well"})
    assert study.items.count() == 2


def test_an_empty_collection_says_what_to_do(ada, with_encoder):
    study = prepared(ada)
    assert "No held-out painting has a title" in ada.client.get(study.get_absolute_url()).text
    ada.client.post(reverse("studies:delete", args=[study.pk]))
    assert not Study.objects.exists()


def test_the_blank_sheet_does_not_name_a_painting_by_its_file():
    assert key_of(Painting(pk=7, file_name="The Night Watch.jpg")) == "painting #7"


def test_a_study_in_which_people_took_part_cannot_be_deleted(study, link, stranger):
    stranger(link).begin()
    with pytest.raises(Refusal, match="closed but not deleted"):
        design.delete_study(study=study)


@pytest.mark.parametrize(
    "title",
    ["The Artist's Café", "the artist s cafe", "THE ARTIST’S CAFÉ.", "The artist's café 2", "the_artist_s_cafe"],
)
def test_no_spelling_betrays_a_titles_source(title):
    assert preparation.disguiser(["At the Café", "Woman with a Fan", "water lilies"])(title) == "The Artist's Café"
