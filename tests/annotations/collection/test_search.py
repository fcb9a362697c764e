import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.models import Painting
from annotations.collection.search import search
from ml.text import fold
from tests.helpers import edit, import_rows


@pytest.fixture
def found(db, tmp_path):
    import_rows(
        tmp_path,
        {"id": "75.4", "title": "Le Déjeuner", "artist": "Édouard Manet", "description": "A storm of protest."},
        {"id": "75.40", "accession_number": "N-00524", "title": "Storm at Sea", "tags": "boats-and-ships"},
        {
            "id": "x",
            "title": "神奈川沖浪裏",
            "alternative_titles": "The Great Wave",
            "description": "At sea. Storm. Manet.",
        },
    )
    return lambda query: [painting.museum_id for painting in search(Painting.objects.all(), query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dejeuner EDOUARD", ["75.4"]),
        ("manet", ["75.4", "x"]),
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


WORDS = [
    "sea",
    "seal",
    "é",
    "or",
    "not",
    "near",
    "x" * 150,
    "x" * 150 + "y",
    "1e5",
    "море",
    "沖浪",
    "神奈川沖浪裏",
    "ʼa",
]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)


@given(st.lists(st.tuples(phrases, phrases), min_size=1, max_size=3), st.lists(phrases, min_size=1, max_size=2))
def test_the_index_finds_what_reading_every_entry_would_after_any_edits(found, cleo, edits, asked):
    for painting, (description, style) in zip(Painting.objects.all(), edits, strict=False):
        edit(cleo, painting, description=description, style=style)
    needles = [fold(phrase) if phrase[0] in "沖神" else f" {fold(phrase)}" for phrase in asked]
    entries = Painting.objects.values_list("museum_id", "search__text")
    expected = {key for key, text in entries if all(needle in text for needle in needles)}
    assert set(found(" ".join(f'"{phrase}"' for phrase in asked))) == expected


def test_a_description_that_is_one_long_word_is_stored_and_found(found, cleo):
    word = "".join(map(chr, range(0x4E00, 0x4E00 + 20_000)))
    edit(cleo, Painting.objects.get(museum_id="x"), description=f"z{word}")
    assert found(f"z{word[:300]}") == found(word[9_000:9_003]) == ["x"]
    assert found(f"z{word[:300]}z") == []
