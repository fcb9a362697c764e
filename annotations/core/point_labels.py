"""Finds room in a chart for the names of its points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Lengths are in typographic points. A box is (left, bottom, right, top).
FONT_SIZE = 9
MARKER_RADIUS = 4
BESIDE = 7  # any farther, and a line leads from the label to its point
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])  # the best first
DISTANCES = np.array([BESIDE, 16, 28, 42, 58])


def label_points(axes: Axes, labels: Sequence[str], points: np.ndarray, marks: np.ndarray) -> None:
    """Each label goes to the nearest place inside the axes that covers no mark and no other label.

    `marks` is (x, low, high) of every point with its error bar. The figure's layout must be final.
    """
    scale = 72 / axes.figure.dpi
    lows, highs = (axes.transData.transform(marks[:, [0, end]]) * scale for end in (1, 2))
    taken = np.hstack([lows - MARKER_RADIUS, highs + MARKER_RADIUS])
    frame = np.array([axes.bbox.extents]) * scale
    sides, distances = np.tile(SIDES, (len(DISTANCES), 1)), np.repeat(DISTANCES, len(SIDES))
    offsets = sides * (distances / np.linalg.norm(sides, axis=1))[:, None]

    for label, point in zip(labels, points, strict=True):
        width = text_to_path.get_text_width_height_descent(label, FontProperties(size=FONT_SIZE), ismath=False)[0]
        half = np.array([width, FONT_SIZE + 2]) / 2
        place = axes.transData.transform(point) * scale
        centres = place + offsets + sides * half
        boxes = np.hstack([centres - half, centres + half])
        in_the_way = _shared_area(boxes, taken) + 4 * half.prod() - _shared_area(boxes, frame)
        best = in_the_way.round().argmin()
        (across, up), (dx, dy) = sides[best], offsets[best]
        line = {"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0, "shrinkB": MARKER_RADIUS, "patchA": None}
        line |= {"color": axes.xaxis.label.get_color(), "relpos": ((1 - across) / 2, (1 - up) / 2)}
        axes.annotate(
            label,
            (point[0], point[1]),
            (dx, dy),
            textcoords="offset points",
            fontsize=FONT_SIZE,
            ha=("right", "center", "left")[across + 1],
            va=("top", "center", "bottom")[up + 1],
            arrowprops=line if distances[best] > BESIDE else None,
        )
        along_the_line = np.linspace(place, place + offsets[best], 8)
        taken = np.vstack([taken, boxes[best], np.hstack([along_the_line - 1, along_the_line + 1])])


def _shared_area(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of each box with all the others."""
    lengths = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return np.nansum(lengths.clip(min=0).prod(axis=2), axis=1)
