"""A made-up collection, in which each subject has a place in the picture and a direction in the embedding."""

import zlib

import numpy as np
from PIL import Image

from ml.engines import Pixels, Work
from ml.training import Workshop
from ml.vectors import unit

SUBJECTS = ["boat", "horse", "moon", "tree"]
DIMENSIONS = 32


def direction(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=DIMENSIONS)


def embed_phrases(phrases, same_as=None):
    """`same_as` gives a word the meaning of another."""
    meanings = [[(same_as or {}).get(word, word) for word in phrase.strip(".").split()] for phrase in phrases]
    frame = {"a", "picture", "of", "in", "art"}
    return unit(np.array([sum(direction(word) * (0.1 if word in frame else 1) for word in m) for m in meanings]))


def workshop(folder, **options):
    return Workshop(
        **{"embed_phrases": embed_phrases, "embed_starter_phrases": embed_phrases, "cache": folder} | options
    )


def scene(number):
    """The subjects of one painting, its picture and its embedding."""
    random = np.random.default_rng(number)
    shown = [subject for subject in SUBJECTS if random.random() < 0.4]
    pixels = random.integers(0, 120, (8, 8, 3), np.uint8)
    for place, subject in enumerate(SUBJECTS):
        if subject in shown:
            pixels[place // 2 * 4 :, place % 2 * 4 :][:4, :4] += 130
    vector = unit(sum(map(direction, shown)) + random.normal(size=DIMENSIONS))
    return shown, Image.fromarray(pixels).resize((64, 64), Image.Resampling.NEAREST), vector


def description(number, shown):
    """It also says things that cannot be seen."""
    gossip = ["It was sold at an auction.", "It was a gift.", "It has been restored."][number % 3]
    return " ".join([*(f"There is a {subject} in it." for subject in shown), gossip])


def scenes(count):
    made = [scene(number) for number in range(count)]
    works = [
        Work(vector, key=number, pixels=Pixels(str(number), lambda picture=picture: picture))
        for number, (_shown, picture, vector) in enumerate(made)
    ]
    return works, [shown for shown, _picture, _vector in made]
