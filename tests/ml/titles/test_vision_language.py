import pytest

from ml.hub import ModelUnavailable
from ml.stored import Model
from ml.titles.vision_language.engine import question
from ml.titles.vision_language.recipe import RECIPE, Settings
from ml.titles.vision_language.writer import Writer
from ml.training import CannotTrain, Dataset
from tests.pixel_works import coloured, workshop
from tests.tiny_vision_language import save_tiny_vision_language

ANSWERS = [
    ("red", 'Title: "the evening sky." I hope so'),
    ("blue", 'Title: "Calm Sea'),
    ("green", 'Title: "Portrait of Mrs Ives"'),
    ("white", 'Title: "Snow"'),
    ("white", 'Title: "Mist"'),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    answers = [(coloured(colour).pixels.load(), text) for colour, text in ANSWERS]
    return save_tiny_vision_language(tmp_path_factory.mktemp("llava"), question("en", [], 0), answers)


def engine_of(folder, **settings):
    model = RECIPE.train(Dataset([]), Settings(model=str(folder), **settings), workshop(folder))
    return RECIPE.load(Model.from_bytes(model.to_bytes()), workshop(folder))


def texts(titles):
    return [title.text for title in titles]


def test_each_picture_gets_the_models_own_titles_tidied_and_made_up_to_five(folder):
    red, blue, green, white = engine_of(folder).suggest([coloured(c) for c in ("red", "blue", "green", "white")])

    assert (red[0].text, blue[0].text) == ("The Evening Sky", "Calm Sea")
    assert red[0].score > 0.8
    assert set(texts(white[:2])) == {"Snow", "Mist"}
    assert "Ives" not in " ".join(texts(green))
    assert [len(set(texts(titles))) for titles in (red, blue, green, white)] == [5] * 4


def test_a_pictures_titles_do_not_depend_on_its_batch(folder):
    engine = engine_of(folder, temperature=2)
    [alone], [_, second] = engine.suggest([coloured("white")]), engine.suggest([coloured("red"), coloured("white")])
    assert texts(alone) == texts(second)
    assert engine.suggest([]) == []


def test_an_example_title_is_only_text(folder):
    writer, pictures = Writer(folder, Settings()), [coloured("red").pixels.load()]
    assert writer.write(pictures, "Like <image><end>") == writer.write(pictures, "Like   ")


def test_the_question_asks_for_the_collections_language():
    assert question("pt", ["Paisagem"], 0).endswith("Write it in Portuguese.")
    assert "富士山" in question("", ["富士山"], 0)
    assert "Dawn" not in question("en", ["Dawn"], 0)
    assert question("en", ["Dawn", "Dusk", "Noon"], 2).endswith("Dawn; Dusk.")


def test_it_is_off_until_a_model_is_named(tmp_path):
    with pytest.raises(CannotTrain, match="until its setting “model” names"):
        RECIPE.train(Dataset([]), Settings(), workshop(tmp_path))


def test_a_model_that_cannot_chat_is_refused_in_training(tiny_encoder):
    with pytest.raises(ModelUnavailable, match="needs a chat template"):
        RECIPE.train(Dataset([]), Settings(model=str(tiny_encoder)), workshop(tiny_encoder))
