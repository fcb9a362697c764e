"""BLEU and CIDEr-D as the COCO caption toolkit computes them, for all titles at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from ml.metrics.tokens import Tokens, tokenise

ORDERS = 4
CIDER_SCALE = 10
CIDER_LENGTH_SIGMA = 6

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class CiderWeights:
    """How many works have each n-gram in their titles: the rarer it is, the more a match is worth."""

    works: int
    frequencies: Counter[Tokens]

    @classmethod
    def from_titles(cls, titles: Iterable[str | Sequence[str]]) -> "CiderWeights":
        """Takes each work's title, or a list of its titles."""
        groups = ([title] if isinstance(title, str) else title for title in titles)
        works = [{ngram for title in group for ngram in _ngrams(tokenise(title))} for group in groups]
        return cls(len(works), Counter(chain.from_iterable(works)))


class Overlap:
    """The n-grams that candidates share with their own references. Every candidate has at least one reference."""

    def __init__(self, candidates: Sequence[Tokens], references: Sequence[Sequence[Tokens]]) -> None:
        numbers: dict[Tokens, int] = defaultdict(count().__next__)
        self._candidates = _Counts(candidates, numbers)
        self._references = _Counts(list(chain.from_iterable(references)), numbers)
        self._ngrams = list(numbers)
        self._sizes = _lengths(references)
        self._owner = np.repeat(np.arange(len(candidates)), self._sizes)  # each reference's candidate

        # An entry of the references is shared if its owner has an entry for the same n-gram.
        offered = _paired(self._candidates.text, self._candidates.ngram)
        self._wanted = _paired(self._owner[self._references.text], self._references.ngram)
        self._in_reference = np.flatnonzero(np.isin(self._wanted, offered))
        self._in_candidate = np.searchsorted(offered, self._wanted[self._in_reference])
        self._shared = np.minimum(
            self._candidates.count[self._in_candidate], self._references.count[self._in_reference]
        )

    def bleu_counts(self) -> Floats:
        """A row for each candidate: n-grams right by order, n-grams written by order, the closest reference's length.

        Rows add up, so that `bleu` can score any set of titles.
        """
        clipped = np.zeros_like(self._candidates.count)
        np.maximum.at(clipped, self._in_candidate, self._shared)
        lengths = self._references.lengths
        nearest_first = np.lexsort((lengths, abs(lengths - self._candidates.lengths[self._owner]), self._owner))
        closest = lengths[nearest_first[np.cumsum(self._sizes) - self._sizes]]
        return np.column_stack([self._candidates.sums(clipped), self._candidates.sums(self._candidates.count), closest])

    def cider(self, weights: CiderWeights | None) -> Floats:
        """Without `weights`, the references are the collection."""
        candidates, references = self._candidates, self._references
        squared = self._rarities(weights) ** 2
        products = np.zeros(len(references.count))
        products[self._in_reference] = self._shared * references.count[self._in_reference]
        dots = references.sums(products * squared[references.ngram])  # (references, orders)
        norms = np.sqrt(
            candidates.sums(candidates.count**2 * squared[candidates.ngram])[self._owner]
            * references.sums(references.count**2 * squared[references.ngram])
        )
        cosines = np.divide(dots, norms, out=np.zeros_like(dots), where=norms > 0).mean(axis=1)
        gaps = candidates.lengths[self._owner] - references.lengths
        scores = cosines * np.exp(-(gaps**2) / (2 * CIDER_LENGTH_SIGMA**2))
        return CIDER_SCALE * np.bincount(self._owner, scores) / self._sizes

    def _rarities(self, weights: CiderWeights | None) -> Floats:
        if weights is None:
            _owners, ngrams = _unpaired(np.unique(self._wanted))
            works, frequencies = len(self._sizes), np.bincount(ngrams, minlength=len(self._ngrams))
        else:
            works, frequencies = weights.works, np.array([weights.frequencies[ngram] for ngram in self._ngrams])
        return np.log(max(1, works) / np.maximum(1, frequencies))


def bleu(counts: Floats) -> Floats:
    """BLEU-1 to 4 along the last axis, from rows of `Overlap.bleu_counts` or from their sums."""
    # The toolkit's own smoothing, which alone ranks the many titles that share no 4-gram with a reference.
    right, written, wanted = counts[..., :ORDERS] + 1e-15, counts[..., ORDERS:-1], counts[..., -1:] + 1e-9
    precisions = np.cumprod(right / (written + 1e-9), axis=-1) ** (1 / np.arange(1, ORDERS + 1))
    return precisions * np.exp(np.minimum(0, 1 - wanted / (written[..., :1] + 1e-15)))


class _Counts:
    """One entry for each different n-gram of each text, sorted by text and then by the n-gram's number."""

    def __init__(self, texts: Sequence[Tokens], numbers: dict[Tokens, int]) -> None:
        self.lengths = _lengths(texts)
        found = np.fromiter(map(numbers.__getitem__, chain.from_iterable(map(_ngrams, texts))), np.int64)
        per_order = np.maximum(0, self.lengths[:, None] - np.arange(ORDERS))  # (texts, orders)
        cells = np.repeat(np.arange(per_order.size), per_order.ravel())
        entries, firsts, self.count = np.unique(_paired(cells // ORDERS, found), return_index=True, return_counts=True)
        self.text, self.ngram = _unpaired(entries)
        self._cell = cells[firsts]

    def sums(self, values: Floats | Integers) -> Floats:
        """One value for each entry, added up as (texts, orders)."""
        return np.bincount(self._cell, values, len(self.lengths) * ORDERS).astype(np.float64).reshape(-1, ORDERS)


def _ngrams(tokens: Tokens) -> list[Tokens]:
    """The shortest first."""
    return [tokens[start : start + n] for n in range(1, ORDERS + 1) for start in range(len(tokens) - n + 1)]


def _lengths(sequences: Sequence[Sequence[object]]) -> Integers:
    return np.fromiter(map(len, sequences), np.int64)


def _paired(first: Integers, second: Integers) -> Integers:
    return first << 32 | second


def _unpaired(pairs: Integers) -> tuple[Integers, Integers]:
    return np.divmod(pairs, 1 << 32)
