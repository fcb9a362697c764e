"""Suggests tags with a trained default model, in the vocabulary of today."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ml.engines import TAGS_PER_WORK, ScoredTag, TagScorer, Work
from ml.stored import Model
from ml.tags.default.answers import ACCEPTED, NOT_CATALOGUED, REJECTED, answers_in, counts_of, fingerprint, targets_of
from ml.tags.default.confidence import guesses_of, log_odds_of
from ml.tags.default.landmarks import Landmarks, vectors_of
from ml.tags.default.ridge import left_out
from ml.tags.matching import MAX_SUGGESTED, Matcher
from ml.tags.vocabulary import starter_subjects
from ml.vectors import best_first

WORKS_AT_ONCE = 512

# The unused starter subjects together are as likely as so many tags in use, and so are the museum's unused tags.
UNUSED_SHARE = 20
# Until a tag is established it is also offered on the strength of its label, as the starter engine would.
SPARE_REJECTIONS = 2  # but not once its rejections outnumber its examples by more than this
REFUTED = 0.03  # nor where alike paintings bring its estimate this far below half of the guess


class DefaultTags:
    """A place is a label's position in today's vocabulary, and a column that of a trained tag that is still there."""

    def __init__(self, model: Model, matcher: Matcher) -> None:
        facts, arrays = model.facts, model.arrays
        self._matcher = matcher
        self._blend, self._threshold = facts["blend"], facts["threshold"]
        self._usual = facts["usual_slope"], facts["usual_offset"]
        self._landmarks = Landmarks(torch.tensor(arrays["landmarks"]).float(), **facts["landmarks"])

        places = [matcher.place_of(label) for label in facts["labels"]]
        kept = [column for column, place in enumerate(places) if place is not None]
        self._places = np.array([places[column] for column in kept], np.int64)
        self._weights = torch.from_numpy(arrays["weights"].take(kept, axis=1)).float()
        self._slopes, self._offsets, self._shared = (
            torch.from_numpy(arrays[name][kept]) for name in ("slopes", "offsets", "shared")
        )
        self._answers = answers_in(model)[:, kept]
        self._leverages = torch.tensor(arrays["leverages"])
        self._rows = {mark: row for row, mark in enumerate(arrays["fingerprints"].tolist())}
        self._rows.pop(NOT_CATALOGUED, None)

        accepted, rejected = (
            np.bincount(self._places, counts_of(self._answers, answer).numpy(), len(matcher.labels))
            for answer in (ACCEPTED, REJECTED)
        )
        self._discounts = _discounts(matcher, unused=accepted + rejected == 0)
        is_established = np.zeros(len(matcher.labels), bool)
        is_established[self._places[arrays["established"][kept]]] = True
        self._trusts_label = ~is_established & (rejected <= accepted + SPARE_REJECTIONS)

    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        """A training painting is scored as if it had not been one, and `limit` is spent on tags that it lacks."""
        batches = (works[start : start + WORKS_AT_ONCE] for start in range(0, len(works), WORKS_AT_ONCE))
        return [tags for batch in batches for tags in self._suggest(batch, limit)]

    def scorer(self, label: str) -> TagScorer | None:
        """Gives the log-odds of the confidence, for a picture with no artist or style."""
        if (place := self._matcher.place_of(label)) is None:
            return None
        match, columns = self._matcher.match_with_gradient(place), np.flatnonzero(self._places == place).tolist()
        if not columns:
            return TagScorer(
                lambda pictures: (guesses_of(match(pictures), *self._usual) * self._discounts[place]).logit()
            )

        def log_odds(pictures: Tensor) -> Tensor:
            guesses = guesses_of(match(pictures)[:, None], self._slopes[columns], self._offsets[columns])
            likeness = self._landmarks.likeness_of(pictures.cpu(), [("", "")] * len(pictures), fill_in=True)
            corrections = likeness @ self._weights[:, columns]
            return log_odds_of(guesses, guesses + corrections, self._blend).amax(dim=1)

        return TagScorer(log_odds)

    def _suggest(self, works: Sequence[Work], limit: int | None) -> Iterator[list[ScoredTag]]:
        matches = self._matcher.matches(vectors_of(works).numpy())
        guesses = guesses_of(torch.from_numpy(matches.take(self._places, axis=1)), self._slopes, self._offsets)
        rows = np.array([self._rows.get(fingerprint(work), -1) for work in works])
        corrections = self._landmarks.likeness(works, fill_in=rows < 0) @ self._weights

        seen = np.flatnonzero(rows >= 0)
        answers = np.zeros(guesses.shape, np.int8)
        answers[seen] = self._answers[rows[seen]].toarray()
        errors = targets_of(answers[seen]) - guesses[seen] - self._shared
        corrections[seen] = left_out(corrections[seen], errors, self._leverages[rows[seen]])

        estimates = guesses + corrections
        learnt = log_odds_of(guesses, estimates, self._blend).sigmoid()
        confidences = guesses_of(torch.from_numpy(matches), *self._usual) * self._discounts
        # Tags that were merged since training share a place, which takes the best of them.
        places = torch.from_numpy(self._places).expand_as(learnt)
        confidences.scatter_reduce_(1, places, learnt, "amax", include_self=False)

        refutations = (estimates < guesses / 2 - REFUTED).numpy()
        for scores, match, answer, is_refuted in zip(confidences.numpy(), matches, answers, refutations, strict=True):
            answered, refuted = (set(self._places[marks].tolist()) for marks in (answer != 0, is_refuted))
            by_label = [place for place in self._matcher.choose(match) if self._trusts_label[place]]
            yield self._tags(scores, answered, [place for place in by_label if place not in refuted], limit)

    def _tags(
        self, scores: NDArray[np.float32], answered: set[int], by_label: Sequence[int], limit: int | None
    ) -> list[ScoredTag]:
        ranked = best_first(scores, len(scores) if limit is None else max(limit, TAGS_PER_WORK) + len(answered))
        likeliest = [place for place in ranked.tolist() if place not in answered]
        chosen = [place for place in likeliest[:TAGS_PER_WORK] if scores[place] >= self._threshold]
        room = max(0, MAX_SUGGESTED - len(chosen))
        chosen += [place for place in by_label if place not in answered and place not in chosen][:room]
        if limit is not None:
            ranked = np.array(list(dict.fromkeys(chosen + likeliest))[:limit], np.intp)
            ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
        return [
            ScoredTag(self._matcher.labels[place], score, place in chosen)
            for place, score in zip(ranked.tolist(), scores[ranked].tolist(), strict=True)
        ]


def _discounts(matcher: Matcher, unused: NDArray[np.bool_]) -> Tensor:
    """One new tag loses next to nothing, and hundreds of unused ones do not outweigh those in use."""
    is_starter = np.isin(matcher.labels, [subject.label for subject in starter_subjects()])
    rivals = np.where(is_starter, (unused & is_starter).sum(), (unused & ~is_starter).sum())
    return torch.from_numpy(1 / (1 + rivals / UNUSED_SHARE)).float()
