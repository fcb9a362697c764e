"""Tags without training: subjects ranked by how well their names match the picture."""

from collections.abc import Sequence

import numpy as np

from ml.engines import TAGS_PER_WORK, EmbedPhrases, ScoredTag, Subject, TagScorer, Work
from ml.tags.matching import GOOD_MATCH, Matcher
from ml.vectors import best_first


class StarterTags:
    def __init__(self, embed_starter: EmbedPhrases, embed_own: EmbedPhrases, own: Sequence[Subject] = ()) -> None:
        self._matcher = Matcher(embed_starter, embed_own, own)

    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        return [self._tags(work, len(self._matcher.labels) if limit is None else limit) for work in works]

    def scorer(self, label: str) -> TagScorer | None:
        """Gives the log-odds of the score."""
        if (place := self._matcher.place_of(label)) is None:
            return None
        match = self._matcher.match_with_gradient(place)
        return TagScorer(lambda pictures: match(pictures) - GOOD_MATCH)

    def _tags(self, work: Work, limit: int) -> list[ScoredTag]:
        (matches,) = self._matcher.matches(work.vector[None])
        chosen = self._matcher.choose(matches)
        scores = 1 / (1 + np.exp(GOOD_MATCH - matches.astype(np.float64)))
        return [
            ScoredTag(self._matcher.labels[place], float(scores[place]), place in chosen)
            for place in best_first(matches, limit).tolist()
        ]
