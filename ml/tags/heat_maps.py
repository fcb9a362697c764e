"""Where in a picture a tag's score comes from, by SHAP's expected gradients. Importing this loads PyTorch."""

import io
from collections.abc import Callable

import numpy as np
import torch
from captum.attr import GradientShap
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import binary_erosion, gaussian_filter
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from ml.encoders import Encoder
from ml.engines import TagScorer
from ml.images import Bounds

Heat = NDArray[np.float32]  # (rows, columns), to be stretched over the whole picture; above 0 speaks for the tag

# Points on the way from plain grey to the picture. A scroll's sections share the encoder's.
ENCODER_SAMPLES, FEWEST_SAMPLES, PIXEL_SAMPLES = 16, 4, 64
PIXEL_CELLS = 16  # along each side
SMOOTHING = 0.8  # in cells

OVERLAY = Bounds(pixels=500_000, longest_side=3_000)
OUTLINED = 0.45  # of the greatest heat
# RGBA at each share of the greatest heat: the rest of the picture is dimmed, and what counts stays visible.
RAMP = {0.0: (12, 10, 28, 150), 0.15: (30, 12, 48, 135), OUTLINED: (235, 90, 30, 50), 1.0: (255, 150, 30, 80)}
OUTLINE = (255, 225, 120, 235)


def heat_map(picture: Image.Image, scorer: TagScorer, encoder: Encoder) -> Heat:
    """Through the encoder, the score is traced to its patches: those make a sharper map than pixels, and sooner."""
    if scorer.side is None:
        patches = encoder.patches(picture)
        samples = max(FEWEST_SAMPLES, ENCODER_SAMPLES // len(patches.features))
        shares = _shares(lambda batch: scorer.score(patches.embed(batch)), patches.features, patches.blank, samples)
        cells = patches.laid_out(shares.sum(dim=2))
    else:
        pixels = torch.tensor(np.asarray(picture.resize((scorer.side, scorer.side)))).permute(2, 0, 1) / 255
        shares = _shares(scorer.score, pixels, torch.full_like(pixels, 0.5), PIXEL_SAMPLES)
        cells = adaptive_avg_pool2d(shares, PIXEL_CELLS).sum(dim=0)
    heat: Heat = gaussian_filter(cells.numpy(), SMOOTHING, mode="constant")
    return heat


def overlay(heat: Heat, size: tuple[int, int]) -> bytes:
    """A transparent PNG in the proportions of `size`, to lay over the picture."""
    width, height = OVERLAY.fit(*size)
    shares = heat.clip(0) / max(heat.max(), 1e-12)
    smooth = np.asarray(Image.fromarray(shares.astype(np.float32)).resize((width, height), Image.Resampling.BICUBIC))
    channels = [np.interp(smooth, list(RAMP), values) for values in zip(*RAMP.values(), strict=True)]
    colours = np.stack(channels, axis=-1).astype(np.uint8)
    hot = smooth >= OUTLINED
    colours[hot & ~binary_erosion(hot, iterations=max(1, min(width, height) // 250), border_value=1)] = OUTLINE
    file = io.BytesIO()
    Image.fromarray(colours).save(file, "PNG")
    return file.getvalue()


def _shares(score: Callable[[Tensor], Tensor], present: Tensor, absent: Tensor, samples: int) -> Tensor:
    """Each number's part in the difference between the two scores."""
    shares: Tensor = GradientShap(score).attribute(present[None], absent[None], n_samples=samples)
    return shares[0].detach().cpu()
