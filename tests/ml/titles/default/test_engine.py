"""A made-up world in which a phrase is the sum of its words, and a picture the sum of what it shows."""

import itertools
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ml.engines import TITLES_PER_WORK, Work
from ml.stored import Model
from ml.text import words
from ml.titles.default.recipe import RECIPE, Settings
from ml.titles.faults import is_malformed
from ml.titles.language import ANY_FUNCTION_WORD
from ml.titles.lexicon import ideas, read_lexicon
from ml.training import CannotTrain, Dataset, TitledWork, Workshop
from ml.vectors import unit

DIMENSIONS = 96
SITTERS = ["madame cezanne", "leo tolstoy", "Count Christoph I Of Baden", "portrait of walt whitman", "carter brown"]


@cache
def word_vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=DIMENSIONS)


def embed(phrases):
    telling = ([word for word in words(phrase) if word not in ANY_FUNCTION_WORD] for phrase in phrases)
    return unit(np.array([sum(map(word_vector, found)) for found in telling]))


def picture(shown, **facts):
    return Work(embed([f"painting {shown}"])[0], **facts)


WORKSHOP = Workshop(embed, embed, Path("unused"))


def trained(rows, workshop=WORKSHOP, val=(), epochs=2):
    """Each row is a title, what its picture shows, and the artist. Keys count from 100."""
    examples = [
        TitledWork(picture(shown, artist=artist, key=key), title)
        for key, (title, shown, artist) in enumerate(rows, 100)
    ]
    return RECIPE.train(Dataset(examples, val), Settings(epochs=epochs), replace(workshop, checkpoints={}))


def loaded(model):
    def refuse(phrases):
        raise AssertionError("The museum's phrases are embedded only in training.")

    return RECIPE.load(Model.from_bytes(model.to_bytes()), replace(WORKSHOP, embed_phrases=refuse))


def texts(engine, work):
    return [title.text for title in engine.suggest([work])[0]]


ROWS = [
    ("the fisherman s lantern 2", "lantern river boat", "ada north"),
    ("the bridge at zelmora", "bridge river landscape", "ada north"),
    ("a girl with a kite", "girl kite meadow", "ada north"),
    ("study for the great siege, 1871", "siege cannon landscape", "ada north"),
    *[(name, f"portrait man {name}", "bo west") for name in SITTERS],
    *[(f"harbor nocturne {number}", f"harbor boats night{number}", "WEST, Bo") for number in range(6)],
    *[(f"sails at rest {number}", f"harbor boats day{number}", "cy south") for number in range(6)],
]


@pytest.fixture(scope="module")
def engine():
    return loaded(trained(ROWS))


def test_a_look_alike_borrows_a_title_properly_dressed_and_says_from_whom(engine):
    [titles] = engine.suggest([picture("lantern river boat fisherman", artist="Ada North")])
    assert (titles[0].text, titles[0].borrowed_from) == ("The Fisherman's Lantern", 100)


def test_what_the_collection_lacks_comes_from_the_lexicon(engine):
    [titles] = engine.suggest([picture("leda swan")])
    assert (titles[0].text, titles[0].borrowed_from) == ("Leda and the Swan", None)


def test_a_catalogued_work_is_not_told_its_own_title(engine):
    [titles] = engine.suggest([picture("lantern river boat fisherman", artist="ada north", key=100)])
    assert not any("s Lantern" in title.text or title.borrowed_from == 100 for title in titles)


def test_new_titles_are_joined_from_known_ones(engine):
    assert "Portrait of a Girl with a Kite" in texts(engine, picture("portrait girl kite"))


def test_another_artists_manner_changes_the_title_however_the_name_is_spelt(engine):
    for artist, own, other in [
        ("bo west", "Harbor Nocturne", "Sails at Rest"),
        ("South, Cy", "Sails at Rest", "Harbor Nocturne"),
    ]:
        offered = [*texts(engine, picture("harbor boats", artist=artist)), other]
        assert offered.index(own) < offered.index(other)


def test_an_artists_manner_is_heard_even_on_a_picture_unlike_that_artists(engine):
    assert "Sails at Rest" not in texts(engine, picture("girl kite meadow"))
    assert "Sails at Rest" in texts(engine, picture("girl kite meadow", artist="cy south"))


