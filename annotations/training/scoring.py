"""Scores titles for the collection's paintings by every metric. It runs models, so only workers and commands do."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.suggestions.engines import embed_own_phrases
from annotations.suggestions.models import Kind
from annotations.training.labels import labels_of
from ml.engines import EmbedPhrases, Work
from ml.hub import ModelUnavailable
from ml.metrics.meaning import image_title_match
from ml.metrics.ngrams import CiderWeights, Floats
from ml.metrics.scoring import TitleScores, score_titles
from ml.progress import Progress
from ml.vectors import Vectors


class TitleScorer:
    """CIDEr takes its weights from the whole collection, so that one title's score means the same everywhere."""

    def __init__(self, progress: Progress) -> None:
        from ml.metrics.sentences import SentenceEncoder

        self._progress = progress
        titled = labels_of(Kind.TITLES, Painting.objects.present())
        self.weights = CiderWeights.from_titles(labels.references for _pk, labels in titled if labels.references)
        self.notes: list[str] = []
        self._embed_sentences: EmbedPhrases | None = None
        try:
            self._embed_sentences = _once_each(SentenceEncoder(settings.SENTENCE_ENCODER, progress).embed)
        except ModelUnavailable as reason:  # one metric is not worth a training
            self.notes.append(_("The semantic score is left out. %(reason)s") % {"reason": reason})

    def score(self, works: Sequence[Work], titles: Sequence[str], references: Sequence[Sequence[str]]) -> TitleScores:
        return score_titles(
            titles,
            references,
            weights=self.weights,
            embed_sentences=self._embed_sentences,
            image_matches=self.image_matches(works, titles),
        )

    def image_matches(self, works: Sequence[Work], titles: Sequence[str]) -> Floats:
        """The one metric that a painting without a reference has. These are cosines, not yet ×100."""
        pictures = np.stack([work.vector for work in works])
        return image_title_match(pictures, titles, lambda phrases: embed_own_phrases(phrases, self._progress))


def _once_each(embed: EmbedPhrases) -> EmbedPhrases:
    """Every method is scored against the same references."""
    known: dict[str, Vectors] = {}

    def remembering(phrases: Sequence[str]) -> Vectors:
        if new := [phrase for phrase in phrases if phrase not in known]:
            known.update(zip(new, embed(new), strict=True))
        return np.stack([known[phrase] for phrase in phrases])

    return remembering
