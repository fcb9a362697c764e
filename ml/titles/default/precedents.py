"""Every title that the engine knows, with what is needed to find those that bear on a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ml.engines import Work
from ml.stored import Model
from ml.text import fold, words
from ml.titles.cleaning import without_serial
from ml.titles.lexicon import Entry, Kind, read_lexicon, read_repertoire
from ml.titles.starter import PROMPT
from ml.training import TitledWork, Workshop
from ml.vectors import Vectors, unit

MATCH_SPREAD = 3.3  # the deviation of a picture's matches, in logits: SigLIP's own, and so imposed on any encoder
HEAD_START = {Kind.GENERAL: 2.5, Kind.COMMON: 1.5, Kind.SPECIFIC: 0.0, Kind.SPECULATIVE: -1.0}
LIKENESS_DIMENSIONS = 384
HUBNESS_PICTURES = 8000
MOST_TEXTS = 20_000  # are enough to tell the directions in which titles differ
HALF_TRUSTED = 100  # statistics of so many pictures count half
_ANONYMOUS = {"unknown", "anonymous", "unidentified"}


@dataclass(frozen=True)
class Precedents:
    """The catalogued works come first, then the lexicon, which has no pictures."""

    titles: list[str]
    keys: list[int | None]  # (works,)
    artists: list[str]  # (works,)
    styles: list[str]  # (works,)
    scale: float  # from cosine to logit
    meanings: Vectors  # (titles, dimensions): the titles' embeddings
    hubness: Vectors  # (titles,): how well a title matches pictures at large
    head_starts: Vectors  # (titles,)
    pictures: Vectors  # (works, dimensions)
    projection: Vectors  # (dimensions, likeness dimensions)

    @classmethod
    def gather(cls, examples: Sequence[TitledWork], workshop: Workshop, *, with_lexicon: bool) -> "Precedents":
        titles = [without_serial(example.title) for example in examples]
        meanings = [workshop.embed_phrases([phrase_of(example.title) for example in examples])]
        entries: list[Entry] = []
        for listed in (read_lexicon(), read_repertoire()) if with_lexicon else ():
            meanings.append(workshop.embed_starter_phrases([PROMPT.format(entry.title) for entry in listed]))
            entries += listed
        texts = unit(np.concatenate(meanings))
        del meanings
        pictures = np.stack([example.work.vector for example in examples], dtype=np.float32)

        spread = (pictures[:256] @ texts.T).std(axis=1).mean()
        scale = MATCH_SPREAD / max(float(spread), 0.01)
        return cls(
            titles=titles + [entry.title for entry in entries],
            keys=[example.work.key for example in examples],
            artists=[artist_of(example.work) for example in examples],
            styles=[style_of(example.work) for example in examples],
            scale=scale,
            meanings=texts,
            hubness=_hubness(pictures, texts, scale, workshop),
            head_starts=np.array([0] * len(titles) + [HEAD_START[entry.kind] for entry in entries], np.float32),
            pictures=pictures,
            projection=_projection(pictures - pictures.mean(axis=0), texts),
        )

    @classmethod
    def restore(cls, model: Model) -> "Precedents":
        arrays = {name: array.astype(np.float32) for name, array in model.under("precedents.").items()}
        return cls(**(model.facts["precedents"] | arrays))

    def stored(self) -> Model:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        return Model(
            {f"precedents.{name}": array.astype(np.float16) for name, array in arrays.items()},
            {"precedents": {name: value for name, value in values.items() if name not in arrays}},
        )


def phrase_of(title: str) -> str:
    """As a catalogued title is put to the encoder."""
    return PROMPT.format(without_serial(title)).lower()


def artist_of(work: Work) -> str:
    """The same for "MONET, Claude" and "claude monet", and empty for an unknown hand."""
    names = words(work.artist)
    return "" if _ANONYMOUS.intersection(names) else " ".join(sorted(names))


def style_of(work: Work) -> str:
    """The same for "Pop_Art" and "PopArt"."""
    return "".join(filter(str.isalnum, fold(work.style)))


def _hubness(pictures: Vectors, texts: Vectors, scale: float, workshop: Workshop) -> Vectors:
    sample = np.arange(0, len(pictures), len(pictures) // HUBNESS_PICTURES + 1)
    total = np.zeros(len(texts))
    for start in range(0, len(sample), 256):
        workshop.progress("Comparing titles with pictures", start, len(sample))
        rows = sample[start : start + 256]
        matches = np.exp(scale * (pictures[rows] @ texts.T), dtype=np.float64)
        matches[np.arange(len(rows)), rows] = 0
        total += matches.sum(axis=0)
    hubness = np.log(np.where(total > 0, total, total.max() or 1))
    return ((hubness - hubness.mean()) * len(sample) / (len(sample) + HALF_TRUSTED)).astype(np.float32)


def _projection(centred: Vectors, texts: Vectors) -> Vectors:
    """Into a space where pictures are alike if their titles would be.

    Half of it damps the few directions in which pictures differ most, which are medium and school. The other half
    stresses those in which titles differ.
    """
    covariance = (centred.T @ centred + HALF_TRUSTED * centred.var() * np.eye(centred.shape[1])) / len(centred)
    wordings = np.cov(texts[:: len(texts) // MOST_TEXTS + 1].T, bias=True)
    halves = [_power(covariance, -0.25, floor=0.1), _power(wordings, 0.25, floor=0)]
    joined = np.hstack([half / max(np.sqrt(np.trace(half @ covariance @ half)), 1e-9) for half in halves])
    axes = np.linalg.eigh(joined.T @ covariance @ joined)[1][:, -min(LIKENESS_DIMENSIONS, len(covariance)) :]
    projection = joined @ axes
    return (projection / max(np.abs(projection).max(), 1e-9)).astype(np.float32)


def _power(covariance: NDArray[np.floating], power: float, *, floor: float) -> NDArray[np.floating]:
    variances, axes = np.linalg.eigh(covariance)
    return (axes * (variances.clip(0) + floor * variances.mean() + 1e-12) ** power) @ axes.T
