"""Tells whether two pictures are copies of one another: resized, cropped, framed or retouched.

Embeddings only find the candidates, since a copy is often less like its original than another work by the same hand
is. What decides is whether their edges line up.
"""

import io
from itertools import product

import numpy as np
from PIL import Image

from ml.vectors import Vectors, unit

SKETCH_SIDE = 32
BLANK_SKETCH = bytes(SKETCH_SIDE**2)  # lines up with no other

CANDIDATES = 3  # for each picture, the earlier ones with the closest embeddings
SIMILAR_MEANING = 0.8
SAME_MEANING = 0.97
SAME_EDGES = 0.85
SAME_MIDDLE = 0.7

CELLS = 16  # along each side of a window on a sketch
RIM = 3  # of those, on each side of its middle
MARGINS = (0, 0.03, 0.06, 0.09, 0.12, 0.15)  # what a crop or a frame may take from each side


def sketch_of(jpeg: bytes) -> bytes:
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.draft("L", (4 * SKETCH_SIDE, 4 * SKETCH_SIDE))
        return picture.convert("L").resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BOX).tobytes()


def are_copies(cosine: float, first: bytes, second: bytes) -> bool:
    """From the cosine of two pictures' embeddings, and their sketches."""
    if not SIMILAR_MEANING <= cosine < SAME_MEANING:
        return cosine >= SAME_MEANING
    greys = _greys(first), _greys(second)
    return _shows(*greys) or _shows(*greys[::-1])


def _shows(outer: Vectors, inner: Vectors) -> bool:
    fit, window = best_window(outer, inner)
    # A mount or a round frame makes the strongest edges of all, whatever is inside it.
    return fit >= SAME_EDGES and float(_middle(window) @ _middle(_SHADES[0] @ inner @ _SHADES[0].T)) >= SAME_MIDDLE


def best_window(outer: Vectors, inner: Vectors) -> tuple[float, Vectors]:
    """The window on `outer` whose edges have the highest cosine with those of `inner`: that cosine, and its cells.

    A window is a span of rows and one of columns. Its edges are `rows @ outer @ columns.T`, so the sums of all the
    windows follow from a few products, without cutting out any.
    """
    shared = np.zeros((len(_SHADES), len(_SHADES)), np.float32)  # (row spans, column spans)
    energy, inner_energy = shared + _GRAIN, _GRAIN
    for rows, columns, squared in _DOWN_AND_ACROSS:
        edges = rows[0] @ inner @ columns[0].T
        strips = rows @ outer  # (row spans, cells, pixels)
        shared += _flat(strips) @ _flat(edges @ columns).T
        energy += _flat(strips.mT.copy() @ strips) @ squared
        inner_energy += float(np.square(edges).sum())
    fits = shared / np.sqrt(energy * inner_energy)
    down, across = np.unravel_index(fits.argmax(), fits.shape)
    return float(fits.max()), _SHADES[down] @ outer @ _SHADES[across].T


def _middle(cells: Vectors) -> Vectors:
    """Its edges, the faint ones counting nearly as much as the strong."""
    middle = cells[RIM:-RIM, RIM:-RIM]
    edges = np.concatenate([np.diff(middle, axis=axis).ravel() for axis in (0, 1)])
    return unit(np.sign(edges) * np.sqrt(np.abs(edges)))


def _greys(sketch: bytes) -> Vectors:
    greys = np.frombuffer(sketch, np.uint8).reshape(SKETCH_SIDE, SKETCH_SIDE).astype(np.float32)
    return greys - greys.mean()


def _flat(stack: Vectors) -> Vectors:
    return stack.reshape(len(stack), -1)


def _cells(start: float, end: float) -> Vectors:
    """(cells, pixels): each pixel's share in each cell of this span."""
    bounds, pixels = np.linspace(start, end, CELLS + 1)[:, None] * SKETCH_SIDE, np.arange(SKETCH_SIDE)
    overlaps = (np.minimum(bounds[1:], pixels + 1) - np.maximum(bounds[:-1], pixels)).clip(min=0)
    return (overlaps / overlaps.sum(axis=1, keepdims=True)).astype(np.float32)


_GRAIN = 10.0  # or the rounding in two blank pictures could pass for edges
_SHADES = np.stack([_cells(before, 1 - after) for before, after in product(MARGINS, repeat=2)])  # the whole one first
_STEPS = np.diff(_SHADES, axis=1)
_DOWN_AND_ACROSS = [
    (rows, columns, _flat(columns.mT @ columns).T) for rows, columns in [(_STEPS, _SHADES), (_SHADES, _STEPS)]
]
