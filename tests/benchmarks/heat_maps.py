"""Are heat maps faithful? Hides the hottest region of `val` paintings, and random ones, and watches the best tag.

Usage: python -m tests.benchmarks.heat_maps FOLDER CACHE [PAINTINGS]
"""

import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.signal import convolve2d
from scipy.special import logit
from scipy.stats import wilcoxon

from ml.engines import Work
from ml.tags.heat_maps import heat_map
from tests.benchmarks.tagged_paintings import Paintings

REGION = 5  # cells along each side: an eighth of the picture
RANDOM_REGIONS = 3


def with_regions_hidden(picture, heat, random):
    """First the hottest square, then random ones of its size, each painted over in the picture's mean colour."""
    sums = convolve2d(heat, np.ones((REGION, REGION)), mode="valid")
    corners = [np.unravel_index(sums.argmax(), sums.shape), *random.integers(sums.shape, size=(RANDOM_REGIONS, 2))]
    cell = np.divide(picture.size, heat.shape[::-1])
    colour = picture.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
    for row, column in corners:
        hidden = picture.copy()
        box = np.array([[column, row], [column + REGION, row + REGION]]) * cell
        hidden.paste(colour, box.round().astype(int).ravel().tolist())
        yield hidden


def main(paintings, count):
    rows, random = paintings.rows("catalogue.csv"), np.random.default_rng(0)
    engine = paintings.engine(paintings.examples([row for row in rows if row["tags"] and row["split"] == "train"]))
    sample = random.permutation([row for row in rows if row["tags"] and row["split"] == "val"])[:count]
    scores, seconds, encoder = [], [], paintings.encoder
    np.random.seed(0)  # captum draws from it
    for row, work in zip(sample, paintings.works(sample), strict=True):
        picture, label = paintings.picture(row["file"]), engine.suggest([Work(work.vector)])[0][0].label
        began = time.process_time()
        heat = heat_map(picture, engine.scorer(label), encoder)
        seconds.append(time.process_time() - began)
        vectors = [work.vector, *encoder.embed_pictures(list(with_regions_hidden(picture, heat, random)))]
        suggestions = engine.suggest(list(map(Work, vectors)), None)
        scores.append([tag.score for tags in suggestions for tag in tags if tag.label == label])

    scores = np.array(scores)
    for name, values in (("confidence", scores), ("log-odds", logit(scores))):
        hottest, by_chance = values[:, 0] - values[:, 1], values[:, 0] - values[:, 2:].mean(axis=1)
        print(f"Fall in {name}: {hottest.mean():.2f} for the hottest region, {by_chance.mean():.2f} for a random one")
        print(f"  more in {sum(hottest > by_chance)} of {len(scores)}, p = {wilcoxon(hottest, by_chance).pvalue:.1g}")
    print(f"A map takes {np.median(seconds):.1f} s of CPU")


if __name__ == "__main__":
    main(Paintings(*map(Path, sys.argv[1:3])), int(sys.argv[3]) if sys.argv[3:] else 24)
