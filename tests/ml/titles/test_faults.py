import pytest

from ml.engines import ScoredTitle
from ml.titles.faults import different_ideas, is_malformed
from ml.titles.lexicon import read_lexicon


@pytest.mark.parametrize(
    "title",
    [
        *["Portrait of the", "Guitar with Guitar", "Flowers and Flower", "Water Lilies 2", "Untitled", "", "Of a Man"],
        *["The the Mill", "Man with a of Hat", "Retrato de", "Девушка с", "La Premi?re", "Mill (Study", "Mill,"],
    ],
)
def test_malformed(title):
    assert is_malformed(title)


def test_sound_titles_pass():
    sound = ["Saint Peter and Saint Paul", "Charles I", "The Open Door", "Paris, 1867", "富士山", "Mulher com leque"]
    assert [title for title in [*sound, *(entry.title for entry in read_lexicon())] if is_malformed(title)] == []


def chosen(*texts, count):
    ranked = [ScoredTitle(text, 1 / rank) for rank, text in enumerate(texts, 1)]
    return [title.text for title in different_ideas(ranked, count)]


def test_rewordings_make_way_for_other_ideas():
    ranked = ["Portrait of a Woman", "Portrait of a Young Lady", "Portrait of a Seated Woman", "Reverie", "The Fan"]
    assert chosen(*ranked, count=3) == ["Portrait of a Woman", "Reverie", "The Fan"]


def test_a_close_title_fills_a_short_list_but_the_same_idea_never_does():
    ranked = ["Portrait of a Woman", "Portrait of a Lady", "Portrait of a Seated Woman", "Reverie"]
    assert chosen(*ranked, count=5) == ["Portrait of a Woman", "Portrait of a Seated Woman", "Reverie"]
