"""Plain coloured pictures, for the title engines that look at pixels."""

from functools import partial

import numpy as np
from PIL import Image

from ml.engines import Pixels, Work
from ml.training import TitledWork, Workshop
from ml.vectors import unit


def random_vectors(phrases):
    return unit(np.random.default_rng(0).normal(size=(len(phrases), 16)))


def workshop(cache, **tools):
    return Workshop(random_vectors, random_vectors, cache, **tools)


def coloured(colour):
    return Work(random_vectors([colour])[0], pixels=Pixels(colour, partial(Image.new, "RGB", (60, 40), colour)))


def titled(**titles):
    return [TitledWork(coloured(colour), title) for colour, title in titles.items()]
