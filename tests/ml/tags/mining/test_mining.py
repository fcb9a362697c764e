import time
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.tags.mining.itemsets import TooManyItemsets, frequent, mine, tag_matrix
from ml.tags.mining.languages import languages
from ml.tags.mining.sentences import read


def labels(texts, support=0.01, **options):
    return {itemset.label for itemset in mine(read(texts), support, **options)}


def items(text, language=""):
    return [sentence.items(with_stop_words=False) for sentence in read([text], language)[0]]


def test_each_sentence_is_a_transaction_of_lemmas():
    text = "The men carry St. John's lambs, c. 1650.Two children were painted in the 17th century"
    assert items(text) == [{"man", "carry", "saint", "john", "lamb", "c"}, {"two", "child", "paint", "century"}]


def test_singular_and_plural_are_one_word():
    assert items("Paintings of leaves.") == items("A painting of a leaf.")
    assert items("Os rios e as mãos.", "pt") == items("O rio e a mão.", "pt") == [{"rio", "mão"}]


def test_subjects_that_common_stop_lists_delete_are_kept():
    assert items("The man has his back to the fire, and a face is in front.") == [
        {"man", "back", "fire", "face", "front"}
    ]
    assert items("É noite, e a menina está com o menino.") == [{"noite", "menina", "menino"}]


def test_a_saint_is_told_from_the_verb():
    assert items("São duas as aves de São Francisco.", "pt") == [{"dois", "ave", "santo", "francisco"}]


def test_each_description_is_read_in_its_own_language():
    texts = ["Um homem com as mãos na cabeça.", "Retrato de uma mulher.", "A woman with her hands on the head.", "Céu"]
    assert [description[0].language.code for description in read(texts)] == ["pt", "pt", "en", "pt"]


@pytest.mark.parametrize("code", languages())
def test_every_language_has_a_dictionary(code):
    assert read(["Madonna"], code)[0][0].language.code == code


@pytest.mark.parametrize(
    "text",
    [
        '<p>A <em class="x">caf&eacute;</em> at night</p><p>Boats <a href="https://example.org/a">drift</a></p>',
        "&lt;p&gt;A caf&amp;eacute; at night&lt;/p&gt;Boats drift",
        "<style>p { color: red }</style>A cafe\u0301 at\nnight<br/>Boats drift https://example.org/boats",
    ],
)
def test_markup_is_not_prose(text):
    assert items(text) == items("A café at night. Boats drift.")


def test_tags_read_as_their_sentences_say_them():
    texts = [
        "Here the Virgin and Child sit under a tree.",
        "Angels crown the Virgin and Child.",
        "A child, asleep, is shown to the Virgin by two angels.",
        "Angels sing, far from the tree.",
    ]
    assert labels(texts) >= {"Virgin and Child", "Child", "angels", "angels, Virgin"}


def test_portuguese_phrases_keep_their_small_words():
    assert "chapéu de palha" in labels(["Homem com chapéu de palha.", "Menino usa chapéu de palha e sorri."])


def test_stop_words_are_an_option_and_labels_stay_distinct():
    descriptions = read(["The Virgin and Child.", "A Virgin and Child."])
    kept = mine(descriptions, 0.5, with_stop_words=True)
    assert len(mine(descriptions, 0.5)) == 3
    assert len({itemset.label for itemset in kept}) == len(kept) == 7


def test_support_and_lift():
    descriptions = read(["A red boat. A dog.", "A red boat. A red dog."])
    found = {itemset.label: itemset for itemset in mine(descriptions, 0.5)}
    assert (found["red boat"].support, found["red boat"].lift) == pytest.approx((0.5, 0.5 / (0.75 * 0.5)))
    assert found["red"].lift == 1


def test_a_tag_needs_its_words_in_one_sentence():
    descriptions = read(["A red boat.", "A red dog. A boat.", ""])
    tags = [frozenset(["red", "boat"]), frozenset(["boat"]), frozenset(["zebra"])]
    assert tag_matrix(tags, descriptions).tolist() == [[True, True, False], [False, True, False], [False] * 3]


@pytest.mark.parametrize("texts", [[], [""], ["1650 – 1652"], ["the of and"] * 3])
def test_nothing_to_mine(texts):
    assert mine(read(texts), 0.01) == []


def test_a_tiny_support_is_refused_quickly():
    sentence = " ".join(f"w{a}{b}" for a in "bcdfghjklm" for b in "bcdfghjklmnpqrstvxz")
    descriptions = read([sentence] * 2)
    started = time.process_time()
    with pytest.raises(TooManyItemsets, match="Raise the support"):
        frequent(descriptions, 1e-9, longest=5)
    assert time.process_time() - started < 3


NOUNS = ["boat", "dog", "horse", "moon", "tree", "window"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sets(st.sampled_from(NOUNS), min_size=1), min_size=1, max_size=12), st.integers(2, 6))
def test_it_finds_what_counting_finds(transactions, fewest):
    counts = {
        frozenset(nouns): sum(set(nouns) <= transaction for transaction in transactions)
        for size in (1, 2, 3)
        for nouns in combinations(NOUNS, size)
    }
    found = frequent(read([" ".join(sorted(t)) for t in transactions], "en"), fewest / len(transactions))
    assert found == {nouns: count / len(transactions) for nouns, count in counts.items() if count >= fewest}
