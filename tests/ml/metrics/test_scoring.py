import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from ml.metrics.names import METRICS
from ml.metrics.scoring import CiderWeights, distinct_share, image_title_match, mean_length, score_titles, tokenise
from ml.vectors import unit

WORDS = ["a", "of", "the", "lady", "river", "café", "река", "2"]


def titles(shortest):
    return st.lists(st.sampled_from(WORDS), min_size=shortest, max_size=9).map(" ".join)


corpora = st.lists(st.tuples(titles(0), st.lists(titles(1), min_size=1, max_size=4)), min_size=1, max_size=8)


def random_corpus(size):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS, random.integers(1, 7))) for _ in range(2 * size)]
    return texts[:size], [[text] for text in texts[size:]]


def by_letters(phrases):
    return unit(np.array([[phrase.count(letter) for letter in "abc"] for phrase in phrases], np.float32))


@settings(max_examples=300)
@given(corpora)
def test_bleu_rouge_and_cider_equal_the_coco_toolkits(corpus):
    candidates, references = zip(*corpus, strict=True)
    pair = dict(enumerate(references)), {row: [candidate] for row, candidate in enumerate(candidates)}
    expected = {f"bleu{n}": s for n, s in enumerate(zip(*Bleu(4).compute_score(*pair, verbose=0), strict=True), 1)}
    expected |= {"rouge_l": Rouge().compute_score(*pair), "cider": Cider().compute_score(*pair)}

    scores = score_titles(candidates, references)

    for key, (whole, each) in expected.items():
        assert scores.corpus()[key] == pytest.approx(100 * whole, rel=1e-9, abs=1e-12), key
        assert scores.items[key] == pytest.approx(100 * np.array(each), rel=1e-9, abs=1e-12), key


@given(corpora, st.data())
def test_some_rows_score_as_they_would_alone_with_the_collections_weights(corpus, data):
    candidates, references = zip(*corpus, strict=True)
    rows = sorted(data.draw(st.sets(st.integers(0, len(corpus) - 1), min_size=1)))
    weights = CiderWeights.from_titles(references)

    alone = score_titles([candidates[row] for row in rows], [references[row] for row in rows], weights=weights)

    whole = score_titles(candidates, references)
    assert whole.corpus(rows) == pytest.approx(alone.corpus())
    assert whole.corpus(np.isin(range(len(corpus)), rows)) == pytest.approx(alone.corpus())


def test_a_single_title_has_a_cider_only_with_the_collections_weights():
    weights = CiderWeights.from_titles(["Water Lilies", "The Bathers", "Water Mill"])
    assert score_titles(["water lilies"], [["Water Lilies"]]).corpus()["cider"] == 0
    assert score_titles(["water lilies"], [["Water Lilies"]], weights=weights).corpus()["cider"] == pytest.approx(500)


@settings(max_examples=300)
@given(st.text(st.characters(max_codepoint=0x36F) | st.sampled_from("ẞệ’—№ﬁ①Ａ…\u200b")))
def test_latin_tokens_are_the_runs_of_letters_and_digits(title):
    text = unicodedata.normalize("NFKC", title).casefold()
    if "μ" not in text and "ι" not in text:  # the micro sign and the subscript iota turn into Greek letters
        assert list(tokenise(title)) == re.findall(r"[^\W_]+", text)


@pytest.mark.parametrize(
    ("title", "tokens"),
    [
        ("Cafe\u0301 de\r\nl’Été_2", "café de l été 2"),
        ("Грачи ПРИЛЕТЕЛИ!", "грачи прилетели"),
        ("富士山のｺｰﾋｰ、No.36", "富 士 山 の コ ー ヒ ー no 36"),
        ("भारत माता", "भारत माता"),
        ("별이 빛나는 밤", "별이 빛나는 밤"),
    ],
)
def test_tokens_in_other_scripts(title, tokens):
    assert tokenise(title) == tuple(tokens.split())


def test_japanese_titles_get_credit_for_the_part_they_share():
    scores = score_titles(["富士山", "富士の雪", "猫"], [["富士山"]] * 3).items["rouge_l"]
    assert scores[0] == 100 > scores[1] > scores[2] == 0


@pytest.mark.parametrize("references", [["a cab"], ["?"], ["", "a"]])
def test_a_candidate_without_words_scores_nothing(references):
    scores = score_titles(["", " \n…"], [references] * 2, embed_sentences=by_letters)
    assert set(scores.corpus().values()) == {0}


def test_no_titles_give_no_figures():
    for scores, rows in [(score_titles([], [], embed_sentences=by_letters), None), (score_titles(["a"], [["a"]]), [])]:
        assert np.isnan([*scores.corpus(rows).values(), *scores.intervals(rows)["cider"]]).all()


@pytest.mark.parametrize("references", [[], [[]], ["a title"]])
def test_every_candidate_needs_a_list_of_references(references):
    with pytest.raises(ValueError, match="list of one or more references"):
        score_titles(["a title"], references)


def test_the_metrics_of_meaning_appear_with_their_inputs():
    candidates, references = ["A", "b", ""], [["a", "b"], ["B\n"], ["a"]]
    matches = image_title_match(by_letters(["a", "bc", "a"]), candidates, by_letters)

    scores = score_titles(candidates, references, embed_sentences=by_letters, image_matches=matches)

    assert list(scores.items) == list(scores.corpus()) == list(scores.intervals()) == list(METRICS)
    assert scores.items["semantic"] == pytest.approx([50, 100, 0])
    assert scores.items["image_match"] == pytest.approx([100, 100 / 2**0.5, 0])
    assert list(score_titles(candidates, references).items) == list(METRICS)[:-2]


def test_intervals_agree_with_a_plain_bootstrap_of_the_chosen_rows():
    scores, rows, random = score_titles(*random_corpus(400)), np.arange(100, 300), np.random.default_rng(1)
    resampled = [scores.corpus(random.choice(rows, len(rows))) for _ in range(1000)]

    intervals = scores.intervals(rows)

    for key in ("bleu1", "bleu2", "meteor", "cider"):
        low, high = np.percentile([figures[key] for figures in resampled], [2.5, 97.5])
        assert intervals[key] == pytest.approx((low, high), abs=0.08 * (high - low))
    assert intervals == scores.intervals(rows) != scores.intervals(rows, seed=1)


def test_distinct_share_and_mean_length():
    suggested = ["Water Lilies", "water  lilies.", "Dawn", "A Mill at Dusk"]
    assert (distinct_share(suggested), mean_length(suggested)) == (75, 2.25)
