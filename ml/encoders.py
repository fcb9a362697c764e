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

from ml.hub import ModelUnavailable
from ml.vectors import Vectors, unit

IMAGE_BATCH = 8
PHRASE_BATCH = 32
MAX_ASPECT = 3  # a longer picture is unrecognisable once squeezed into a square
MAX_SECTIONS = 12


class Encoder:
    def __init__(self, folder: Path) -> None:
        transformers_logging.disable_progress_bar()
        transformers_logging.set_verbosity_error()
        self._device, self._dtype = _fastest_hardware()
        try:
            self._processor = AutoProcessor.from_pretrained(folder)
            model = AutoModel.from_pretrained(folder, dtype=self._dtype, use_safetensors=True)
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelUnavailable(
                f"The model in {folder} is damaged or incomplete. Replace that folder, or delete it if it "
                f"was downloaded. ({error})"
            ) from error
        if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
            raise ModelUnavailable(f"The model in {folder} does not match images with text, as SigLIP does.")
        self._model = model.to(self._device).eval()

    @torch.inference_mode()
    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Vectors:
        """One row for each picture. A scroll is the mean of its sections."""
        sections = [_sections(picture) for picture in pictures]
        images = [section for group in sections for section in group]
        rows = []
        for start in range(0, len(images), IMAGE_BATCH):
            inputs = self._processor.image_processor(images[start : start + IMAGE_BATCH], return_tensors="pt")
            rows.append(self._model.get_image_features(**inputs.to(self._device, self._dtype)).pooler_output)
        firsts = np.cumsum([0, *(len(group) for group in sections[:-1])])
        return unit(np.add.reduceat(_as_vectors(rows), firsts))

    @torch.inference_mode()
    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        rows = []
        for start in range(0, len(phrases), PHRASE_BATCH):
            # SigLIP learnt from lower-case text padded to full length, and reads anything else badly.
            inputs = self._processor.tokenizer(
                [phrase.lower() for phrase in phrases[start : start + PHRASE_BATCH]],
                padding="max_length",
                truncation=True,
                max_length=self._model.config.text_config.max_position_embeddings,
                return_tensors="pt",
            )
            rows.append(self._model.get_text_features(**inputs.to(self._device)).pooler_output)
        return _as_vectors(rows)


def _fastest_hardware() -> tuple[torch.device, torch.dtype]:
    if accelerator := torch.accelerator.current_accelerator(check_available=True):
        return accelerator, torch.float32
    # Without instructions of its own, bfloat16 is emulated and slower than float32.
    capabilities = torch.cpu.get_capabilities()
    native_bfloat16 = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return torch.device("cpu"), torch.bfloat16 if native_bfloat16 else torch.float32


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
