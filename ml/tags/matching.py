"""How well each subject's name matches a picture, and which matches are worth offering. Nothing is trained."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ml.engines import TAGS_PER_WORK, EmbedPhrases, Subject
from ml.tags.prompts import MANNER_PHRASES, subject_phrases, subject_vectors
from ml.tags.vocabulary import Entry, Facet, plural, starter_entries, starter_subjects
from ml.text import label_key
from ml.vectors import Vectors, best_first, unit

if TYPE_CHECKING:
    from torch import Tensor

MANNER_RIDGE = 0.3
NEIGHBOUR_SHARPNESS = 10.0
ALIKE_QUANTILE = 0.9993  # of the likeness between starter subjects; closer pairs say the same thing
MAX_SUGGESTED = 8

# A match is counted in standard deviations above the painting's mean match with the starter subjects.
GOOD_MATCH = 2.1
SHARE_OF_BEST = 0.5  # of the painting's best match, which a suggestion must also reach
INFERRED_MARGIN = 1.0


class Matcher:
    """Holds one row for each starter subject, then one for each own subject that is none of them.

    An own subject whose synonyms name several starter subjects has all their rows, and one place in `labels`.
    """

    def __init__(self, embed_starter: EmbedPhrases, embed_own: EmbedPhrases, own: Sequence[Subject] = ()) -> None:
        entries = starter_entries()
        goes_by, added = _merge(starter_subjects(), own)
        goes_by += [subject.label for subject in added]
        self.labels = list(dict.fromkeys(goes_by))
        places = {label_key(label): place for place, label in enumerate(self.labels)}
        row_places = [places[label_key(label)] for label in goes_by]
        self._first_rows = np.unique(row_places, return_index=True)[1]
        self._starter_count = len(entries)
        self._places = (
            {label_key(entry.subject.label): place for entry, place in zip(entries, row_places, strict=False)}
            | {label_key(name): places[label_key(subject.label)] for subject in own for name in subject.synonyms}
            | places
        )

        starters, manners = _starter_vectors(embed_starter)
        names = np.concatenate([starters, subject_vectors(added, embed_own)]) if added else starters

        # All phrases have a large part in common, which hides how they differ.
        meanings = unit(names - starters.mean(axis=0))
        likeness = meanings @ meanings[: len(entries)].T  # (rows, starter subjects)
        self._meanings = meanings[self._first_rows]
        self._alike = np.quantile(likeness[np.triu_indices(len(entries), 1)], ALIKE_QUANTILE)
        self._facets = [entries[nearest].facet for nearest in likeness.argmax(axis=1)[self._first_rows]]
        self._vectors = _with_neighbours(_without_manner(names, manners), likeness)

        # The model prefers exact names, so "animal" is lifted halfway to the best-matching animal.
        pairs = [(broader, row) for row, implied in _implied_rows(entries).items() for broader in implied]
        self._implied = defaultdict[int, set[int]](set)
        for broader, row in pairs:
            self._implied[row_places[row]].add(row_places[broader])
        # A label's further rows lift it too, and all the way.
        pairs += [(row, row) for row, place in enumerate(row_places) if row != self._first_rows[place]]
        self._lifts = np.array(pairs)
        self._lifted = np.array(row_places)[self._lifts[:, 0]]

    def place_of(self, name: str) -> int | None:
        """Where in `labels` a subject is, which may have been renamed or merged since it had this name."""
        return self._places.get(label_key(name))

    def matches(self, pictures: Vectors) -> NDArray[np.float32]:
        """(pictures, labels)"""
        cosines = pictures @ self._vectors.T
        usual = cosines[:, : self._starter_count]
        best = cosines.take(self._first_rows, axis=1)
        np.maximum.at(best.T, self._lifted, cosines.T[self._lifts].mean(axis=1))
        best -= usual.mean(axis=1, keepdims=True)
        best /= usual.std(axis=1, keepdims=True) + 1e-6
        return best

    def match_with_gradient(self, place: int) -> Callable[["Tensor"], "Tensor"]:
        """One column of `matches`."""
        import torch  # the web process imports this module

        pairs = torch.tensor([[self._first_rows[place]] * 2, *self._lifts[self._lifted == place].tolist()])
        vectors = torch.from_numpy(self._vectors)

        def match(pictures: torch.Tensor) -> torch.Tensor:
            cosines = pictures.cpu() @ vectors.T
            usual = cosines[:, : self._starter_count]
            best = cosines[:, pairs].mean(dim=2).amax(dim=1)
            return (best - usual.mean(dim=1)) / (usual.std(dim=1, correction=0) + 1e-6)

        return match

    def choose(self, matches: NDArray[np.float32]) -> list[int]:
        """The best label, then those that a chosen one implies, or that match well and say something new."""
        ranked = best_first(matches, TAGS_PER_WORK).tolist()
        floor = max(GOOD_MATCH, SHARE_OF_BEST * float(matches[ranked[0]]))
        chosen: list[int] = []
        implied = {ranked[0]}
        taken: Counter[Facet] = Counter()
        for place, match in zip(ranked, matches[ranked].tolist(), strict=True):
            facet = self._facets[place]
            if place in implied or (
                match >= floor + INFERRED_MARGIN * facet.inferred
                and taken[facet] < facet.quota
                and (self._meanings[chosen] @ self._meanings[place]).max() <= self._alike
            ):
                chosen.append(place)
                implied |= self._implied[place]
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
