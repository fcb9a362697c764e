"""What the descriptions yield at each minimum support, and which words go together."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from ml.progress import Progress
from ml.tags.mining.itemsets import Supports, TooManyItemsets, frequent, labelled, lift, tag_matrix
from ml.tags.mining.sampling import spread
from ml.tags.mining.sentences import Description

SUPPORTS = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
SENTENCES_PLOTTED = 8_000  # roughly, at most
CONFIDENCE = 0.5  # the least for a rule


class Level(TypedDict):
    support: float
    with_stop_words: bool
    itemsets: int
    rules: int
    tags_per_painting: float
    tags_margin: float  # half of the 95% confidence interval
    lift: float
    compound_lift: float | None  # of the itemsets with several words


class Pattern(TypedDict):
    label: str
    words: int
    support: float
    lift: float
    paintings: int


class Rule(TypedDict):
    given: str
    then: str
    support: float
    confidence: float
    lift: float


class Survey(TypedDict):
    descriptions: int
    sentences: int
    itemsets: list[Pattern]  # the commonest first
    rules: list[Rule]  # the highest lift first
    levels: list[Level]


def survey(
    descriptions: Sequence[Description],
    support: float,
    *,
    with_stop_words: bool,
    more_stop_words: str,
    longest: int,
    progress: Progress,
) -> Survey:
    """Raises `TooManyItemsets` for `support` alone. The levels end where there would be too many."""
    progress("Mining the descriptions", 0, 1)
    supports = frequent(
        descriptions, support, with_stop_words=with_stop_words, more_stop_words=more_stop_words, longest=longest
    )
    itemsets = labelled(supports, descriptions)
    counts = tag_matrix(list(supports), descriptions).sum(axis=0).tolist()
    labels = {itemset.lemmas: itemset.label for itemset in itemsets}
    rules: list[Rule] = [
        {"given": labels[given], "then": labels[then], "support": both, "confidence": confidence, "lift": its_lift}
        for given, then, both, confidence, its_lift in _rules(supports)
    ]
    sentences = sum(map(len, descriptions))
    sample = spread(descriptions, math.ceil(len(descriptions) * SENTENCES_PLOTTED / max(1, sentences)))
    return {
        "descriptions": len(descriptions),
        "sentences": sentences,
        "itemsets": [
            {
                "label": itemset.label,
                "words": len(itemset.lemmas),
                "support": itemset.support,
                "lift": itemset.lift,
                "paintings": count,
            }
            for itemset, count in zip(itemsets, counts, strict=True)
        ],
        "rules": sorted(rules, key=lambda rule: (-rule["lift"], rule["given"], rule["then"])),
        "levels": _levels(sample, more_stop_words, longest, progress),
    }


def _levels(descriptions: Sequence[Description], more_stop_words: str, longest: int, progress: Progress) -> list[Level]:
    levels: list[Level] = []
    for with_stop_words in (False, True):
        for done, support in enumerate(SUPPORTS, with_stop_words * len(SUPPORTS)):
            progress("Trying other supports", done, 2 * len(SUPPORTS))
            try:
                supports = frequent(
                    descriptions,
                    support,
                    with_stop_words=with_stop_words,
                    more_stop_words=more_stop_words,
                    longest=longest,
                )
            except TooManyItemsets:
                break
            if supports:
                levels.append(_level(descriptions, supports, support, with_stop_words))
    return levels


def _level(descriptions: Sequence[Description], supports: Supports, support: float, with_stop_words: bool) -> Level:
    tags = tag_matrix(list(supports), descriptions).sum(axis=1)
    compound_lifts = [lift(lemmas, supports) for lemmas in supports if len(lemmas) > 1]
    return {
        "support": support,
        "with_stop_words": with_stop_words,
        "itemsets": len(supports),
        "rules": len(_rules(supports)),
        "tags_per_painting": float(tags.mean()),
        "tags_margin": float(1.96 * tags.std() / math.sqrt(len(tags))),
        "lift": float(np.mean([lift(lemmas, supports) for lemmas in supports])),
        "compound_lift": float(np.mean(compound_lifts)) if compound_lifts else None,
    }


def _rules(supports: Supports) -> list[tuple[frozenset[str], frozenset[str], float, float, float]]:
    from mlxtend.frequent_patterns import association_rules
    from pandas import DataFrame

    if not supports:
        return []
    table = DataFrame({"itemsets": list(supports), "support": list(supports.values())})
    rules = association_rules(table, min_threshold=CONFIDENCE, return_metrics=["support", "confidence", "lift"])
    return list(rules.itertuples(index=False, name=None))
