"""Tags without training: subjects ranked by how well their names match the picture."""

from collections.abc import Sequence

import numpy as np

from ml.engines import TAGS_PER_WORK, EmbedPhrases, ScoredTag, Subject, Work
from ml.tags.prompts import subject_vectors
from ml.tags.vocabulary import starter_subjects
from ml.text import label_key
from ml.vectors import best_first


class StarterTags:
    def __init__(
        self, embed_starter: EmbedPhrases, embed_own: EmbedPhrases, own: Sequence[Subject] = ()
    ) -> None:
        subjects = [*starter_subjects(), *own]
        vectors = subject_vectors(starter_subjects(), embed_starter)
        if own:
            vectors = np.concatenate([vectors, subject_vectors(own, embed_own)])
        rows = list({label_key(subject.label): row for row, subject in enumerate(subjects)}.values())
        self._labels = [subjects[row].label for row in rows]
        self._vectors = vectors[rows]

    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        results = []
        for work in works:
            match = self._vectors @ work.vector
            scores = 1 / (1 + np.exp(2 - (match - match.mean()) / (match.std() + 1e-9)))
            best = best_first(scores, len(scores) if limit is None else limit)
            results.append([ScoredTag(self._labels[i], float(scores[i]), n < 5) for n, i in enumerate(best)])
        return results
