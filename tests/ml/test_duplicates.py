import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageOps

from ml import duplicates
from ml.duplicates import BLANK_SKETCH, SKETCH_SIDE, are_copies, best_window, sketch_of

ALIKE = 0.9  # a cosine that two works by one hand may have

COPYING = {
    "resized": lambda picture: picture.resize((100, 75)),
    "cropped": lambda picture: picture.crop((40, 5, 390, 265)),
    "framed": lambda picture: ImageOps.expand(picture, 35, "gold"),
    "retouched": lambda picture: ImageEnhance.Contrast(picture.convert("L")).enhance(0.5),
}


def clouds(seed):
    blobs = np.random.default_rng(seed).integers(0, 256, (9, 9, 3), np.uint8)
    return Image.fromarray(blobs).resize((400, 300), Image.Resampling.BICUBIC)


def sketch(picture):
    picture.save(file := io.BytesIO(), "JPEG")
    return sketch_of(file.getvalue())


@pytest.mark.parametrize("how", COPYING)
@given(st.integers(0, 999))
def test_a_copy_is_found_whichever_came_first_and_another_picture_is_not(how, seed):
    original, copy = sketch(clouds(seed)), sketch(COPYING[how](clouds(seed)))
    assert are_copies(ALIKE, original, copy)
    assert are_copies(ALIKE, copy, original)
    assert not are_copies(ALIKE, sketch(clouds(seed + 1)), copy)
    assert not are_copies(0.5, original, copy)


@given(st.integers(0, 999))
def test_the_same_mount_does_not_make_two_pictures_copies(seed):
    faint = (ImageEnhance.Brightness(clouds(seed + n)).enhance(0.3) for n in (0, 1))
    assert not are_copies(ALIKE, *(sketch(ImageOps.expand(picture, 40, "white")) for picture in faint))


@given(st.integers(0, 255), st.integers(0, 255))
def test_blank_pictures_are_copies_only_by_their_embeddings(first, second):
    blanks = [bytes([grey]) * SKETCH_SIDE**2 for grey in (first, second)]
    assert not are_copies(ALIKE, *blanks)
    assert not are_copies(ALIKE, BLANK_SKETCH, sketch(clouds(first)))
    assert are_copies(0.99, *blanks)


@pytest.mark.parametrize("seed", range(3))
def test_the_best_fit_is_that_of_cutting_out_every_window(seed):
    def edges(greys, rows, columns):
        cells = rows @ np.frombuffer(greys, np.uint8).reshape(SKETCH_SIDE, -1) @ columns.T
        steps = np.concatenate([np.diff(cells, axis=axis).ravel() for axis in (0, 1)])
        return steps / np.linalg.norm(steps)

    inner, outer, spans = sketch(clouds(seed)), sketch(clouds(seed + 1)), duplicates._SHADES
    wanted = edges(inner, spans[0], spans[0])
    fits = [edges(outer, rows, columns) @ wanted for rows in spans for columns in spans]
    assert best_window(duplicates._greys(outer), duplicates._greys(inner))[0] == pytest.approx(max(fits), abs=1e-3)
