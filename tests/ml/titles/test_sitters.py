import pytest

from ml.titles.house_style import HouseStyle
from ml.titles.sitters import names_sitter

ENGLISH = HouseStyle()


@pytest.mark.parametrize(
    "title",
    [
        *["madame cezanne", "Count Christoph I Of Baden", "portrait of walt whitman", "Mrs Green", "Lady Hamilton"],
        *["portrait of john", "portrait of rose", "Equestrian Portrait of Napoleon", "portrait of a. b. chase"],
        *["the artist s wife", "My Mother", "Portrait of a Man, Probably Isaac Massa", "Queen Charlotte"],
        *["thomas hobbes by the sea", "Prince of Orange", "the queen of hungary on horseback"],
    ],
)
def test_a_title_that_announces_a_sitter_suits_no_picture(title):
    assert names_sitter(title, ENGLISH, shows_people=False)


@pytest.mark.parametrize("title", ["leo tolstoy", "Susan on a Balcony", "Catherine the Great", "yves saint laurent"])
def test_a_bare_name_is_a_sitters_where_people_are_shown(title):
    assert names_sitter(title, ENGLISH)


def test_a_bare_name_is_a_places_where_none_are():
    assert not names_sitter("the bridge at argenteuil", ENGLISH, shows_people=False)


@pytest.mark.parametrize(
    "title",
    [
        *["Portrait of a Man Holding a Letter", "self portrait with a pipe", "Lady in Gray", "The Laughing Cavalier"],
        *["St Bonaventure", "saint jerome reading", "Venus at Her Mirror", "Judith and Holofernes", "King David"],
        *["The Queen of Heaven", "The Lady of the Lake"],
    ],
)
def test_descriptions_saints_and_myths_name_no_sitter(title):
    assert not names_sitter(title, ENGLISH)


@pytest.mark.parametrize(
    ("named", "plain"),
    [
        (["Retrato de Pedro Costa", "Maria Silva", "Dona Amélia"], ["Retrato de uma mulher", "Menina com flores"]),
        (["Портрет Льва Толстого", "Лев Толстой", "Портрет А. Чехова"], ["Портрет женщины", "Девочка с персиками"]),
        (["Bildnis Anna Schulz", "Max Liebermann"], ["Bildnis einer Dame", "Mädchen mit Hut"]),
    ],
)
def test_sitters_in_other_languages(named, plain):
    style = HouseStyle.learn(named + plain)
    assert [title for title in named + plain if names_sitter(title, style)] == named
