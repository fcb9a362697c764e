"""How a subject is put to an image–text model."""

from collections.abc import Sequence

import numpy as np

from ml.engines import EmbedPhrases, Subject
from ml.text import label_key
from ml.vectors import Vectors, unit

_MEDIA = (
    "a painting, an oil painting, a picture, art, a work of art in a museum, an old master painting, "
    "a watercolour, a woodblock print, an ink painting on silk, a tempera panel, a drawing, a fresco, "
    "a miniature painting, modern art"
)
_SCHOOLS = (
    "medieval, renaissance, baroque, rococo, neoclassical, romantic, realist, symbolist, art nouveau, "
    "impressionist, post-impressionist, naive, fauvist, expressionist, dutch, italian, french, american, "
    "russian, english, spanish, chinese, japanese, indian, 17th century, 19th century, 20th century"
)
# What can be said of a painting without saying what it shows.
MANNER_PHRASES = (*_MEDIA.split(", "), *(f"{school} painting" for school in _SCHOOLS.split(", ")))


def subject_phrases(subject: Subject) -> list[str]:
    """The phrases whose mean embedding stands for a subject."""
    label, *synonyms = dict.fromkeys(map(label_key, (subject.label, *subject.synonyms)))
    return [f"a picture of {label}.", *(f"{name} in art" for name in (label, *synonyms))]


def subject_vectors(subjects: Sequence[Subject], embed_phrases: EmbedPhrases) -> Vectors:
    """One unit row for each of one or more subjects, from a single call to `embed_phrases`."""
    groups = [subject_phrases(subject) for subject in subjects]
    rows = embed_phrases([phrase for group in groups for phrase in group])
    return unit(np.add.reduceat(rows, np.cumsum([0, *map(len, groups[:-1])])))
