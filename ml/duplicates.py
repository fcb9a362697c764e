"""Finds pictures that are copies of one another: resized, cropped, framed or retouched."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.progress import Progress, no_progress
from ml.vectors import Vectors, unit

SKETCH_SIDE = 16
# A crop or a frame hardly moves an embedding, but moves the sketch. A smaller copy does the opposite.
SAME_MEANING = 0.96
SIMILAR_MEANING = 0.8
SAME_LAYOUT = 0.98
ROWS_AT_ONCE = 512


def sketch_of(jpeg: bytes) -> bytes:
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.draft("L", (4 * SKETCH_SIDE, 4 * SKETCH_SIDE))
        return picture.convert("L").resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BOX).tobytes()


def earlier_copies(
    vectors: Vectors, sketches: list[bytes], *, start: int, progress: Progress = no_progress
) -> NDArray[np.intp]:
    """For each row from `start` on, the earlier row that it is the closest copy of, or -1."""
    greys = np.frombuffer(b"".join(sketches), np.uint8).reshape(len(sketches), SKETCH_SIDE**2).astype(np.float32)
    layouts = unit(greys - greys.mean(axis=1, keepdims=True))
    originals = np.full(len(vectors), -1)
    for first in range(start, len(vectors), ROWS_AT_ONCE):
        end = min(first + ROWS_AT_ONCE, len(vectors))
        meaning = vectors[first:end] @ vectors[:end].T
        rows, columns = np.nonzero(np.tril(meaning >= SIMILAR_MEANING, first - 1))
        layout = (layouts[first:end] @ layouts[:end].T)[rows, columns]
        likeness = meaning[rows, columns]
        copies = np.flatnonzero((likeness >= SAME_MEANING) | (layout >= SAME_LAYOUT))
        for pair in copies[np.argsort(likeness[copies])]:  # the closest comes last, and so stays
            originals[first + rows[pair]] = columns[pair]
        progress("Looking for duplicates", end - start, len(vectors) - start)
    return originals[start:]
