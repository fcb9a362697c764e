"""An encoder of random vectors, in which a painting is the sum of the things that it shows."""

import zlib
from functools import cache

import numpy as np

from ml.engines import Subject, Work
from ml.tags.prompts import subject_vectors
from ml.tags.vocabulary import starter_subjects
from ml.vectors import unit

STARTERS = {subject.label: subject for subject in starter_subjects()}


@cache
def phrase_vector(phrase):
    return np.random.default_rng(zlib.crc32(phrase.encode())).normal(size=512)


def embed(phrases):
    return unit(np.array([phrase_vector(phrase) for phrase in phrases]))


def painting_of(*labels):
    """Shows the first label most clearly, and each later one a little less."""
    vectors = subject_vectors([STARTERS.get(label, Subject(label)) for label in labels], embed)
    return Work(unit(0.8 ** np.arange(len(labels)) @ vectors))


def suggested(tags):
    return [tag.label for tag in tags if tag.suggested]
