import numpy as np
import pytest
import torch

from ml.engines import Subject
from ml.stored import Model
from ml.tags import measures
from ml.tags.paper.networks import small_pictures
from ml.tags.paper.recipe import RECIPE, Settings
from ml.training import CannotTrain, Dataset, TaggedWork
from tests.ml.tags.paper.scenes import SUBJECTS, scenes, workshop

WORKS, SHOWN = scenes(130)
EXAMPLES = [TaggedWork(work, frozenset(shown)) for work, shown in zip(WORKS, SHOWN, strict=True)]
QUICK = {"autoencoder_epochs": 3, "epochs": 10, "learning_rate": 0.003}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    trained = RECIPE.train(Dataset(EXAMPLES[:100]), Settings(**QUICK), workshop(tmp_path_factory.mktemp("cache")))
    return Model.from_bytes(trained.to_bytes())


def test_it_finds_the_subjects_of_new_pictures(model, tmp_path):
    suggestions = RECIPE.load(model, workshop(tmp_path)).suggest(WORKS[100:])
    _scores, chosen = measures.scores_of(suggestions, SUBJECTS)
    assert measures.micro(measures.marks_of(SHOWN[100:], SUBJECTS), chosen).f1 > 0.85
    assert all([tag.score for tag in tags] == sorted((tag.score for tag in tags), reverse=True) for tags in suggestions)


def test_only_fine_tuning_changes_the_encoder(tmp_path):
    def encoder_after(**options):
        settings = Settings(**QUICK | {"autoencoder_epochs": 1} | options)
        return RECIPE.train(Dataset(EXAMPLES[:30]), settings, workshop(tmp_path)).arrays["0.0.weight"]

    frozen = encoder_after(fine_tune=False, epochs=1)
    assert np.array_equal(frozen, encoder_after(fine_tune=False, epochs=2))
    assert not np.array_equal(frozen, encoder_after(fine_tune=True, epochs=1))


def test_the_scorer_is_the_suggested_score_with_a_gradient(model, tmp_path):
    engine = RECIPE.load(model, workshop(tmp_path))
    pictures = (small_pictures(WORKS[:1]) / 255).requires_grad_()
    logit = engine.scorer("moon").score(pictures)
    logit.sum().backward()
    (moon,) = (tag for tag in engine.suggest(WORKS[:1])[0] if tag.label == "moon")
    assert torch.sigmoid(logit).item() == pytest.approx(moon.score, abs=1e-4)
    assert pictures.grad.abs().sum() > 0
    assert engine.scorer("zebra") is None


def test_tags_go_by_their_names_of_today(model, tmp_path):
    before = {tag.label: tag.score for tag in RECIPE.load(model, workshop(tmp_path)).suggest(WORKS[:1])[0]}
    engine = RECIPE.load(model, workshop(tmp_path, subjects=[Subject("Transport", ("boat", "Horse"))]))
    after = {tag.label: tag.score for tag in engine.suggest(WORKS[:1], None)[0]}
    assert after == {"Transport": max(before.pop("boat"), before.pop("horse")), **before}
    assert engine.suggest([]) == []


def test_rejections_alone_cannot_train_it(tmp_path):
    rejections = [TaggedWork(work, frozenset(), frozenset(["boat"])) for work in WORKS[:25]]
    with pytest.raises(CannotTrain, match="paintings that have tags"):
        RECIPE.train(Dataset(rejections), Settings(), workshop(tmp_path))
