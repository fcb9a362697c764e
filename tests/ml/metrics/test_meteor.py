import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.meteor_score import single_meteor_score

from ml.metrics.meteor import Meteor
from ml.metrics.scoring import score_titles
from ml.metrics.wordnet import installed_wordnet

DATABASE = {
    "index.noun": "  1 A licence.\nbrook n 1 1 @ 1 0 00000010  \ncreek n 2 0 2 0 00000020 00000010  \n"
    "goose n 1 0 1 0 00000030  \n",
    "index.verb": "bear v 1 0 1 0 00000010  \n",
    "noun.exc": "geese goose\n",
} | dict.fromkeys(["index.adj", "index.adv", "verb.exc", "adj.exc", "adv.exc"], "")


def meteor(candidate, *references):
    return score_titles([candidate], [references]).corpus()["meteor"]


@pytest.fixture(params=["folder", "zip"])
def small_wordnet(request, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for name, text in DATABASE.items():
            archive.writestr(f"wordnet/{name}", text)
        archive.extractall(tmp_path)
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path / ("wordnet" if request.param == "folder" else "wordnet.zip")))


def test_synonyms_share_a_sense_in_one_part_of_speech(small_wordnet):
    assert meteor("The Brooks", "the creek") == meteor("geese", "goose") == 100
    assert meteor("bear", "brook") == 0
    assert "WordNet synonym" in score_titles([], []).meteor_variant


def test_without_wordnet_stems_still_match_and_the_variant_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    assert meteor("brook", "creek") == 0
    assert meteor("Dancing Girls", "dance girl") == meteor("Берёзовая роща", "берёзовые рощи") == 100
    assert "WordNet is absent" in score_titles([], []).meteor_variant


def test_synonyms_from_the_real_wordnet():
    if installed_wordnet() is None:
        pytest.skip("WordNet is not installed; Debian has it as wordnet-base")
    assert meteor("Large Ships", "big ship") == meteor("Children", "kid") == meteor("Autumn", "Fall") == 100
    assert meteor("Autumn", "Winter") == meteor("as", "a") == 0


class NoSynonyms:
    def synsets(self, word):
        return []


unrepeated_words = st.lists(st.sampled_from(["a", "mill", "on", "the", "river", "at", "dusk"]), unique=True)


@given(unrepeated_words, unrepeated_words)
def test_it_equals_nltks_where_only_one_alignment_exists(candidate, reference):
    expected = single_meteor_score(reference, candidate, wordnet=NoSynonyms())
    is_perfect = bool(candidate) and candidate == reference
    assert Meteor(None).score(tuple(candidate), [tuple(reference)]) == pytest.approx(1 if is_perfect else expected)


def test_a_repeated_word_is_matched_where_it_makes_fewest_chunks():
    in_one_chunk = 100 * (10 * 0.4 / (1 + 9 * 0.4)) * (1 - 0.5 / 2**3)
    assert meteor("the mill and the river", "the river") == pytest.approx(in_one_chunk)
    assert meteor("the river and the mill", "the river") == pytest.approx(in_one_chunk)


def test_the_best_reference_counts():
    assert meteor("Dawn", "A Mill", "dawn") == 100
