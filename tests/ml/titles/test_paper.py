import itertools
import math
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from ml.engines import Pixels
from ml.hub import ModelUnavailable
from ml.stored import Model
from ml.titles.paper.decoding import beam_search
from ml.titles.paper.features import GridFeatures
from ml.titles.paper.network import Captioner
from ml.titles.paper.recipe import RECIPE, Settings
from ml.titles.paper.words import END, FIRST_WORD, MAX_WORDS, START, UNKNOWN, Vocabulary
from ml.training import Dataset
from tests.pixel_works import coloured, titled, workshop
from tests.tiny_backbone import save_tiny_backbone

SMALL = Settings(heads=1, decoder_layers=1, dropout=0, epochs=40, decay_every=30, learning_rate=3e-3)
ENGLISH = titled(red="the evening sky 2", blue="Ships at Sea", lime="Portrait of Mrs Ives", white="Café in the Snow")


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return str(save_tiny_backbone(tmp_path_factory.mktemp("backbone")))


@pytest.fixture(scope="module")
def model(backbone, tmp_path_factory):
    trained = RECIPE.train(Dataset(ENGLISH), replace(SMALL, backbone=backbone), workshop(tmp_path_factory.mktemp("c")))
    return Model.from_bytes(trained.to_bytes())


@pytest.mark.parametrize("greedy", [True, False])
def test_it_learns_each_pictures_title_and_lends_no_sitter(model, tmp_path, greedy):
    model = replace(model, facts=model.facts | {"settings": model.facts["settings"] | {"greedy": greedy}})

    red, blue, lime, white = suggested = RECIPE.load(model, workshop(tmp_path)).suggest([e.work for e in ENGLISH])

    assert [titles[0].text for titles in (red, blue, white)] == ["The Evening Sky", "Ships at Sea", "Café in the Snow"]
    assert not any("Mrs" in title.text for title in lime)
    for titles in suggested:
        assert len({title.text for title in titles}) == 5
        assert sorted(titles, key=lambda title: -title.score) == titles
    assert not list(tmp_path.iterdir()), "only training saves features"


def test_a_russian_collection_gets_five_russian_titles(backbone, tmp_path):
    examples = titled(red="Закат над полем", blue="Буря", lime="Лес", white="Зимнее утро", black="Ночь у реки")
    model = RECIPE.train(Dataset(examples), replace(SMALL, backbone=backbone), workshop(tmp_path))
    [titles] = RECIPE.load(model, workshop(tmp_path)).suggest([coloured("red")])
    assert titles[0].text == "Закат над полем"
    assert [title.text.isascii() for title in titles] == [False] * 5


def test_the_defaults_train_as_the_paper_does(backbone, tmp_path, monkeypatch):
    rates, curves, step = [], [], torch.optim.AdamW.step

    def watched_step(optimiser):
        rates.append((optimiser.param_groups[0]["lr"], optimiser.param_groups[0]["weight_decay"]))
        step(optimiser)

    monkeypatch.setattr(torch.optim.AdamW, "step", watched_step)
    watching = workshop(tmp_path, record_loss=lambda curve, epoch, loss: curves.append(curve))
    RECIPE.train(Dataset([*ENGLISH * 4, ENGLISH[0]], ENGLISH), Settings(backbone=backbone, heads=1), watching)

    assert np.array(rates) == pytest.approx(np.array([(1e-4 * 0.1 ** (step // 2 // 3), 0) for step in range(20)]))
    assert sum("validation" in curve for curve in curves) == 10


def test_features_are_computed_once_for_each_picture_and_backbone_and_mended_if_damaged(backbone, tmp_path):
    loads = []

    def counted(colour):
        return Pixels(colour, lambda: loads.append(colour) or coloured(colour).pixels.load())

    features, pictures = GridFeatures(backbone, workshop(tmp_path)), [counted("red"), counted("blue")]
    features.save(pictures[:1], print)
    features.save(pictures, print)
    saved = features.read(pictures)
    assert loads == ["red", "blue"]
    assert saved.shape[:2] == (2, 49)

    next(tmp_path.rglob("red")).write_bytes(b"cut")
    assert torch.equal(features.read(pictures, keep=True), saved)
    features.read(pictures)
    GridFeatures(str(save_tiny_backbone(tmp_path / "other", seed=1)), workshop(tmp_path)).read(pictures[1:])
    assert loads == ["red", "blue", "red", "blue"]


def test_a_backbone_that_cannot_serve_is_refused_with_the_way_out(tmp_path, tiny_encoder):
    for name in (
        tmp_path / "gone",
        tmp_path,
        tiny_encoder,
        save_tiny_backbone(tmp_path / "v", architecture="test_vit"),
    ):
        with pytest.raises(ModelUnavailable, match=r"such as timm/resnet50\.a1_in1k"):
            GridFeatures(str(name), workshop(tmp_path))


def test_a_backbone_with_other_weights_than_in_training_is_refused(model, backbone, tmp_path):
    def with_backbone(folder):
        return replace(model, facts=model.facts | {"settings": model.facts["settings"] | {"backbone": str(folder)}})

    assert (
        RECIPE.load(with_backbone(shutil.copytree(backbone, tmp_path / "moved")), workshop(tmp_path)).suggest([]) == []
    )
    with pytest.raises(ModelUnavailable, match="changed since training"):
        RECIPE.load(with_backbone(save_tiny_backbone(tmp_path / "other", seed=1)), workshop(tmp_path))


@torch.no_grad()
def test_a_wide_beam_finds_every_title_with_the_likelihood_that_it_has_alone():
    torch.manual_seed(0)
    network = Captioner(SMALL, cells=4, channels=8, words=FIRST_WORD + 3).eval()
    network.next_word.bias[END] = 1
    seen = network.look(torch.randn(2, 4, 8))

    def likelihood(work, words):
        odds = network.next_word(network.write(seen[work, None], torch.tensor([[[START, *words]]]))).log_softmax(-1)
        return math.exp(odds[0, 0, range(len(words) + 1), [*words, END]].mean())

    found = beam_search(network, seen, 6, repeatable=torch.zeros(FIRST_WORD + 3, dtype=torch.bool))

    every = [words for n in (1, 2, 3) for words in itertools.permutations(range(FIRST_WORD, FIRST_WORD + 3), n)]
    for work, drafts in enumerate(found):
        expected = {words: likelihood(work, words) for words in every}
        assert {tuple(draft.words): draft.likelihood for draft in drafts} == pytest.approx(expected, abs=1e-5)


def test_the_vocabulary_keeps_accents_and_writes_japanese_without_spaces():
    vocabulary = Vocabulary.learn(["Café 富士の雪 at night"])
    assert vocabulary.decode(vocabulary.encode("雪の富士")) == "雪の富士"
    assert vocabulary.decode(vocabulary.encode("Café at night")) == "café at night"
    assert vocabulary.encode("dawn " * 99) == [START, *[UNKNOWN] * (MAX_WORDS + 1)]


def test_the_recipes_and_the_metrics_load_no_pytorch():
    modules = "ml.titles.paper.recipe, ml.titles.vision_language.recipe, ml.metrics.scoring"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)
