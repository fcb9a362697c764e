import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.titles.cleaning import is_placeholder, without_serial
from ml.titles.lexicon import read_lexicon


@pytest.mark.parametrize(
    "title",
    [
        *["Untitled", "untitled 5", "UNTITLED (Boats)", "[title not known]", "not detected 235980", "unknown title 7"],
        *["Sans titre", "Sem título", "sem titulo", "Без названия", "Ohne Titel", "o.T.", "無題", "無題3", "무제"],
        *["", " ", "?", "—", "12", "1984.3.1", "No. 5", "number 8", "Unknown", "N/A", "IMG_0042.jpg"],
    ],
)
def test_placeholders(title):
    assert is_placeholder(title)


@pytest.mark.parametrize(
    "title", ["Unknown Woman", "No Man's Land", "The Title Page", "Okitsu, from an Untitled Series", "Сирень", "富士"]
)
def test_real_titles_are_no_placeholders(title):
    assert not is_placeholder(title)


@pytest.mark.parametrize(
    ("title", "bare"),
    [
        ("water lilies 2", "water lilies"),
        ("Study for Bullfight, No.1", "Study for Bullfight"),
        ("Surya #1", "Surya"),
        ("Poplars (3)", "Poplars"),
        ("ecriture no 050319", "ecriture"),
        ("exodus 3 2", "exodus"),
        ("Этюд № 4", "Этюд"),
        ("睡蓮2", "睡蓮"),
        ("The Campaign in France, 1814", "The Campaign in France, 1814"),
        ("Self-Portrait at the Age of 63", "Self-Portrait at the Age of 63"),
        ("Charles V", "Charles V"),
        ("Moon 2", "Moon"),
        ("12", "12"),
    ],
)
def test_serial_numbers_go_and_other_numbers_stay(title, bare):
    assert without_serial(title) == bare


def test_no_starter_title_needs_cleaning():
    titles = [entry.title for entry in read_lexicon()]
    assert [title for title in titles if is_placeholder(title) or without_serial(title) != title] == []


@settings(derandomize=True, deadline=None)
@given(st.text("ab No.#(12) ", max_size=40))
def test_cleaning_only_shortens_the_end(title):
    assert " ".join(title.split()).startswith(without_serial(title))
    assert bool(without_serial(title)) == bool(title.split())
