"""Meta-tags over a collection's own vocabulary: pairs of tags that may have come to mean the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ml.engines import Subject
from ml.tags.paper.meta_tags import clusters
from ml.tags.prompts import subject_vectors
from ml.tags.vocabulary import plural, starter_subjects
from ml.text import words
from ml.training import Workshop
from ml.vectors import Vectors, unit

SHARE = 0.3  # of the tag space: meta-tags of about three tags
ALIKE = 0.7
MOST_PROPOSALS = 300
TAGS_AT_ONCE = 512


@dataclass(frozen=True)
class Pair:
    first: int  # positions among the subjects, the lower first
    second: int
    likeness: float
    is_spelling: bool  # the labels differ only in number, accents, punctuation or word order


def drifted_pairs(
    subjects: Sequence[Subject],
    examples: Sequence[Sequence[Vectors]],
    pictures: Vectors,
    workshop: Workshop,
    dismissed: Collection[tuple[int, int]] = (),
) -> list[Pair]:
    """The likeliest first. `examples` has some of each subject's pictures, and `pictures` some of the collection's."""
    pairs = {pair: Pair(*pair, 1.0, True) for pair in _spellings(subjects)}
    seen = [position for position, its_pictures in enumerate(examples) if len(its_pictures)]
    if len(seen) > 1:
        means = np.stack([np.mean(examples[position], axis=0) for position in seen])
        vectors = _predictions([subjects[position] for position in seen], means, pictures, workshop)
        workshop.progress("Grouping the tags", 0, 1)
        for one, other, likeness in _alike(vectors):
            pair = seen[min(one, other)], seen[max(one, other)]
            pairs.setdefault(pair, Pair(*pair, likeness, False))
    open_pairs = [pair for positions, pair in pairs.items() if positions not in dismissed]
    return sorted(open_pairs, key=lambda pair: -pair.likeness)[:MOST_PROPOSALS]


def _alike(vectors: Vectors) -> Iterator[tuple[int, int, float]]:
    """Pairs within a meta-tag, and each tag with its nearest, since k-means may draw a border between the two."""
    meta_tags = clusters(vectors, SHARE, seed=0)
    for start in range(0, len(vectors), TAGS_AT_ONCE):
        for tag, likeness in enumerate(vectors[start : start + TAGS_AT_ONCE] @ vectors.T, start):
            likeness[tag] = 0
            is_near = (meta_tags == meta_tags[tag]) | (likeness == likeness.max())
            for other in np.flatnonzero(is_near & (likeness >= ALIKE)).tolist():
                yield tag, other, float(likeness[other])


def _predictions(subjects: Sequence[Subject], means: Vectors, pictures: Vectors, workshop: Workshop) -> Vectors:
    """A unit row for each tag: what its examples predict for the pictures, what its name does, and the name itself.

    The classifier is the examples' mean. A sharper one would learn that paintings under the other label lack the tag.
    """
    usual_name = subject_vectors(starter_subjects(), workshop.embed_starter_phrases).mean(axis=0)
    names = subject_vectors(subjects, workshop.embed_phrases) - usual_name
    usual = pictures.mean(axis=0)
    by_examples, by_name = (rows @ (pictures - usual).T for rows in (means - usual, names))
    return unit(np.hstack([unit(by_examples), unit(by_name), unit(names)]))


def _spellings(subjects: Sequence[Subject]) -> Iterator[tuple[int, int]]:
    by_form = defaultdict(list)
    for position, subject in enumerate(subjects):
        if parts := words(subject.label):
            for form in {" ".join(sorted(parts)), " ".join(sorted([*parts[:-1], plural(parts[-1])]))}:
                by_form[form].append(position)
    for positions in by_form.values():
        yield from combinations(positions, 2)
