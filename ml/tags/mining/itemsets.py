"""Frequent sets of words, by mlxtend's FP-growth."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ml.tags.mining.languages import lemma_of
from ml.tags.mining.phrases import listed, phrase_for
from ml.tags.mining.sampling import spread
from ml.tags.mining.sentences import WORD, Description

LONGEST = 3
MOST_ITEMSETS = 10_000
MOST_SENTENCES = 40_000  # the tree's memory grows with them, so support is estimated from a sample of this size
FEWEST_SENTENCES = 2  # what was said once is no pattern

Supports = dict[frozenset[str], float]


class TooManyItemsets(Exception):
    def __init__(self, support: float) -> None:
        super().__init__(
            f"A minimum support of {support:g} gives more than {MOST_ITEMSETS:,} sets of words. Raise the support."
        )


@dataclass(frozen=True)
class Itemset:
    lemmas: frozenset[str]
    label: str  # as the descriptions say it, and unlike that of any other itemset
    support: float  # the share of the sentences that hold all of its words
    lift: float  # its support, over what its words' own supports would give by chance
    together: float  # the share of those sentences in which its words form a phrase


class Concordance:
    """Finds the sentences that hold a set of lemmas."""

    def __init__(self, descriptions: Sequence[Description]) -> None:
        self.sentences = [sentence for description in descriptions for sentence in description]
        self.owners = np.repeat(np.arange(len(descriptions)), [len(description) for description in descriptions])
        self._positions: defaultdict[str, set[int]] = defaultdict(set)
        for position, sentence in enumerate(self.sentences):
            for lemma in sentence.lemmas:
                self._positions[lemma].add(position)

    def positions(self, lemmas: Iterable[str]) -> list[int]:
        return sorted(set.intersection(*(self._positions[lemma] for lemma in lemmas)))


def mine(descriptions: Sequence[Description], support: float, *, with_stop_words: bool = False) -> list[Itemset]:
    """The commonest first. Raises `TooManyItemsets`."""
    return labelled(frequent(descriptions, support, with_stop_words=with_stop_words), descriptions)


def labelled(supports: Supports, descriptions: Sequence[Description]) -> list[Itemset]:
    concordance = Concordance(descriptions)
    itemsets: dict[str, Itemset] = {}
    for lemmas, its_support in supports.items():
        sentences = [concordance.sentences[position] for position in concordance.positions(lemmas)]
        label, together = phrase_for(lemmas, sentences)
        if label in itemsets:  # "Virgin and Child" once more, with its "and"
            label = listed(lemmas, sentences)
        if label in itemsets:  # one word of two languages
            label = f"{label} ({' '.join(sorted(lemmas))})"
        itemsets[label] = Itemset(lemmas, label, its_support, lift(lemmas, supports), together)
    return list(itemsets.values())


def frequent(
    descriptions: Sequence[Description],
    support: float,
    *,
    with_stop_words: bool = False,
    more_stop_words: str = "",
    longest: int = LONGEST,
) -> Supports:
    """`more_stop_words` is any text, whose words are left out in all their forms."""
    sentences = spread([sentence for description in descriptions for sentence in description], MOST_SENTENCES)
    fewest = max(FEWEST_SENTENCES, math.ceil(round(support * len(sentences), 6)))
    spoken = {sentence.language for sentence in sentences}
    unwanted = {lemma_of(word, language) for word in WORD.findall(more_stop_words) for language in spoken}
    found = _fp_growth([sentence.items(with_stop_words) - unwanted for sentence in sentences], fewest, longest)
    if found is None:
        raise TooManyItemsets(support)
    found.sort(key=lambda pair: (-pair[0], len(pair[1]), sorted(pair[1])))
    return {frozenset(lemmas): count / len(sentences) for count, lemmas in found}


def lift(lemmas: frozenset[str], supports: Supports) -> float:
    return supports[lemmas] / math.prod(supports[frozenset([lemma])] for lemma in lemmas)


def tag_matrix(tags: Sequence[frozenset[str]], descriptions: Sequence[Description]) -> NDArray[np.bool_]:
    """(descriptions, tags): whether one sentence of the description holds all of the tag's lemmas."""
    concordance = Concordance(descriptions)
    matrix = np.zeros((len(descriptions), len(tags)), bool)
    for column, lemmas in enumerate(tags):
        matrix[concordance.owners[concordance.positions(lemmas)], column] = True
    return matrix


def _fp_growth(transactions: Sequence[set[str]], fewest: int, longest: int) -> list[tuple[int, list[str]]] | None:
    """None if there are too many.

    The library's `fpgrowth` wants a dense table and collects every itemset before it returns. Its tree and its
    generator need no table, and can be stopped at the limit.
    """
    with warnings.catch_warnings():  # importing it turns on every deprecation warning
        from mlxtend.frequent_patterns.fpcommon import FPTree
        from mlxtend.frequent_patterns.fpgrowth import fpg_step

    counts = Counter(lemma for transaction in transactions for lemma in transaction)
    rank = {lemma: (count, lemma) for lemma, count in counts.items() if count >= fewest}
    if len(rank) > MOST_ITEMSETS:
        return None
    tree = FPTree(rank)
    for transaction in transactions:
        tree.insert_itemset(sorted(transaction & rank.keys(), key=rank.__getitem__, reverse=True))
    found = list(islice(fpg_step(tree, fewest, None, longest, 0), MOST_ITEMSETS + 1))
    return found if len(found) <= MOST_ITEMSETS else None
