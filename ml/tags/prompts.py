"""How a subject is put to an image–text model."""

from collections.abc import Sequence

import numpy as np

from ml.engines import EmbedPhrases, Subject
from ml.text import label_key
from ml.vectors import Vectors, unit


def subject_phrases(subject: Subject) -> list[str]:
    """The phrases whose mean embedding stands for a subject."""
    names = [label_key(name) for name in (subject.label, *subject.synonyms)]
    return [names[0], *(f"a painting of {name}" for name in names)]


def subject_vectors(subjects: Sequence[Subject], embed_phrases: EmbedPhrases) -> Vectors:
    groups = [subject_phrases(subject) for subject in subjects]
    rows = embed_phrases([phrase for group in groups for phrase in group])
    return unit(np.add.reduceat(rows, np.cumsum([0, *map(len, groups[:-1])])))
