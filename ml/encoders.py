"""An image–text model that puts pictures and phrases into one space. Importing this loads PyTorch."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from transformers import AutoModel, AutoProcessor
from transformers.utils import logging as transformers_logging

from ml.devices import device, fast_dtype, in_batches
from ml.hub import ModelUnavailable
from ml.vectors import Vectors, unit

MAX_ASPECT = 3  # a longer picture is unrecognisable once squeezed into a square
MAX_SECTIONS = 12


class Encoder:
    def __init__(self, folder: Path) -> None:
        transformers_logging.disable_progress_bar()
        transformers_logging.set_verbosity_error()
        try:
            self._processor = AutoProcessor.from_pretrained(folder)
            model = AutoModel.from_pretrained(folder, dtype=fast_dtype(), use_safetensors=True)
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelUnavailable(
                f"The model in {folder} is damaged or incomplete. Replace that folder, or delete it if it "
                f"was downloaded. ({error})"
            ) from error
        if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
            raise ModelUnavailable(f"The model in {folder} does not match images with text, as SigLIP does.")
        self._model = model.to(device()).eval()

    @torch.inference_mode()
    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Vectors:
        """One row for each picture. A scroll is the mean of its sections."""
        sections = [_sections(picture) for picture in pictures]
        images = [section for group in sections for section in group]
        rows = in_batches(self._image_features, images, on_cpu=8, on_gpu=256)
        firsts = np.cumsum([0, *(len(group) for group in sections[:-1])])
        return unit(np.add.reduceat(_as_vectors(rows), firsts))

    @torch.inference_mode()
    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        return _as_vectors(in_batches(self._text_features, phrases, on_cpu=32, on_gpu=512))

    def _image_features(self, images: Sequence[Image.Image]) -> torch.Tensor:
        inputs = self._processor.image_processor(images, return_tensors="pt")
        return self._model.get_image_features(**inputs.to(device(), fast_dtype())).pooler_output

    def _text_features(self, phrases: Sequence[str]) -> torch.Tensor:
        # SigLIP learnt from lower-case text padded to full length, and reads anything else badly.
        inputs = self._processor.tokenizer(
            [phrase.lower() for phrase in phrases],
            padding="max_length",
            truncation=True,
            max_length=self._model.config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        return self._model.get_text_features(**inputs.to(device())).pooler_output


def _sections(image: Image.Image) -> list[Image.Image]:
    length, breadth = max(image.size), min(image.size)
    if length <= MAX_ASPECT * breadth:
        return [image]
    edges = np.linspace(0, length, min(MAX_SECTIONS, round(length / breadth / 1.5)) + 1, dtype=int).tolist()
    spans = pairwise(edges)
    if image.width > image.height:
        return [image.crop((start, 0, end, breadth)) for start, end in spans]
    return [image.crop((0, start, breadth, end)) for start, end in spans]


def _as_vectors(batches: list[torch.Tensor]) -> Vectors:
    return unit(torch.cat(batches).float().cpu().numpy())
