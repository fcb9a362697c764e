"""METEOR by the formula of Banerjee and Lavie (2005), which the artionyms paper prints."""

from collections.abc import Sequence
from functools import cache

import regex

from ml.metrics.tokens import Tokens
from ml.metrics.wordnet import WordNet

EXACT, STEM, SYNONYM = range(3)

_CYRILLIC = regex.compile(r"\p{Cyrillic}")

Link = tuple[int, int]  # a word's place in the candidate, and its match's in the reference


class Meteor:
    def __init__(self, wordnet: WordNet | None) -> None:
        import snowballstemmer  # with all its languages, for which the web process has no use

        self._wordnet = wordnet
        self._english, self._russian = snowballstemmer.stemmer("english"), snowballstemmer.stemmer("russian")
        self._kin = cache(self._stem_and_senses)

    @property
    def variant(self) -> str:
        if self._wordnet is None:
            return "METEOR 2005 with exact and stem matches only: WordNet is absent"
        return "METEOR 2005 with exact, stem and WordNet synonym matches"

    def score(self, candidate: Tokens, references: Sequence[Tokens]) -> float:
        return max(self._against(candidate, reference) for reference in references)

    def _against(self, candidate: Tokens, reference: Tokens) -> float:
        links = _alignment(self._stages(candidate, reference))
        if not links:
            return 0.0
        chunks = sum((here - 1, there - 1) not in links for here, there in links)
        if chunks == 1 and len(links) == len(candidate) == len(reference):
            return 1.0  # as in METEOR 1.5; the penalty would halve a perfect title of one word
        precision, recall = len(links) / len(candidate), len(links) / len(reference)
        return 10 * precision * recall / (recall + 9 * precision) * (1 - 0.5 * (chunks / len(links)) ** 3)

    def _stages(self, candidate: Tokens, reference: Tokens) -> dict[Link, int]:
        """Every two words that match, with the first stage at which they do."""
        stages = {}
        others = list(enumerate(map(self._kin, reference)))
        for here, (stem, senses) in enumerate(map(self._kin, candidate)):
            for there, (other_stem, other_senses) in others:
                if stem == other_stem:
                    stages[here, there] = EXACT if candidate[here] == reference[there] else STEM
                elif not senses.isdisjoint(other_senses):
                    stages[here, there] = SYNONYM
        return stages

    def _stem_and_senses(self, word: str) -> tuple[str, frozenset[tuple[str, str]]]:
        stemmer = self._russian if _CYRILLIC.match(word) else self._english
        return stemmer.stemWord(word), self._wordnet.senses(word) if self._wordnet else frozenset()


def _alignment(stages: dict[Link, int]) -> set[Link]:
    """Uses each word once: stage by stage, and within one the longest runs first, which keeps the chunks few."""
    starts: dict[Link, Link] = {}
    run_lengths: dict[Link, int] = {}
    for here, there in stages:  # in the candidate's order
        start = starts[here, there] = starts.get((here - 1, there - 1), (here, there))
        run_lengths[start] = here - start[0] + 1

    partners: dict[int, int] = {}
    taken = set()
    for here, there in sorted(stages, key=lambda link: (stages[link], -run_lengths[starts[link]], starts[link])):
        if here not in partners and there not in taken:
            partners[here] = there
            taken.add(there)
    return set(partners.items())
