import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.text import words
from ml.titles.house_style import HouseStyle
from ml.titles.language import language_of

ENGLISH = HouseStyle.learn(["The Château at Noon", "Château", "Pont-Neuf in the Rain", "a walk in the park"])
PORTUGUESE = ["Vista de Lisboa", "Mulher com leque", "Natureza-morta com maçãs", "A vida é breve", "Mãe e filho"]


@pytest.mark.parametrize(
    ("plain", "dressed"),
    [
        ("the artist s cafe", "The Artist's Café"),
        ("self portrait with his dog", "Self-Portrait with His Dog"),
        ("VIEW OF THE CHATEAU", "View of the Château"),
        ("the pont neuf", "The Pont-Neuf"),
        ("trompe l oeil", "Trompe l'Oeil"),
        ("landscape: the  mill (a sketch)", "Landscape: The Mill (A Sketch)"),
        ("Night at McSorley's bar", "Night at McSorley's Bar"),
        ("charles iv", "Charles IV"),
        ("", ""),
    ],
)
def test_english_titles_get_capitals_accents_and_marks(plain, dressed):
    assert ENGLISH.dress(plain) == dressed


def test_a_portuguese_collection_keeps_its_own_habits():
    style = HouseStyle.learn(PORTUGUESE)
    assert style.dress("natureza morta com macas e leque de lisboa") == "Natureza-morta com maçãs e leque de Lisboa"


def test_an_english_collection_may_prefer_sentence_case():
    style = HouseStyle.learn([f"A quiet evening with {what} near Oxford" for what in ("boats", "cows", "sheep")])
    assert style.dress("cows near oxford") == "Cows near Oxford"
    assert style.dress("quiet evening") == "Quiet evening"


@pytest.mark.parametrize(
    ("titles", "language"),
    [
        ([], "en"),
        (["Roses", "Winter"], "en"),
        (["Roses", "Winter Evening", "Place de la Concorde", "Old Mill"], "en"),
        (["Le Pont de l'Europe", "Femme à la rose", "Nature morte aux pommes", "Portrait de femme"], "fr"),
        (PORTUGUESE, "pt"),
        (["Stillleben mit Äpfeln", "Blick auf das Meer"], "de"),
        (["Сирень", "Зимний вечер"], "ru"),
        (["富士山", "湖畔"], ""),
        (["Talvimaisema", "Tyttö ja kissa"], ""),
    ],
)
def test_the_language_is_recognised(titles, language):
    assert language_of(titles) == language


def test_a_style_survives_being_stored():
    assert HouseStyle(**json.loads(json.dumps(asdict(ENGLISH)))) == ENGLISH


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["the", "s", "l", "cafe", "Self", "portrait", "й", "富士", "-", ":", "IV", "2"])))
def test_dressing_changes_no_word(pieces):
    title = " ".join(pieces)
    assert words(ENGLISH.dress(title)) == words(title)
