"""A convolutional network's grid of features for each picture, saved so that training computes it only once."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from ml.devices import device, fast_dtype, in_batches
from ml.engines import Pixels
from ml.files import written_then_renamed
from ml.hub import ModelUnavailable, model_folder, model_key
from ml.pretrained import loading
from ml.progress import Progress
from ml.training import Workshop

FORMAT_VERSION = 1
SIDE = 224
SMALLER_BACKBONE = "timm/resnet50.a1_in1k"

Grid = NDArray[np.int8]  # (cells, channels)


class GridFeatures:
    """One file for each picture, of one byte for each number: 98 kB with a ResNet."""

    def __init__(self, backbone: str, workshop: Workshop) -> None:
        self._network = _load_backbone(backbone, workshop.progress)
        self.key = model_key(backbone)
        self._folder = workshop.cache / "grids" / _hashed(f"{FORMAT_VERSION} {self.key}")
        self._mean, self._deviation = (
            torch.tensor(self._network.pretrained_cfg[name], device=device()).view(3, 1, 1) for name in ("mean", "std")
        )
        self.cells, self.channels = self._grids_of([np.zeros((SIDE, SIDE, 3), np.uint8)]).shape[1:]

    def save(self, pictures: Sequence[Pixels], progress: Progress) -> None:
        """Carries on where an interrupted run stopped."""
        missing = [picture for picture in pictures if not self._path(picture).exists()]
        step = 32 if device().type == "cpu" else 512
        for start in range(0, len(missing), step):
            some = missing[start : start + step]
            self.read(some, keep=True)
            progress("Saving the pictures' features", start + len(some), len(missing))

    def read(self, pictures: Sequence[Pixels], *, keep: bool = False) -> Tensor:
        """(pictures, cells, channels), on the device. What is not saved, or is damaged, is computed."""
        grids = np.empty((len(pictures), self.cells, self.channels), np.int8)
        missing = [row for row, picture in enumerate(pictures) if not self._read_into(grids[row], picture)]
        if missing:
            with ThreadPoolExecutor(torch.get_num_threads()) as threads:
                squares = list(threads.map(_square, (pictures[row] for row in missing)))
                grids[missing] = np.concatenate(in_batches(self._grids_of, squares, on_cpu=8, on_gpu=256))
                if keep:
                    list(threads.map(lambda row: self._write(grids[row], pictures[row]), missing))
        return torch.from_numpy(grids).to(device())

    @torch.no_grad()
    def _grids_of(self, squares: Sequence[NDArray[np.uint8]]) -> Grid:
        pixels = torch.from_numpy(np.stack(squares)).to(device()).permute(0, 3, 1, 2) / 255
        maps = self._network.forward_features(((pixels - self._mean) / self._deviation).to(fast_dtype())).float()
        grids = maps.flatten(2).transpose(1, 2)  # (pictures, cells, channels)
        # The square root spends the byte's steps on the small values, which most are.
        shares = grids.abs() / grids.abs().amax(dim=(1, 2), keepdim=True).clamp(min=1e-12)
        return (127 * grids.sign() * shares.sqrt()).round().to(torch.int8).cpu().numpy()

    def _read_into(self, grid: Grid, picture: Pixels) -> bool:
        with suppress(FileNotFoundError), self._path(picture).open("rb") as file:
            return file.readinto(grid.data) == grid.size
        return False

    def _write(self, grid: Grid, picture: Pixels) -> None:
        with written_then_renamed(self._path(picture)) as file:
            file.write(grid.data)

    def _path(self, picture: Pixels) -> Path:
        return self._folder / picture.digest[:2] / picture.digest


def _load_backbone(name: str, progress: Progress) -> Any:
    way_out = (
        f"The setting “backbone” can name another convolutional timm model, such as {SMALLER_BACKBONE}, or a folder."
    )
    try:
        folder = model_folder(name, progress)
    except ModelUnavailable as error:
        raise ModelUnavailable(f"{error} {way_out}") from error
    if not (folder / "model.safetensors").is_file():  # timm would fall back on a pickle
        raise ModelUnavailable(f"The backbone “{name}” has no model.safetensors. {way_out}")
    try:
        with loading(folder):
            network = timm.create_model(f"local-dir:{folder}", pretrained=True)
    except (KeyError, RuntimeError) as error:
        raise ModelUnavailable(f"{name} is not a timm model. {way_out}") from error
    if not network.pretrained_cfg.get("pool_size") or getattr(network, "output_fmt", "NCHW") != "NCHW":
        raise ModelUnavailable(f"{name} gives no grid of features. {way_out}")
    return network.to(device(), fast_dtype(), memory_format=torch.channels_last).eval()


def _square(picture: Pixels) -> NDArray[np.uint8]:
    return np.asarray(picture.load().convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC, reducing_gap=2))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
