"""What the precedents say about one picture. A catalogued work is left out of its own evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ml.engines import Work
from ml.titles.default.ngrams import Ngrams
from ml.titles.default.precedents import Precedents, artist_of, style_of
from ml.titles.language import tokens
from ml.vectors import Vectors, best_first, unit

Rows = NDArray[np.intp]

NEIGHBOURS = 128
WITNESSES = 384  # the neighbours, and the titles that match the picture best
BY_THE_ARTIST = 16  # of the witnesses at least, however unlike the picture
NGRAMS = 256
BLOCK = 16  # products always have this many rows, so that a work's rounding does not depend on its batch
HUBNESS_SHARE = 0.7


class Clue(IntEnum):
    """What is known of a witness. Each is scaled to vary by about one."""

    MATCH = 0  # of its title with the picture, below the best
    LIKENESS = 1  # of its picture
    SAME_ARTIST = 2
    SAME_STYLE = 3
    REGRESSION = 4  # its weight in a regression on the neighbours
    LIKE_NEIGHBOURS = 5  # how near its title's meaning is to the neighbours' titles
    LIKE_ARTIST = 6  # and to the artist's
    LIKE_MATCHES = 7  # and to the titles that match best
    COSINE = 8
    HUBNESS = 9
    IN_LEXICON = 10
    HEAD_START = 11
    LENGTH = 12
    APTNESS = 13


NGRAM_CLUES = 5


@dataclass(frozen=True)
class Evidence:
    own: int | None  # the work's row among the precedents
    witnesses: Rows  # the neighbours come first, nearest first
    clues: NDArray[np.float16]  # (witnesses, clues)
    ngrams: Rows  # those worth weighing
    ngram_clues: NDArray[np.float16]  # (n-grams, n-gram clues)
    mentions: NDArray[np.int16]  # (mentions, 2): a position in `witnesses`, and one in `ngrams`
    weights: NDArray[np.float16]  # (mentions,): of the n-gram in the witness's title


class Archive:
    def __init__(self, precedents: Precedents) -> None:
        self.precedents = precedents
        self.phrases = [tuple(tokens(title)) for title in precedents.titles]
        self.works = works = len(precedents.keys)
        self.ngrams = Ngrams(self.phrases[:works], self.phrases[works:])
        self._wordings = self.ngrams.vectors(self.phrases)
        self._rows = {key: row for row, key in enumerate(precedents.keys) if key is not None}
        self._artist_codes, self._artists = _coded(precedents.artists)
        self._artist_codes.pop("", None)
        self._style_codes, self._styles = _coded(precedents.styles)
        self._mean_meaning = precedents.meanings.mean(axis=0)
        self._bias = precedents.head_starts - HUBNESS_SHARE * precedents.hubness

        lengths = np.array([len(phrase) for phrase in self.phrases]).clip(1)
        self._fixed_clues = np.column_stack(
            [
                precedents.hubness / 2,
                np.arange(len(lengths)) >= works,
                precedents.head_starts,
                2 * np.log(lengths / 3),
                np.pad(precedents.aptness - precedents.aptness.mean(), (0, len(lengths) - works)) / 3,
            ]
        )

    def evidence(self, works: Sequence[Work], owns: Sequence[int | None] | None = None) -> Iterator[Evidence]:
        """`owns` are the works' rows among the precedents. By default they are found by key."""
        if owns is None:
            owns = [None if work.key is None else self._rows.get(work.key) for work in works]
        known = self.precedents
        for start in range(0, len(works), BLOCK):
            block = list(zip(works[start : start + BLOCK], owns[start : start + BLOCK], strict=True))
            pictures = np.zeros((BLOCK, len(known.centre)), np.float32)
            pictures[: len(block)] = [work.vector for work, _own in block]
            likeness = unit((pictures - known.centre) @ known.projection) @ known.likenesses.T
            circles = [self._circle(work, own, row) for (work, own), row in zip(block, likeness, strict=False)]
            queries = known.scale / 2 * pictures
            queries[: len(block)] += [40 * circle.meaning for circle in circles]
            for (work, own), circle, promise in zip(block, circles, queries @ known.meanings.T, strict=False):
                yield self._evidence(work, own, circle, promise + self._bias / 2)

    def _circle(self, work: Work, own: int | None, likeness: Vectors) -> "_Circle":
        same_artist = self._artists == self._artist_codes.get(artist_of(work), -1)
        same_style = self._styles == self._style_codes.get(style_of(work), -1)
        nearness = likeness + 0.12 * same_artist + 0.02 * same_style
        if own is not None:
            same_artist[own], nearness[own] = False, -np.inf
        near = best_first(nearness, min(NEIGHBOURS, self.works - (own is not None)))

        # Kernel ridge regression, unlike a vote, does not count a run of near-copies many times over.
        pictures, artists, styles = self.precedents.likenesses[near], self._artists[near], self._styles[near]
        is_named = np.array([bool(self.precedents.artists[row]) for row in near], bool)
        among = _kernel(pictures @ pictures.T, (artists[:, None] == artists) & is_named, styles[:, None] == styles)
        towards = _kernel(likeness[near], same_artist[near], same_style[near])
        weights = np.linalg.solve(among + 1.5 * np.eye(len(near)), towards).astype(np.float32)
        return _Circle(likeness, same_artist, same_style, near, weights, weights @ self._meanings(near))

    def _evidence(self, work: Work, own: int | None, circle: "_Circle", promise: Vectors) -> Evidence:
        oeuvre = np.flatnonzero(circle.same_artist)
        promise[oeuvre] += 1.5
        promise[oeuvre[best_first(promise[oeuvre], BY_THE_ARTIST)]] = np.inf
        taken = [*circle.near, *([] if own is None else [own])]
        promise[taken] = -np.inf
        others = best_first(promise, min(WITNESSES - len(circle.near), len(promise) - len(taken)))
        witnesses = np.concatenate([circle.near, others])

        meanings = self._meanings(witnesses)
        cosines = self.precedents.scale * (self.precedents.meanings[witnesses] @ work.vector)
        matches = cosines + self._bias[witnesses]
        matches -= matches.max(initial=-np.inf)
        like_neighbours = 10 * meanings @ circle.meaning
        votes = np.exp(0.6 * matches + 2 * like_neighbours)
        votes /= votes.sum()
        regression = np.pad(circle.weights, (0, len(others)))
        manner = self._meanings(oeuvre[:500]).sum(axis=0) / (len(oeuvre[:500]) + 3)
        rows, is_work = witnesses.clip(max=self.works - 1), witnesses < self.works
        clues = np.column_stack(
            [
                matches / 3 + 2,
                8 * circle.likeness[rows] * is_work,
                2 * (circle.same_artist[rows] & is_work),
                2 * (circle.same_style[rows] & is_work),
                80 * regression,
                2 * like_neighbours,
                20 * meanings @ manner,
                10 * meanings @ (votes @ meanings),
                cosines / 3 - 3,
                self._fixed_clues[witnesses],
            ]
        )

        wordings = self._wordings[witnesses].tocoo()
        mentioned, places = np.unique(wordings.col, return_inverse=True)
        support = np.bincount(places, wordings.data * (votes + regression.clip(0) / 2 + 1e-5)[wordings.row])
        kept = best_first(support, NGRAMS)
        slots = np.full(len(mentioned), -1)
        slots[kept] = np.arange(len(kept))
        counts = slots[places] >= 0
        return Evidence(
            own,
            witnesses,
            clues.astype(np.float16),
            mentioned[kept],
            self._ngram_clues(mentioned[kept], own, len(oeuvre), circle.likeness[circle.near].max(initial=0)),
            np.column_stack([wordings.row, slots[places]])[counts].astype(np.int16),
            wordings.data[counts].astype(np.float16),
        )

    def _ngram_clues(self, ngrams: Rows, own: int | None, oeuvre: int, likeness: float) -> NDArray[np.float16]:
        uses = self.ngrams.in_catalogue[ngrams]
        if own is not None:
            uses = uses - np.isin(ngrams, self._wordings.indices[slice(*self._wordings.indptr[own : own + 2])])
        clues = [np.log1p(uses), np.log1p(self.ngrams.in_lexicon[ngrams]), self.ngrams.orders[ngrams]]
        return (np.column_stack(np.broadcast_arrays(*clues, np.log1p(oeuvre), 4 * likeness)) / 2 - 1).astype(np.float16)

    def _meanings(self, rows: Rows) -> Vectors:
        return unit(self.precedents.meanings[rows] - self._mean_meaning)


@dataclass(frozen=True)
class _Circle:
    """How a picture stands to the catalogued works."""

    likeness: Vectors  # (works,)
    same_artist: NDArray[np.bool_]  # (works,)
    same_style: NDArray[np.bool_]  # (works,)
    near: Rows
    weights: Vectors  # (near,)
    meaning: Vectors  # what its title would mean, going by theirs


def _kernel(likeness: Vectors, same_artist: NDArray[np.bool_], same_style: NDArray[np.bool_]) -> NDArray[np.floating]:
    return np.exp(3 * (likeness - 1)) * (1 + 0.7 * same_artist + 0.2 * same_style)


def _coded(names: Sequence[str]) -> tuple[dict[str, int], Rows]:
    codes: dict[str, int] = {}
    return codes, np.array([codes.setdefault(name, len(codes)) for name in names])
