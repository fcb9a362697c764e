from dataclasses import replace

import pytest

from ml.progress import no_progress
from ml.tags.mining.candidates import candidates, frequent_phrases
from ml.tags.mining.itemsets import Concordance, TooManyItemsets
from ml.tags.mining.mentions import mentions
from ml.tags.mining.sentences import read
from ml.tags.mining.survey import survey
from tests.ml.tags.paper.scenes import SUBJECTS, description, scenes, workshop

WORKS, SHOWN = scenes(80)
TEXTS = [description(number, shown) for number, shown in enumerate(SHOWN)]


def found_in(folder, texts, works=WORKS, more_stop_words="", **options):
    descriptions = read(texts)
    return candidates(
        frequent_phrases(descriptions, None, more_stop_words), works, descriptions, workshop(folder), **options
    )


def labels_in(*args, **options):
    return [candidate.itemset.label for candidate in found_in(*args, **options)]


def test_what_can_be_seen_comes_before_what_is_merely_frequent(tmp_path):
    found = found_in(tmp_path, TEXTS)
    assert {candidate.itemset.label for candidate in found[:4]} == set(SUBJECTS)
    assert min(candidate.learnt for candidate in found[:4]) > 0.9 > max(candidate.learnt for candidate in found[4:])
    assert all(found[0].itemset.label in SHOWN[row] for row in found[0].examples)


def test_names_are_proposed_whole(tmp_path):
    texts = [
        text.replace("a horse", "St George").replace("a moon", "a full moon").replace("a boat", "John the Baptist")
        for text in TEXTS
    ]
    assert set(labels_in(tmp_path, texts)[:4]) == {"St George", "full moon", "John the Baptist", "tree"}


def test_the_artist_is_no_subject(tmp_path):
    texts = [text.replace("a boat", "Canaletto") for text in TEXTS]
    works = [replace(w, artist="CANALETTO" if "boat" in s else "") for w, s in zip(WORKS, SHOWN, strict=True)]
    assert "Canaletto" in labels_in(tmp_path, texts)
    assert "Canaletto" not in labels_in(tmp_path, texts, works)


def test_portuguese_descriptions_of_one_artist(tmp_path):
    names = {"boat": "barcos à vela", "horse": "cavalo", "moon": "noite", "tree": "árvores"}
    texts = [
        " ".join(["Composição em tons de terra.", *(f"Vê-se {names[s]} ao fundo." for s in shown)]) for shown in SHOWN
    ]
    works = [replace(work, artist="Portinari") for work in WORKS]
    assert {"barcos à vela", "cavalo", "noite", "árvores"} <= set(labels_in(tmp_path, texts, works, "vê fundo"))


def test_decided_phrases_and_more_stop_words_are_left_out(tmp_path):
    labels = labels_in(tmp_path, TEXTS, more_stop_words="Horses, trees", decided={frozenset(["boat"])})
    assert set(labels) & set(SUBJECTS) == {"moon"}


def test_boilerplate_shortens_the_phrases_unless_a_support_was_asked_for():
    boilerplate = " ".join(f"w{a}{b}" for a in "bcdfg" for b in "bcdfghjklm")
    descriptions = read([f"{text} A {boilerplate}." for text in TEXTS[:10]])
    assert max(len(itemset.lemmas) for itemset in frequent_phrases(descriptions, None, "")) == 2
    with pytest.raises(TooManyItemsets):
        frequent_phrases(descriptions, 0.01, "")


def test_a_long_sentence_is_quoted_around_the_phrase():
    concordance = Concordance(read([f"A {'very ' * 100}old boat {'far ' * 100}away."]))
    ((before, phrase, after),) = (mention.quotation for mention in mentions(frozenset(["boat"]), concordance))
    assert (before[:6], phrase, after[-5:]) == ("…very ", "boat", " far…")
    assert len(before + after) < 250


def test_the_survey_has_rules_and_a_level_for_each_support():
    descriptions = read(["A red boat. A red dog.", "A red boat. A cat."])
    found = survey(descriptions, 0.5, with_stop_words=False, more_stop_words="", longest=2, progress=no_progress)
    assert [(each["label"], each["paintings"]) for each in found["itemsets"]] == [
        ("red", 2),
        ("boat", 2),
        ("red boat", 2),
    ]
    assert [(rule["given"], rule["then"], rule["confidence"], rule["lift"]) for rule in found["rules"]] == [
        ("boat", "red", 1, pytest.approx(4 / 3)),
        ("red", "boat", pytest.approx(2 / 3), pytest.approx(4 / 3)),
    ]
    at_a_tenth = [level for level in found["levels"] if level["support"] == 0.1]
    assert [(level["itemsets"], level["tags_per_painting"]) for level in at_a_tenth] == [(3, 3), (6, 6)]
    assert at_a_tenth[0]["compound_lift"] == pytest.approx(4 / 3)
