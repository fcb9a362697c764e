"""The paper's networks. It gives no sizes, so these are chosen to train on a CPU. Importing this loads PyTorch."""

from collections.abc import Sequence

import numpy as np
import PIL.Image
import torch
from torch import Tensor, nn

from ml.devices import device, in_batches
from ml.engines import Work
from ml.progress import Progress, no_progress
from ml.tags.measures import Marks
from ml.tags.paper.classical import prior_logits

SIDE = 64
CODE_CHANNELS = 12
CODE_SIZE = CODE_CHANNELS * (SIDE // 8) ** 2  # 768, a sixteenth of the picture
HIDDEN = 256
HIDDEN_FOR_ONE_TAG = 8


def small_pictures(works: Sequence[Work], progress: Progress = no_progress) -> Tensor:
    """(works, 3, SIDE, SIDE) bytes. Pictures are squeezed into the square, so that nothing is cut off."""
    pictures = np.empty((len(works), SIDE, SIDE, 3), np.uint8)
    for row, work in enumerate(works):
        assert work.pixels, "this engine looks at the picture itself"
        small = work.pixels.load().resize((SIDE, SIDE), PIL.Image.Resampling.BILINEAR, reducing_gap=2)
        pictures[row] = np.asarray(small)
        progress("Reading the pictures", row + 1, len(works))
    return torch.from_numpy(pictures).permute(0, 3, 1, 2)


def as_input(rows: Tensor) -> Tensor:
    """On the device, with a picture's bytes as numbers from 0 to 1."""
    return rows.to(device()) / 255 if rows.dtype == torch.uint8 else rows.to(device())


@torch.no_grad()
def outputs(network: nn.Module, inputs: Tensor) -> Tensor:
    def compute(rows: Sequence[int]) -> Tensor:
        return network(as_input(inputs[rows[0] : rows[-1] + 1])).float().cpu()

    network.to(device()).eval()
    return torch.cat(in_batches(compute, range(len(inputs)), on_cpu=128, on_gpu=2048))


class Encoder(nn.Sequential):
    """(batch, 3, SIDE, SIDE) from 0 to 1, to (batch, CODE_SIZE)."""

    def __init__(self) -> None:
        super().__init__(
            nn.Conv2d(3, 16, 4, stride=2, padding=1),
            nn.LeakyReLU(0.1),
            nn.Conv2d(16, 32, 4, stride=2, padding=1),
            nn.LeakyReLU(0.1),
            nn.Conv2d(32, CODE_CHANNELS, 4, stride=2, padding=1),
            nn.Flatten(),
        )

    def forward(self, input: Tensor) -> Tensor:
        return super().forward((input - 0.5) * 4)


class Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = nn.Sequential(
            nn.Unflatten(1, (CODE_CHANNELS, SIDE // 8, SIDE // 8)),
            nn.ConvTranspose2d(CODE_CHANNELS, 32, 4, stride=2, padding=1),
            nn.LeakyReLU(0.1),
            # Each place draws its own 4 × 4 pixels, which is far quicker than convolving at full size.
            nn.Conv2d(32, 48, 3, padding=1),
            nn.PixelShuffle(4),
            nn.Sigmoid(),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.decoder(self.encoder(pictures))


class Classifier(nn.Module):
    """The multi-layer perceptron: (batch, features) to a logit for each tag."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int, tags: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(()))
        self.hidden = nn.Sequential(nn.Dropout(0.2), nn.Linear(features, HIDDEN), nn.ReLU(), nn.Dropout(0.5))
        self.output = nn.Linear(HIDDEN, tags)

    @torch.no_grad()
    def start_from(self, features: Tensor, marks: Marks) -> None:
        """Scales its input, and begins by giving each tag its share of the paintings."""
        self.mean.copy_(features.mean(0))
        self.spread.copy_((features - self.mean).std().clamp(min=1e-6))
        self.output.weight.zero_()
        self.output.bias.copy_(torch.from_numpy(prior_logits(marks)))

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.hidden((features - self.mean) / self.spread))


class OnePerTag(nn.Module):
    """A small perceptron for each tag. They share no weight, and stand in one module only to be trained at once."""

    def __init__(self, features: int, marks: Marks) -> None:
        super().__init__()
        tags = marks.shape[1]
        self.hidden = nn.Sequential(nn.Dropout(0.2), nn.Linear(features, tags * HIDDEN_FOR_ONE_TAG), nn.ReLU())
        self.weight = nn.Parameter(torch.zeros(tags, HIDDEN_FOR_ONE_TAG))
        self.bias = nn.Parameter(torch.from_numpy(prior_logits(marks)))

    def forward(self, features: Tensor) -> Tensor:
        return (self.hidden(features).unflatten(1, self.weight.shape) * self.weight).sum(2) + self.bias
