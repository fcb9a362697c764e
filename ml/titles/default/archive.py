"""What the precedents say about one picture. A catalogued work is left out of its own evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ml.engines import Work
from ml.titles.default.clues import NGRAMS, Evidence, Rows
from ml.titles.default.ngrams import Mentions, Ngrams
from ml.titles.default.precedents import Precedents, artist_of, style_of
from ml.titles.language import tokens
from ml.vectors import Vectors, best_first, unit

NEIGHBOURS = 128
WITNESSES = 384  # the neighbours, and the titles that match the picture best
BY_THE_ARTIST = 16  # of the witnesses at least, however unlike the picture
BLOCK = 128  # works that share one pass over all the precedents
HUBNESS_SHARE = 0.7


class Archive:
    def __init__(self, precedents: Precedents) -> None:
        self._mean_meaning = precedents.meanings.mean(axis=0)
        self._texts = _on_grid(precedents.meanings)
        self.precedents = precedents = replace(precedents, meanings=self._texts)  # one copy is large enough
        self.phrases = [tuple(tokens(title)) for title in precedents.titles]
        self.works = works = len(precedents.keys)
        self.ngrams = Ngrams(self.phrases[:works], self.phrases[works:])
        self._wordings = self.ngrams.vectors(self.phrases)
        self._rows = {key: row for row, key in enumerate(precedents.keys) if key is not None}
        self._artist_codes, self._artists = _coded(precedents.artists)
        self._artist_codes.pop("", None)
        self._style_codes, self._styles = _coded(precedents.styles)
        self._centre = precedents.pictures.mean(axis=0)
        self._likenesses = np.concatenate([self._likeness(some) for some in _in_parts(precedents.pictures)])
        lengths = [np.linalg.norm(some - self._mean_meaning, axis=1) for some in _in_parts(self._texts)]
        self._to_unit = 1 / np.concatenate(lengths).clip(1e-4)
        self._is_named = np.array([bool(artist) for artist in precedents.artists])
        self._bias = precedents.head_starts - HUBNESS_SHARE * precedents.hubness

        sizes = np.array([len(phrase) for phrase in self.phrases]).clip(1)
        aptness = precedents.scale * np.einsum("wd,wd->w", precedents.pictures, self._texts[:works])
        aptness -= precedents.hubness[:works]
        self._fixed_clues = np.column_stack(
            [
                precedents.hubness / 2,
                np.arange(len(sizes)) >= works,
                precedents.head_starts,
                2 * np.log(sizes / 3),
                np.pad(aptness - aptness.mean(), (0, len(sizes) - works)) / 3,
            ]
        )

    def evidence(self, works: Sequence[Work], owns: Sequence[int | None] | None = None) -> Iterator[Evidence]:
        """`owns` are the works' rows among the precedents. By default they are found by key."""
        if owns is None:
            owns = [None if work.key is None else self._rows.get(work.key) for work in works]
        for start in range(0, len(works), BLOCK):
            block = list(zip(works[start : start + BLOCK], owns[start : start + BLOCK], strict=True))
            likeness = np.stack([self._likeness(work.vector) for work, _own in block]) @ self._likenesses.T
            circles = [self._circle(work, own, row) for (work, own), row in zip(block, likeness, strict=True)]
            queries = np.stack([self.precedents.scale / 2 * circle.picture + 40 * circle.meaning for circle in circles])
            promises = _on_grid(unit(queries)) @ self._texts.T
            for circle, promise, length in zip(circles, promises, np.linalg.norm(queries, axis=1), strict=True):
                yield self._evidence(circle, promise * length + self._bias / 2)

    def _likeness(self, pictures: Vectors) -> Vectors:
        return _on_grid(unit((pictures - self._centre) @ self.precedents.projection))

    def _circle(self, work: Work, own: int | None, likeness: Vectors) -> "_Circle":
        same_artist = self._artists == self._artist_codes.get(artist_of(work), -1)
        same_style = self._styles == self._style_codes.get(style_of(work), -1)
        nearness = likeness + np.float32(0.12) * same_artist + np.float32(0.02) * same_style
        if own is not None:
            same_artist[own], nearness[own] = False, -np.inf
        near = best_first(nearness, min(NEIGHBOURS, self.works - (own is not None)))

        # Kernel ridge regression, unlike a vote, does not count a run of near-copies many times over.
        pictures, artists, styles = self._likenesses[near], self._artists[near], self._styles[near]
        by_one_hand = (artists[:, None] == artists) & self._is_named[near]
        among = _kernel(pictures @ pictures.T, by_one_hand, styles[:, None] == styles)
        towards = _kernel(likeness[near], same_artist[near], same_style[near])
        weights = np.linalg.solve(among + 1.5 * np.eye(len(near)), towards).astype(np.float32)
        meaning = self._meanings(near).sum(weights)
        return _Circle(work.vector, own, likeness, same_artist, same_style, near, weights, meaning)

    def _evidence(self, circle: "_Circle", promise: Vectors) -> Evidence:
        own = circle.own
        oeuvre = np.flatnonzero(circle.same_artist)
        promise[oeuvre] += 1.5
        promise[oeuvre[best_first(promise[oeuvre], BY_THE_ARTIST)]] = np.inf
        taken = [*circle.near, *([] if own is None else [own])]
        promise[taken] = -np.inf
        others = best_first(promise, min(WITNESSES - len(circle.near), len(promise) - len(taken)))
        witnesses = np.concatenate([circle.near, others])

        meanings = self._meanings(witnesses)
        apart, around = circle.picture - self._centre, self.precedents.pictures[circle.near]
        around -= self._centre
        views = circle.picture, apart, around[:24].sum(axis=0) / 24, circle.weights @ around
        cosines = self.precedents.scale * np.column_stack([meanings.texts @ view for view in views])
        matches = cosines[:, 0] + self._bias[witnesses]
        matches -= matches.max(initial=-np.inf)
        like_neighbours = 10 * meanings.along(circle.meaning)
        votes = np.exp(0.6 * matches + 2 * like_neighbours)
        votes /= votes.sum()
        regression = np.concatenate([circle.weights, np.zeros(len(others), np.float32)])
        manner = self._meanings(oeuvre[:500]).sum(1 / (len(oeuvre[:500]) + 3))
        rows, is_work = witnesses.clip(max=self.works - 1), witnesses < self.works
        by_the_artist = circle.same_artist[rows] & is_work
        clues = np.column_stack(
            [
                matches / 3 + 2,
                8 * circle.likeness[rows] * is_work,
                2 * by_the_artist,
                2 * (circle.same_style[rows] & is_work),
                80 * regression,
                2 * like_neighbours,
                20 * meanings.along(manner),
                10 * meanings.along(meanings.sum(votes)),
                10 * meanings.along(apart),
                cosines / 3 - [3, 0, 0, 0],
                self._fixed_clues[witnesses],
            ]
        )

        said = Mentions.of(self._wordings, witnesses)
        mentioned, places = np.unique(said.ngrams, return_inverse=True)
        support = np.bincount(places, said.weights * (votes + regression.clip(0) / 2 + 1e-5)[said.phrases])
        pull = np.bincount(places, said.weights * _manner(circle, oeuvre, by_the_artist, matches)[said.phrases])
        kept = best_first(np.add(support, pull, dtype=np.float64), NGRAMS)
        said = self.ngrams.among(said, mentioned[kept])
        return Evidence(
            own,
            witnesses,
            clues.astype(np.float16),
            mentioned[kept],
            self._ngram_clues(mentioned[kept], own, len(oeuvre), circle.likeness[circle.near].max(initial=0)),
            np.column_stack([said.phrases, said.ngrams]).astype(np.int16),
            said.weights.astype(np.float16),
            pull[kept].astype(np.float32),
        )

    def _ngram_clues(self, ngrams: Rows, own: int | None, oeuvre: int, likeness: float) -> NDArray[np.float16]:
        uses = self.ngrams.in_catalogue[ngrams]
        if own is not None:
            its_own = self._wordings.indices[slice(*self._wordings.indptr[own : own + 2])]
            uses = uses - (ngrams == its_own[:, None]).any(axis=0)
        clues = [np.log1p(uses), np.log1p(self.ngrams.in_lexicon[ngrams]), self.ngrams.orders[ngrams]]
        return (np.column_stack(np.broadcast_arrays(*clues, np.log1p(oeuvre), 4 * likeness)) / 2 - 1).astype(np.float16)

    def _meanings(self, rows: Rows) -> "_Meanings":
        return _Meanings(self._texts[rows], self._mean_meaning, self._to_unit[rows])


