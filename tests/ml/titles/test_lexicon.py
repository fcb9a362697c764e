import re
from collections import Counter

import pytest

from ml.engines import TITLES_PER_WORK
from ml.text import words
from ml.titles.lexicon import LEXICON_FOLDER, Entry, Kind, expand, ideas, read_lexicon
from ml.titles.starter import SHORTLIST

LEXICON = read_lexicon()
TITLES = [entry.title for entry in LEXICON]
SMALL_WORDS = set(
    words(
        "a an the and as at by in of on to for from into with "
        "above across after against among before off over through under"
    )
)


def test_a_pattern_makes_every_combination():
    assert expand("{Red|Blue} {Square|Circle}") == ["Red Square", "Red Circle", "Blue Square", "Blue Circle"]
    assert expand("{|Old} Bridge") == ["Bridge", "Old Bridge"]
    assert expand("Pietà") == ["Pietà"]


def test_a_curators_file_is_read_with_each_title_once(tmp_path):
    (tmp_path / "own.toml").write_text(
        '[town]\ncommon = ["The {Café|Quay}"]\nspeculative = ["The cafe", "Nightfall"]', encoding="utf-8-sig"
    )
    assert read_lexicon(tmp_path) == [
        Entry("The Café", "town", Kind.COMMON),
        Entry("The Quay", "town", Kind.COMMON),
        Entry("Nightfall", "town", Kind.SPECULATIVE),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[town]\ncommon = ["The {Quay"]', "stray brace"),
        ('[town]\ncommon = ["Quay|Pier"]', "stray brace or bar"),
        ('[town]\ncommon = [" "]', "empty"),
        ('[town]\ncommon = "Quay"', "must be a list"),
        ('[town]\nusual = ["Quay"]', "usual"),
        ('common = ["Quay"]', "heading"),
        ("[town]\ncommon = [Quay]", "line 2"),
    ],
)
def test_a_mistake_names_its_file_and_cause(tmp_path, content, cause):
    (tmp_path / "own.toml").write_text(content)
    with pytest.raises(ValueError, match=rf"own\.toml.*{cause}"):
        read_lexicon(tmp_path)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Portrait of a Young Lady", "Head of a Woman"),
        ("Virgin and Child", "Madonna and Child"),
        ("Two Women", "Woman"),
        ("Flowers in a Vase", "Vase of Flowers"),
        ("Ships", "The Boat"),
    ],
)
def test_rewordings_are_one_idea(one, other):
    assert ideas(one) == ideas(other)


def test_other_subjects_are_other_ideas():
    assert ideas("Portrait of a Man") != ideas("Portrait of a Woman")
    assert ideas("The View") != ideas("A Study")


def test_every_file_says_that_a_model_wrote_it():
    for path in LEXICON_FOLDER.glob("*.toml"):
        assert "# Model-written" in path.read_text(encoding="utf-8").partition("\n\n")[0], path.name


def test_titles_are_in_title_case():
    for title in TITLES:
        first, *others = title.split()
        assert first[0].isupper(), title
        assert all(word in SMALL_WORDS or not word.islower() for word in others), title
        assert not any(word.istitle() and word.lower() in SMALL_WORDS for word in others), title


def test_titles_are_whole_phrases():
    for title in TITLES:
        telling = [word for word in words(title) if word not in SMALL_WORDS]
        assert words(title)[-1] not in SMALL_WORDS, title
        assert len(telling) == len(set(telling)), title
        assert not re.search(r"\d|untitled|\ba [aeio]|\ban [^aeiou]", title, re.IGNORECASE), title


def test_what_a_picture_cannot_prove_is_speculative():
    claims = [entry for entry in LEXICON if re.search("Self-Portrait|Artist's|Seine|in Paris|Rome$", entry.title)]
    assert {entry.kind for entry in claims} == {Kind.SPECULATIVE}


@pytest.mark.parametrize(
    "subjects",
    [
        pytest.param(["Madonna", "Saint", "Crucifixion"], id="Renaissance"),
        pytest.param(["Vanitas", "Venus", "Fête Galante"], id="Baroque and Rococo"),
        pytest.param(["Kabuki", "Courtesan", "Fuji"], id="Ukiyo-e"),
        pytest.param(["Shipwreck", "Ruins", "Moonlit"], id="Romanticism"),
        pytest.param(["Peasant", "Harvest", "Workers"], id="Realism"),
        pytest.param(["Sphinx", "Dream", "Poster"], id="Symbolism and Art Nouveau"),
        pytest.param(["Garden", "Boulevard", "Bathers"], id="Impressionism to Fauvism"),
        pytest.param(["Guitar", "Harlequin", "Cubist"], id="Cubism"),
        pytest.param(["Composition", "Drips", "Color Field"], id="Expressionism and abstraction"),
        pytest.param(["Comic", "Stripes", "Square"], id="Pop Art and Minimalism"),
        pytest.param(["Bamboo", "Mandala", "Krishna", "Shahnama"], id="Asian scrolls and miniatures"),
        pytest.param(["Cowboys", "Mural", "Surreal"], id="the Americas and Surrealism"),
    ],
)
def test_each_style_group_has_first_titles(subjects):
    leading = [entry.title for entry in LEXICON if entry.kind is not Kind.SPECULATIVE]
    for subject in subjects:
        assert any(subject in title for title in leading), subject


def test_any_shortlist_holds_enough_different_ideas():
    largest = Counter(map(ideas, TITLES)).most_common(TITLES_PER_WORK - 1)
    assert sum(count for _, count in largest) < SHORTLIST
