"""Tags without training: subjects ranked by how well their names match the picture."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ml.engines import TAGS_PER_WORK, EmbedPhrases, ScoredTag, Subject, TagScorer, Work
from ml.tags.prompts import MANNER_PHRASES, subject_phrases, subject_vectors
from ml.tags.vocabulary import Entry, Facet, plural, starter_entries, starter_subjects
from ml.text import label_key
from ml.vectors import Vectors, best_first, unit

MANNER_RIDGE = 0.3
NEIGHBOUR_SHARPNESS = 10.0
ALIKE_QUANTILE = 0.9993  # of the likeness between starter subjects; closer pairs say the same thing
MAX_SUGGESTED = 8

# A match is counted in standard deviations above the painting's mean match with the starter subjects.
GOOD_MATCH = 2.1
SHARE_OF_BEST = 0.5  # of the painting's best match, which a suggestion must also reach
INFERRED_MARGIN = 1.0


class StarterTags:
    """Holds one row for each starter subject, then one for each own subject that is none of them."""

    def __init__(self, embed_starter: EmbedPhrases, embed_own: EmbedPhrases, own: Sequence[Subject] = ()) -> None:
        entries = starter_entries()
        labels, added = _merge(starter_subjects(), own)
        self._labels = [*labels, *(subject.label for subject in added)]
        self._starter_count = len(entries)
        # An own subject whose synonyms name several starter subjects labels all their rows.
        self._repeats = len(self._labels) - len(set(self._labels))

        starters, manners = _starter_vectors(embed_starter)
        names = np.concatenate([starters, subject_vectors(added, embed_own)]) if added else starters

        # All phrases have a large part in common, which hides how they differ.
        self._meanings = unit(names - starters.mean(axis=0))
        likeness = self._meanings @ self._meanings[: len(entries)].T  # (rows, starter subjects)
        self._alike = np.quantile(likeness[np.triu_indices(len(entries), 1)], ALIKE_QUANTILE)
        self._facets = [entries[nearest].facet for nearest in likeness.argmax(axis=1)]
        self._vectors = _with_neighbours(_without_manner(names, manners), likeness)

        self._implied = _implied_rows(entries)
        pairs = [(row, broader) for row, implied in self._implied.items() for broader in implied]
        self._narrower, self._broader = np.array(pairs).T

    def suggest(self, works: Sequence[Work], limit: int | None = TAGS_PER_WORK) -> list[list[ScoredTag]]:
        return [self._tags(work, len(self._labels) if limit is None else limit) for work in works]

    def scorer(self, label: str) -> TagScorer | None:
        """Gives the log-odds of the score, which `_matches` computes for all rows at once."""
        import torch  # the web process imports this module

        rows = [row for row, name in enumerate(self._labels) if name == label]
        lifts = np.isin(self._broader, rows)
        first, second = ([*rows, *side[lifts].tolist()] for side in (self._broader, self._narrower))
        vectors = torch.from_numpy(self._vectors)

        def log_odds(embeddings: torch.Tensor) -> torch.Tensor:
            cosines = embeddings @ vectors.to(embeddings.device).T
            usual = cosines[:, : self._starter_count]
            best = ((cosines[:, first] + cosines[:, second]) / 2).amax(dim=1)
            return (best - usual.mean(dim=1)) / (usual.std(dim=1, correction=0) + 1e-6) - GOOD_MATCH

        return TagScorer(log_odds) if rows else None

    def _tags(self, work: Work, limit: int) -> list[ScoredTag]:
        matches = self._matches(work)
        best_rows: dict[str, int] = {}
        for row in best_first(matches, max(limit, TAGS_PER_WORK) + self._repeats).tolist():
            best_rows.setdefault(self._labels[row], row)
        ranked = list(best_rows.values())
        chosen = self._choose(ranked[:TAGS_PER_WORK], matches)
        scores = 1 / (1 + np.exp(GOOD_MATCH - matches))
        return [ScoredTag(self._labels[row], float(scores[row]), row in chosen) for row in ranked[:limit]]

    def _matches(self, work: Work) -> NDArray[np.float64]:
        cosines = (self._vectors @ work.vector).astype(np.float64)
        usual = cosines[: self._starter_count]
        matches: NDArray[np.float64] = (cosines - usual.mean()) / (usual.std() + 1e-6)
        # The model prefers exact names, so "animal" is lifted halfway to the best-matching animal.
        np.maximum.at(matches, self._broader, (matches[self._narrower] + matches[self._broader]) / 2)
        return matches

    def _choose(self, ranked: Sequence[int], matches: NDArray[np.float64]) -> list[int]:
        """The best row, then those that a chosen one implies, or that match well and say something new."""
        floor = max(GOOD_MATCH, SHARE_OF_BEST * matches[ranked[0]])
        chosen: list[int] = []
        implied = {ranked[0]}
        taken: Counter[Facet] = Counter()
        for row in ranked:
            facet = self._facets[row]
            if row in implied or (
                matches[row] >= floor + INFERRED_MARGIN * facet.inferred
                and taken[facet] < facet.quota
                and (self._meanings[chosen] @ self._meanings[row]).max() <= self._alike
            ):
                chosen.append(row)
                implied |= self._implied.get(row, set())
                taken[facet] += 1
        return chosen[:MAX_SUGGESTED]


def _starter_vectors(embed_phrases: EmbedPhrases) -> tuple[Vectors, Vectors]:
    """The starter subjects and the manners of painting, from one call that the caller can cache."""
    phrases = [phrase for subject in starter_subjects() for phrase in subject_phrases(subject)]
    rows = embed_phrases([*phrases, *MANNER_PHRASES])
    return subject_vectors(starter_subjects(), lambda _: rows[: len(phrases)]), rows[len(phrases) :]


def _merge(starters: Sequence[Subject], own: Sequence[Subject]) -> tuple[list[str], list[Subject]]:
    """The label that each starter subject goes by, and the own subjects that took no starter's place."""
    distinct: dict[str, Subject] = {}
    for subject in own:
        distinct.setdefault(label_key(subject.label), subject)
    # The later claim to a name wins: an own label before a synonym, and either before a plural.
    claims = {label_key(name): s.label for s in distinct.values() for name in s.synonyms}
    claims |= {key: subject.label for key, subject in distinct.items()}
    claims = {plural(key): label for key, label in claims.items()} | claims

    labels = []
    for starter in starters:
        keys = [label_key(name) for name in (starter.label, *starter.synonyms)]
        forms = (form for key in keys for form in (key, plural(key)))
        labels.append(next((claims[form] for form in forms if form in claims), starter.label))
    placed = set(labels)
    return labels, [subject for subject in distinct.values() if subject.label not in placed]


def _implied_rows(entries: Sequence[Entry]) -> dict[int, set[int]]:
    rows = {entry.subject.label: row for row, entry in enumerate(entries)}

    def implied(row: int) -> set[int]:
        broader = {rows[label] for label in entries[row].broader}
        return broader.union(*map(implied, broader))

    return {row: implied(row) for row in rows.values()}


def _without_manner(names: Vectors, manners: Vectors) -> Vectors:
    """Takes out of each name what medium and school explain, so that a subject cannot match by style."""
    overlap = manners @ manners.T + MANNER_RIDGE * np.eye(len(manners))
    return unit(names - names @ manners.T @ np.linalg.solve(overlap, manners))


def _with_neighbours(names: Vectors, likeness: NDArray[np.floating]) -> Vectors:
    """Draws each name towards the starter subjects most like it, which evens out the luck of its wording."""
    weights = np.exp(NEIGHBOUR_SHARPNESS * likeness)
    np.fill_diagonal(weights, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    return unit(names + weights @ names[: weights.shape[1]])