@dataclass(frozen=True)
class _Meanings:
    """Some titles' embeddings, less the mean of all, at unit length. They are never written out, which is slow."""

    texts: Vectors
    mean: Vectors
    to_unit: Vectors

    def along(self, direction: Vectors) -> Vectors:
        return (self.texts @ direction - self.mean @ direction) * self.to_unit

    def sum(self, weights: Vectors | float) -> Vectors:
        factors = (weights * self.to_unit).astype(np.float32)
        return factors @ self.texts - factors.sum() * self.mean


@dataclass(frozen=True)
class _Circle:
    """How a picture stands to the catalogued works."""

    picture: Vectors
    own: int | None
    likeness: Vectors  # (works,)
    same_artist: NDArray[np.bool_]  # (works,)
    same_style: NDArray[np.bool_]  # (works,)
    near: Rows
    weights: Vectors  # (near,)
    meaning: Vectors  # what its title would mean, going by theirs


def _manner(circle: _Circle, oeuvre: Rows, by_the_artist: NDArray[np.bool_], matches: Vectors) -> Vectors:
    """Votes for the artist's best-matching titles, if the picture is plainly not that artist's.

    Training sees only true artists, and so learns to ignore one whose works look different. But a cataloger who asks
    for another artist's manner wants to hear it.
    """
    if not by_the_artist.any():
        return np.zeros_like(matches)
    nearer_than_any = np.count_nonzero(circle.likeness > circle.likeness[oeuvre].max()) - (circle.own is not None)
    strangeness = nearer_than_any * len(oeuvre) / len(circle.likeness)  # about 1 for an artist picked at random
    votes = np.exp(0.5 * (matches - matches[by_the_artist].max()), where=by_the_artist, out=np.zeros_like(matches))
    return np.clip(4 * strangeness - 0.4, 0, 1) * len(oeuvre) / (len(oeuvre) + 10) * votes / votes.sum()


def _on_grid(vectors: Vectors) -> Vectors:
    """Products of such unit vectors are exact in float32, so a work's titles never depend on its batch."""
    steps = np.multiply(vectors, 2048, dtype=np.float32)
    return np.divide(steps.round(out=steps), 2048, out=steps)


def _in_parts(vectors: Vectors) -> list[Vectors]:
    """So that what is made along the way stays small."""
    return np.array_split(vectors, len(vectors) // 4096 + 1)


def _kernel(likeness: Vectors, same_artist: NDArray[np.bool_], same_style: NDArray[np.bool_]) -> NDArray[np.floating]:
    return np.exp(3 * (likeness - 1)) * (1 + 0.7 * same_artist + 0.2 * same_style)


def _coded(names: Sequence[str]) -> tuple[dict[str, int], NDArray[np.int32]]:
    codes: dict[str, int] = {}
    return codes, np.array([codes.setdefault(name, len(codes)) for name in names], np.int32)
