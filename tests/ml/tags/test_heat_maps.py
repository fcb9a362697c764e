import io

import numpy as np
import pytest
import torch
from PIL import Image

from ml.encoders import Encoder
from ml.engines import TagScorer
from ml.tags.heat_maps import OUTLINE, heat_map, overlay


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return Encoder(tiny_encoder)


@pytest.fixture(autouse=True)
def seeded():
    np.random.seed(0)  # captum draws from it


def grey(size, red=None):
    picture = Image.new("RGB", size, "grey")
    if red:
        picture.paste("red", red)
    return picture


def cell_boxes(size, heat):
    """From the hottest to the coldest."""
    width, height = size[0] // heat.shape[1], size[1] // heat.shape[0]
    rows, columns = np.unravel_index(np.argsort(-heat, axis=None), heat.shape)
    return [(x, y, x + width, y + height) for x, y in zip(columns * width, rows * height, strict=True)]


@pytest.mark.parametrize(
    ("size", "red"),
    [((96, 64), (48, 0, 96, 32)), ((288, 64), (192, 32, 240, 64)), ((64, 288), (0, 144, 32, 192))],
    ids=["painting", "hand scroll", "hanging scroll"],
)
def test_hiding_the_hottest_region_lowers_the_score_more_than_hiding_any_other(encoder, size, red):
    picture = grey(size, red)
    shown, plain = encoder.embed_pictures([picture, grey(size)])
    redness = shown - plain
    heat = heat_map(picture, TagScorer(lambda vectors: vectors.cpu() @ torch.from_numpy(redness)), encoder)

    hidden = [picture.copy() for _ in heat.flat]
    for copy, box in zip(hidden, boxes := cell_boxes(size, heat), strict=True):
        copy.paste("grey", box)
    scores = encoder.embed_pictures(hidden) @ redness
    assert boxes[0] == red
    assert scores[0] < min(scores[1:])


def test_the_patches_of_a_scroll_lead_to_its_embedding(encoder):
    scroll = grey((288, 64), (10, 10, 150, 50))
    patches = encoder.patches(scroll)
    vectors = patches.embed(torch.stack([patches.features, patches.blank])).detach().cpu().numpy()
    assert vectors == pytest.approx(encoder.embed_pictures([scroll, grey(scroll.size)]), abs=0.02)


def test_a_scorer_on_pixels_is_traced_to_them_for_and_against():
    picture = grey((320, 160), (240, 20, 300, 50))
    picture.paste("blue", (20, 110, 80, 140))
    scorer = TagScorer(lambda pixels: (pixels[:, 0] - pixels[:, 2]).mean(dim=(1, 2)), side=64)
    heat = heat_map(picture, scorer, encoder=None)
    hottest, *_, coldest = cell_boxes(picture.size, heat)
    assert (hottest, coldest) == ((260, 30, 280, 40), (40, 120, 60, 130))
    assert heat.min() == pytest.approx(-heat.max(), rel=0.05)


def test_an_overlay_outlines_what_is_hot_and_dims_the_rest():
    heat = np.zeros((8, 8), np.float32)
    heat[1:3, 5:7] = 1e-3
    png = Image.open(io.BytesIO(overlay(heat, (4000, 2000))))
    assert (png.format, png.mode, png.size) == ("PNG", "RGBA", (1000, 500))
    hot, cold = png.getpixel((750, 125)), png.getpixel((200, 400))
    assert hot[0] > 200 > 50 > cold[0]
    assert hot[3] < cold[3] < 200
    assert (np.asarray(png)[125, 500:] == OUTLINE).all(axis=1).any()


@pytest.mark.parametrize("size", [(1, 1), (12_000, 2)])
def test_a_map_with_no_heat_dims_everything(size):
    assert len(Image.open(io.BytesIO(overlay(np.full((2, 2), -1, np.float32), size))).getcolors()) == 1
