"""The two metrics that tolerate synonyms. Both are cosines, and both give a title without words 0."""

import unicodedata
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ml.engines import EmbedPhrases
from ml.metrics.ngrams import Floats
from ml.metrics.tokens import tokenise
from ml.vectors import Vectors


def semantic_similarity(
    candidates: Sequence[str], references: Sequence[Sequence[str]], embed_sentences: EmbedPhrases
) -> Floats:
    """Each candidate's mean cosine to its references."""
    vectors, rows = _embedded([*candidates, *chain.from_iterable(references)], embed_sentences)
    groups = np.split(rows[len(candidates) :], np.cumsum([len(group) for group in references]))
    cosines = [
        np.mean(vectors[group] @ vectors[row]) for row, group in zip(rows[: len(candidates)], groups, strict=False)
    ]
    return np.clip(np.array(cosines, np.float64), -1, 1)


def image_title_match(pictures: Vectors, titles: Sequence[str], embed_phrases: EmbedPhrases) -> Floats:
    """Each picture's cosine to its title, by the encoder that embedded the pictures. It needs no reference."""
    vectors, rows = _embedded(titles, embed_phrases)
    return np.sum(pictures * vectors[rows], axis=-1, dtype=np.float64)


def _embedded(titles: Sequence[str], embed: EmbedPhrases) -> tuple[Vectors, np.ndarray]:
    """A row for each different title, whatever its case and spacing, and which row each title has."""
    plain = list(map(_plain, titles))
    row_of = {title: row for row, title in enumerate(filter(tokenise, dict.fromkeys(plain)))}
    vectors = embed(list(row_of)) if row_of else np.zeros((0, 1), np.float32)
    with_zero_row = np.pad(vectors, [(0, 1), (0, 0)])
    return with_zero_row, np.array([row_of.get(title, -1) for title in plain], np.intp)


def _plain(title: str) -> str:
    encodable = title.encode(errors="ignore").decode()  # a tokenizer fails on half a surrogate pair
    return " ".join(unicodedata.normalize("NFKC", encodable).lower().split())