@pytest.mark.parametrize("sitter", SITTERS)
def test_no_portrait_gets_a_sitters_name_even_from_its_twin(engine, sitter):
    offered = words(" ".join(texts(engine, picture(f"portrait man {sitter}", artist="bo west"))))
    assert not {"cezanne", "leo", "tolstoy", "christoph", "baden", "walt", "whitman", "carter"} & set(offered)


def test_a_place_may_be_named_but_not_on_a_portrait(engine):
    assert "The Bridge at Zelmora" in texts(engine, picture("bridge river landscape zelmora", artist="ada north"))
    assert "Zelmora" not in " ".join(texts(engine, picture("portrait woman zelmora", artist="ada north")))


def test_dates_and_studies_for_a_named_work_are_not_lent(engine):
    offered = " | ".join(texts(engine, picture("study great siege 1871 cannon landscape", artist="ada north")))
    assert "1871" not in offered
    assert "Study for the" not in offered


def test_a_work_is_treated_alike_in_any_batch(engine, monkeypatch):
    monkeypatch.setattr("ml.titles.default.engine.BLOCK", 8)
    works = [Work(vector) for vector in unit(np.random.default_rng(0).normal(size=(20, DIMENSIONS)))]
    assert engine.suggest(works) == [engine.suggest([work])[0] for work in works]
    assert engine.suggest([]) == []


@settings(derandomize=True, deadline=None, max_examples=50)
@given(arrays(np.float32, DIMENSIONS, elements=st.floats(-1, 1, width=32)), st.sampled_from(["", "bo west", "?"]))
def test_any_picture_gets_five_sound_ideas_best_first(engine, vector, artist):
    [titles] = engine.suggest([Work(unit(vector), artist)])
    scores = [title.score for title in titles]
    assert len({ideas(title.text) for title in titles}) == len(titles) == TITLES_PER_WORK
    assert not any(is_malformed(title.text) for title in titles)
    assert scores == sorted(scores, reverse=True)
    assert all(type(score) is float and 0 <= score < 1 for score in scores)


@pytest.mark.parametrize(
    "titles",
    [
        ["Barcos no porto", "Mulher com leque", "Vaso de flores", "Manhã na serra", "Cesto com maçãs", "Rua à noite"],
        ["Зимний вечер", "Лодки на реке", "Букет сирени", "Девочка с персиками", "Дорога в лесу", "Старый дом"],
        ["富士山", "湖畔の朝", "雪の村", "睡蓮", "海辺の松", "月夜"],
    ],
)
def test_a_collection_is_answered_in_its_own_language(titles):
    engine = loaded(trained([(title, f"landscape {title}", "") for title in titles]))
    offered = texts(engine, picture(f"landscape {titles[0]}"))
    assert offered[0] == titles[0]
    assert len(offered) == TITLES_PER_WORK
    assert set(words(" ".join(offered))) <= set(words(" ".join(titles)))


def test_one_title_that_cannot_be_lent_still_leaves_something_to_suggest():
    engine = loaded(trained([("Retrato de Pedro Costa", "portrait man", "")]))
    for key in (None, 100):
        assert set(texts(engine, picture("portrait man", key=key))) <= {entry.title for entry in read_lexicon()}


def test_no_titles_no_training():
    with pytest.raises(CannotTrain, match="No painting has a title"):
        trained([])


def test_it_learns_and_the_same_seed_gives_the_same_model():
    pairs = itertools.product(["barco", "casa", "ponte", "cavalo", "igreja", "moinho"], ["lua", "neve", "chuva", "sol"])
    rows = [(f"{thing} com {weather}".capitalize(), f"{thing} {weather}", "") for thing, weather in pairs]
    val = [TitledWork(picture(shown), title) for title, shown, _artist in rows[::5]]
    rows = [row for number, row in enumerate(rows) if number % 5]
    losses = []
    workshop = replace(WORKSHOP, record_loss=lambda curve, epoch, loss: "validation" in curve and losses.append(loss))
    model = trained(rows, workshop, val, epochs=10)
    assert losses[-1] < losses[0]
    assert trained(rows, epochs=10).to_bytes() == model.to_bytes()
