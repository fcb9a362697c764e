import pytest

from ml.text import label_key, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Le Déjeuner sur l’herbe", ["le", "dejeuner", "sur", "l", "herbe"]),
        ("KRØYER, Peder", ["kroyer", "peder"]),
        ("Straße_1900.12", ["strasse", "1900", "12"]),
        ("Грачи прилетели", ["грачи", "прилетели"]),
        ("किला, काली", ["किला", "काली"]),
        ("がくや", ["がくや"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_labels_differ_by_accents_but_not_by_case_or_hyphens():
    assert label_key("Still-Life") == label_key("still  life")
    assert label_key("maçã") != label_key("maca")
    assert label_key("-") != label_key("_")


def test_plain_ascii_is_parted_into_words_as_other_text_is():
    text = "".join(f"A{chr(code)}b" for code in range(128))
    assert words(text) == words(f"{text} é")[:-1]
