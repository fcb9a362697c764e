"""Museums keep what a release trained, so it must suggest the same in every later one. Never remake these files."""

from pathlib import Path

import pytest

from ml import stored
from ml.engines import Subject
from ml.stored import Model, UnreadableModel
from ml.tags.default import recipe as tags
from ml.titles.default import recipe as titles
from ml.training import Workshop
from tests.made_up_paintings import embed, painting_of

RELEASED = Path(__file__).with_name("released")
WORKSHOP = Workshop(embed, embed, Path(), [Subject("Group B"), Subject("Group C")])


def best(recipe, file, shown):
    engine = recipe.load(Model.from_bytes((RELEASED / file).read_bytes()), WORKSHOP)
    return [found[0] for found in engine.suggest([painting_of(each) for each in shown])]


def test_titles_of_0_2_0():
    found = best(titles.RECIPE, "titles-default-0.2.0.safetensors", ["skull", "boat"])
    assert [title.text for title in found] == ["Natureza-morta com caveira", "Barco de pesca na praia"]


def test_tags_of_0_2_0():
    found = best(tags.RECIPE, "tags-default-0.2.0.safetensors", ["skull", "snow"])
    assert [(tag.label, tag.suggested) for tag in found] == [("Group B", True), ("Group C", True)]


def test_a_later_releases_model_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(stored, "FORMAT_VERSION", stored.FORMAT_VERSION + 1)
        content = Model().to_bytes()
    with pytest.raises(UnreadableModel, match="later release"):
        Model.from_bytes(content)
