"""Titles without training: the starter lexicon, ranked by how well each title matches the picture."""

from collections.abc import Sequence, Set
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ml.engines import TITLES_PER_WORK, EmbedPhrases, ScoredTitle, Work
from ml.text import words
from ml.titles.lexicon import Kind, ideas, read_lexicon
from ml.vectors import Vectors, best_first, unit

Scores = NDArray[np.float32]

PROMPT = "a painting of {}."
SHORTLIST = 60

# These are in standard deviations of a work's matches, so that they suit any encoder.
HEAD_START = {Kind.GENERAL: 0.9, Kind.COMMON: 0.6, Kind.SPECIFIC: 0.0, Kind.SPECULATIVE: 0.0}
VOTE_TEMPERATURE = 0.3
OFF_TOPIC_PENALTY = 0.6
REPETITION_PENALTY = 1.0
MIDDLING_MERIT = 2.5  # scores 0.5


class StarterTitles:
    def __init__(self, embed_phrases: EmbedPhrases) -> None:
        entries = read_lexicon()
        self.titles = [entry.title for entry in entries]
        self.vectors = unit(embed_phrases([PROMPT.format(title) for title in self.titles]))
        self._wordings = [_wording(title) for title in self.titles]
        self._ideas = [ideas(title) for title in self.titles]
        self._topics = np.unique([entry.topic for entry in entries], return_inverse=True)[1]
        self._head_starts = np.array([HEAD_START[entry.kind] for entry in entries], dtype=np.float32)
        self._may_lead = np.array([entry.kind is not Kind.SPECULATIVE for entry in entries])

    def match_scores(self, works: Sequence[Work]) -> Scores:
        """(works, titles): by how many standard deviations each of `titles` beats a work's mean match."""
        scores = np.empty((len(works), len(self.titles)), dtype=np.float32)
        for row, work in enumerate(works):
            scores[row] = standardised(_dot(self.vectors, work.vector))
        return scores

    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        return [self._choose(self.match_scores([work])[0]) for work in works]

    def _choose(self, matches: Scores) -> list[ScoredTitle]:
        shortlist = best_first(matches + self._head_starts, SHORTLIST)
        head_starts = self._head_starts[shortlist]
        merits = matches[shortlist] + head_starts
        votes = np.exp((merits - merits.max()) / VOTE_TEMPERATURE)

        # The wording that the good matches agree on is safer than the single best match.
        agreement = _overlaps([self._wordings[index] for index in shortlist]) @ votes
        picks = [int(np.where(self._may_lead[shortlist], agreement, -1).argmax())]
        picked_merits = [merits.max()]  # it stands for the best matches, so it takes their score

        # The others may be less conventional, but should stay on the picture's topic.
        topics = self._topics[shortlist]
        topic_votes = np.bincount(topics, votes)[topics]
        merits -= head_starts / 2 + OFF_TOPIC_PENALTY * (1 - topic_votes / topic_votes.max())
        shared_ideas = _overlaps([self._ideas[index] for index in shortlist])
        while len(picks) < TITLES_PER_WORK:
            repetition = shared_ideas[picks[-1]]
            merits = np.where(np.isclose(repetition, 1), -np.inf, merits - REPETITION_PENALTY * repetition)
            picks.append(int(merits.argmax()))
            picked_merits.append(merits.max())

        scores = 1 / (1 + np.exp(MIDDLING_MERIT - np.array(picked_merits)))
        return [
            ScoredTitle(self.titles[shortlist[pick]], float(score)) for pick, score in zip(picks, scores, strict=True)
        ]


def standardised(cosines: Scores) -> Scores:
    return (cosines - cosines.mean(axis=-1, keepdims=True)) / cosines.std(axis=-1, keepdims=True).clip(1e-12)


def _wording(title: str) -> set[str]:
    """A title's words and pairs of words."""
    singles = words(title)
    return {*singles, *map(" ".join, pairwise(singles))}


def _overlaps(word_sets: Sequence[Set[str]]) -> Scores:
    """The cosine of every pair of sets: 0 with no word in common, 1 when equal."""
    columns = {word: column for column, word in enumerate(sorted(set().union(*word_sets)))}
    bags = np.zeros((len(word_sets), len(columns)), dtype=np.float32)
    for row, word_set in enumerate(word_sets):
        for word in word_set:
            bags[row, columns[word]] = 1
    bags = unit(bags)
    return _dot(bags, bags)


def _dot(rows: Vectors, others: Vectors) -> Scores:
    # Not `@`: for products this small its threads cost thirty times the work when the cores are busy.
    products: Scores = np.einsum("rd,...d->...r", rows, others)
    return products
