"""Scores titles by every metric, one by one and as a corpus. All figures are ×100."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ml.engines import EmbedPhrases
from ml.metrics.meaning import image_title_match, semantic_similarity
from ml.metrics.meteor import Meteor
from ml.metrics.ngrams import CiderWeights, Floats, Overlap, bleu
from ml.metrics.rouge import rouge_l
from ml.metrics.tokens import distinct_share, mean_length, tokenise
from ml.metrics.wordnet import installed_wordnet

__all__ = [
    "CiderWeights",
    "TitleScores",
    "distinct_share",
    "image_title_match",
    "mean_length",
    "score_titles",
    "tokenise",
]

BLEUS = ("bleu1", "bleu2", "bleu3", "bleu4")
RESAMPLES = 1000
RESAMPLES_AT_ONCE = 50


@dataclass(frozen=True)
class TitleScores:
    """`rows` are positions or a mask, and choose some of the titles. Where they choose none, every figure is NaN."""

    items: dict[str, Floats]  # each title's scores, in the order of `METRICS`
    meteor_variant: str
    bleu_counts: Floats

    def corpus(self, rows: ArrayLike | None = None) -> dict[str, float]:
        """BLEU from the summed counts, and the mean of the others."""
        columns = self._columns(rows)
        if not len(columns):
            return dict.fromkeys(self.items, np.nan)
        return dict(zip(self.items, self._figures(columns.sum(axis=0), len(columns)).tolist(), strict=True))

    def intervals(self, rows: ArrayLike | None = None, seed: int = 0) -> dict[str, tuple[float, float]]:
        """Around each figure of `corpus`, the middle 95% of a bootstrap over the titles."""
        columns = self._columns(rows)
        if not (count := len(columns)):
            return dict.fromkeys(self.items, (np.nan, np.nan))
        random, sums = np.random.default_rng(seed), []
        for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
            draws = random.integers(count, size=(RESAMPLES_AT_ONCE, count))
            draws += count * np.arange(RESAMPLES_AT_ONCE)[:, None]
            times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
            sums.append(times_drawn @ columns)
        lows, highs = np.percentile(self._figures(np.concatenate(sums), count), [2.5, 97.5], axis=0).tolist()
        return dict(zip(self.items, zip(lows, highs, strict=True), strict=True))

    def _columns(self, rows: ArrayLike | None) -> Floats:
        """All that adds up over titles: BLEU's counts, then the other scores."""
        columns = np.column_stack([self.bleu_counts, *(s for key, s in self.items.items() if key not in BLEUS)])
        if rows is None:
            return columns
        return columns[np.asarray(rows)] if np.size(rows) else columns[:0]

    def _figures(self, sums: Floats, count: int) -> Floats:
        counts, others = np.split(sums, [self.bleu_counts.shape[1]], axis=-1)
        return np.concatenate([100 * bleu(counts), others / count], axis=-1)


def score_titles(
    candidates: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    weights: CiderWeights | None = None,
    embed_sentences: EmbedPhrases | None = None,
    image_matches: ArrayLike | None = None,
) -> TitleScores:
    """`semantic` needs `embed_sentences`, and `image_match` needs what `image_title_match` gives for the candidates."""
    if len(candidates) != len(references) or any(isinstance(group, str) or not len(group) for group in references):
        raise ValueError("Every candidate needs a list of one or more references.")
    written = [tokenise(candidate) for candidate in candidates]
    wanted = [[tokenise(reference) for reference in group] for group in references]
    overlap, meteor = Overlap(written, wanted), Meteor(installed_wordnet())
    counts = overlap.bleu_counts()

    items: dict[str, ArrayLike] = dict(zip(BLEUS, bleu(counts).T, strict=True))
    items["rouge_l"] = list(map(rouge_l, written, wanted))
    items["meteor"] = list(map(meteor.score, written, wanted))
    items["cider"] = overlap.cider(weights)
    if embed_sentences is not None:
        items["semantic"] = semantic_similarity(candidates, references, embed_sentences)
    if image_matches is not None:
        items["image_match"] = image_matches
    return TitleScores({key: 100 * np.asarray(s, np.float64) for key, s in items.items()}, meteor.variant, counts)
