import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

from ml.titles.default.grammar import Grammar
from ml.titles.default.ngrams import Mentions, Ngrams
from ml.titles.faults import is_malformed
from ml.titles.house_style import HouseStyle
from ml.titles.lexicon import read_lexicon, read_repertoire

TITLES = [
    *["portrait of a woman", "woman with a fan", "lady in red", "self portrait", "the adoration of the magi"],
    *["still life with pears", "pears and grapes", "the seine at argenteuil", "the seine", "forest in the woods"],
    *["old mill at dusk", "view of the old mill", "a woman looking at the sea"],
]


def phrases(*titles):
    return [tuple(title.split()) for title in titles]


GRAMMAR = Grammar(phrases(*TITLES), HouseStyle())


def test_the_product_of_two_vectors_is_their_cider():
    references = phrases(*TITLES)
    candidates = phrases("portrait of a lady", "woman with a hat", "lady in red") + references[3:]
    _mean, scores = Cider().compute_score(
        *({row: [" ".join(phrase)] for row, phrase in enumerate(side)} for side in (references, candidates))
    )
    ngrams = Ngrams(references, [])
    products = (ngrams.vectors(candidates) * ngrams.vectors(references)).sum(axis=1)
    assert products[2:] / 4 == pytest.approx(scores[2:] / 10, abs=0.01)
    # An n-gram that no title has counts as rarer here than the toolkit makes it in so small a corpus.
    assert all(0 < product / 4 < score / 10 for product, score in zip(products[:2], scores, strict=False))


@settings(derandomize=True, max_examples=30)
@given(st.lists(st.integers(0, len(TITLES) + 1)), st.lists(st.integers(0, 60), unique=True))
def test_mentions_are_what_scipy_would_pick(rows, columns):
    ngrams, asked = Ngrams(phrases(*TITLES), []), phrases(*TITLES, "", "unheard of words")
    matrix, rows, columns = ngrams.vectors(asked), np.array(rows, np.intp), np.array(columns, np.intp)
    for mentions in (Mentions.of(matrix, rows), ngrams.mentions([asked[row] for row in rows])):
        picked, found = np.zeros((len(rows), len(columns))), ngrams.among(mentions, columns)
        picked[found.phrases, found.ngrams] = found.weights
        assert np.array_equal(picked, matrix.toarray()[rows][:, columns])


def test_parts_stand_on_their_own():
    parts = {" ".join(part) for part in GRAMMAR.parts("View of the Old Mill at Dusk")}
    assert {"view of the old mill", "old mill at dusk", "old mill"} <= parts
    assert not {"view", "view of the", "at dusk", "mill at"} & parts


def test_a_word_that_never_ends_a_title_ends_no_part():
    assert ("woman", "looking") not in set(GRAMMAR.parts("woman looking at the sea"))


def test_only_a_shared_word_or_its_synonym_joins_two_titles():
    tails = [tail for phrase in phrases(*TITLES) for tail in GRAMMAR.tails(phrase)]
    heads = phrases("portrait of a woman", "self portrait", "still life with pears", "the seine", "forest")
    assert {" ".join(phrase) for phrase in GRAMMAR.joined(heads, tails)} == {
        "portrait of a woman with a fan",
        "portrait of a woman in red",
        "still life with pears and grapes",
    }


def test_the_repertoire_adds_only_sound_titles():
    added = {entry.title for entry in read_repertoire()}
    assert len(added) > 1000
    assert not added & {entry.title for entry in read_lexicon()}
    assert [title for title in added if is_malformed(title)] == []
