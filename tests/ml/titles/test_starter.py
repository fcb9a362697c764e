import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ml.engines import TITLES_PER_WORK, Work
from ml.titles.lexicon import Kind, ideas, read_lexicon
from ml.titles.starter import PROMPT, StarterTitles
from ml.vectors import unit

KINDS = {entry.title: entry.kind for entry in read_lexicon()}


def random_vectors(count, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(count, 16)))


@pytest.fixture(scope="module")
def engine():
    return StarterTitles(lambda phrases: random_vectors(len(phrases)))


def suggest_for(matches):
    """The titles for a picture that matches these titles by about so many standard deviations."""
    wanted = {PROMPT.format(title): match for title, match in matches.items()}
    assert matches.keys() <= KINDS.keys()

    def embed(phrases):
        cosines = 0.02 * np.array([wanted.get(phrase, (-1) ** row) for row, phrase in enumerate(phrases)])
        return unit(np.column_stack([cosines, np.sqrt(1 - cosines**2)]))

    [titles] = StarterTitles(embed).suggest([Work(np.array([1, 0], dtype=np.float32))])
    return [title.text for title in titles]


def test_phrases_are_embedded_once_and_within_a_newcomers_patience():
    calls = []

    def embed(phrases):
        calls.append(len(phrases))
        return random_vectors(len(phrases))

    StarterTitles(embed).suggest([Work(random_vectors(1)[0])])
    assert len(calls) == 1
    assert calls[0] <= 4500


def test_a_clear_match_comes_first_however_rare():
    assert suggest_for({"Leda and the Swan": 6, "Landscape": 4})[0] == "Leda and the Swan"


def test_a_close_call_goes_to_the_conventional_title():
    assert suggest_for({"Heath": 5.3, "Landscape": 5})[:2] == ["Landscape", "Heath"]


def test_the_first_title_is_the_one_that_good_matches_agree_on():
    variants = {f"Still Life with {fruit}": 5 for fruit in ("Pears", "Plums", "Figs")}
    assert suggest_for({"Goldfish": 5.1, **variants})[0] in variants


def test_an_unprovable_claim_is_offered_but_not_first():
    titles = suggest_for({"Self-Portrait": 6, "Portrait of a Man": 4.5})
    assert titles[:2] == ["Portrait of a Man", "Self-Portrait"]


def test_rewordings_make_way_for_other_ideas():
    rewordings = {f"Portrait of a {sitter}": 6 for sitter in ("Woman", "Lady", "Young Woman", "Young Lady")}
    titles = suggest_for({**rewordings, "Woman with a Fan": 4, "Reverie": 4})
    assert len(rewordings.keys() & titles) == 1
    assert {"Woman with a Fan", "Reverie"} <= set(titles)


def test_one_pattern_does_not_fill_the_list():
    variants = {f"Still Life with {fruit}": 5 for fruit in ("Pears", "Plums", "Figs", "Grapes", "Lemons")}
    assert "Basket of Fruit" in suggest_for({**variants, "Basket of Fruit": 4})


def test_later_titles_lean_towards_the_pictures_topic():
    assert suggest_for({"Seascape": 6, "Regatta": 5, "Cowboys": 5.2})[1] == "Regatta"


def test_a_work_is_treated_alike_in_any_batch(engine):
    works = [Work(vector) for vector in random_vectors(20, seed=1)]
    assert engine.suggest(works) == [engine.suggest([work])[0] for work in works]
    assert np.array_equal(engine.match_scores(works)[7], engine.match_scores(works[7:8])[0])


def test_match_scores_are_standardised_and_follow_the_titles(engine):
    scores = engine.match_scores([Work(vector) for vector in random_vectors(3)])
    assert scores.shape == (3, len(engine.titles))
    assert scores.argmax(axis=1).tolist() == [0, 1, 2]
    assert scores.mean(axis=1) == pytest.approx(0, abs=1e-5)
    assert scores.std(axis=1) == pytest.approx(1, abs=1e-5)


def test_no_works_no_suggestions(engine):
    assert engine.suggest([]) == []
    assert engine.match_scores([]).shape == (0, len(engine.titles))


@settings(derandomize=True, deadline=None)
@given(arrays(np.float32, 16, elements=st.floats(-1, 1, width=32)))
def test_any_picture_gets_five_ideas_best_first(engine, vector):
    [titles] = engine.suggest([Work(unit(vector))])
    scores = [title.score for title in titles]
    assert len({ideas(title.text) for title in titles}) == len(titles) == TITLES_PER_WORK
    assert KINDS[titles[0].text] is not Kind.SPECULATIVE
    assert scores == sorted(scores, reverse=True)
    assert all(type(score) is float and 0 < score < 1 for score in scores)
