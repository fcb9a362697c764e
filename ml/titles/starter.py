"""Titles without training: the starter lexicon, ranked by how well each title matches the picture."""

from collections.abc import Sequence

import numpy as np

from ml.engines import TITLES_PER_WORK, EmbedPhrases, ScoredTitle, Work
from ml.titles.lexicon import read_lexicon
from ml.vectors import best_first, unit


class StarterTitles:
    def __init__(self, embed_phrases: EmbedPhrases) -> None:
        self.titles = [entry.title for entry in read_lexicon()]
        self._vectors = unit(embed_phrases(self.titles))

    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        return [
            [
                ScoredTitle(self.titles[index], float(np.clip(scores[index], 0, 1)))
                for index in best_first(scores, TITLES_PER_WORK)
            ]
            for scores in (self._vectors @ work.vector for work in works)
        ]
