import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.models import Painting
from annotations.collection.search import search
from tests.helpers import import_rows


@pytest.fixture
def found(db, tmp_path):
    import_rows(
        tmp_path,
        {"id": "75.4", "title": "Le Déjeuner", "artist": "Édouard Manet", "description": "A storm of protest."},
        {"id": "75.40", "accession_number": "N-00524", "title": "Storm at Sea", "tags": "boats-and-ships"},
        {"id": "x", "title": "神奈川沖浪裏", "alternative_titles": "The Great Wave", "description": "At sea. Storm."},
    )
    return lambda query: [painting.museum_id for painting in search(Painting.objects.all(), query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dejeuner EDOUARD", ["75.4"]),
        ("storm", ["75.40", "x", "75.4"]),
        ('"storm at sea"', ["75.40"]),
        ("75.4", ["75.4", "75.40"]),
        ("n-00524", ["75.40"]),
        ("ship", ["75.40"]),
        ("great wav", ["x"]),
        ("沖浪", ["x"]),
        ("torm", []),
        ("%", []),
    ],
)
def test_search(found, query, expected):
    assert found(query) == expected


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_more_words_never_find_more(found, extra):
    assert set(found(f"storm {extra}")) <= set(found("storm"))
