"""An image–text model that puts pictures and phrases into one space. Importing this loads PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import cosine_similarity, normalize
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from ml.devices import device, fast_dtype, has_fast_int8, in_batches, mixed_precision, on_every_core
from ml.hub import ModelUnavailable
from ml.int8 import quantize
from ml.pretrained import loading
from ml.vectors import Vectors, unit

MAX_ASPECT = 3  # a longer picture is unrecognisable once squeezed into a square
MAX_SECTIONS = 12
LEAST_LIKENESS = 0.985  # the cosine between a picture's vectors in int8 and in float32
LAYERS_AFTER_PATCHES = 2  # so late a patch stands for a thing, and still for its own part of the picture


@dataclass(frozen=True)
class Patches:
    """A picture most of the way through the encoder, with the rest of the way as a function that has a gradient."""

    features: torch.Tensor  # (sections, tokens, width)
    blank: torch.Tensor  # the same, of plain grey
    embed: Callable[[torch.Tensor], torch.Tensor]  # from a batch of such to (batch, dimensions)
    is_wide: bool

    def laid_out(self, values: torch.Tensor) -> torch.Tensor:
        """From (sections, tokens) to (rows, columns) over the whole picture."""
        side = isqrt(values.shape[1])
        grids = values[:, -side * side :].unflatten(1, (side, side))  # some encoders begin with a class token
        return torch.cat(list(grids), dim=int(self.is_wide))


class PhraseEncoder:
    """The text tower alone. Its weights stay in their file, so processes share them and unused tokens cost nothing."""

    def __init__(self, folder: Path) -> None:
        self._model = _model_without("vision_model", folder).to(device())
        with loading(folder):
            self._tokenizer = AutoTokenizer.from_pretrained(folder)

    @torch.inference_mode()
    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        return _as_vectors(in_batches(self._features, phrases, on_cpu=32, on_gpu=512))

    def _features(self, phrases: Sequence[str]) -> torch.Tensor:
        # SigLIP learnt from lower-case text padded to full length, and reads anything else badly.
        inputs = self._tokenizer(
            [phrase.lower() for phrase in phrases],
            padding="max_length",
            truncation=True,
            max_length=self._model.config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        with mixed_precision():
            return self._model.get_text_features(**inputs.to(device())).pooler_output


class Encoder:
    """Each part is loaded when it is first needed: a worker may never meet a new phrase, or draw a heat map."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        model = _model_without("text_model", folder)
        with loading(folder):
            self._processor = AutoImageProcessor.from_pretrained(folder)
        self._quickest = (self._in_int8(model) if has_fast_int8() else None) or self._unrounded

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Vectors:
        """One row for each picture. A scroll is the mean of its sections."""
        sections = [_sections(picture) for picture in pictures]
        images = [section for group in sections for section in group]
        features = torch.inference_mode()(partial(self._features, self._quickest))  # a mode holds in one thread only
        rows = on_every_core(features, images, on_cpu=4, on_gpu=256)
        firsts = np.cumsum([0, *(len(group) for group in sections[:-1])])
        return unit(np.add.reduceat(_as_vectors(rows), firsts))

    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        return self._phrase_encoder.embed_phrases(phrases)

    def patches(self, picture: Image.Image) -> Patches:
        model = self._unrounded
        size = (model.config.vision_config.image_size,) * 2
        # Squares, since some encoders would crop anything else.
        squares = [section.resize(size, self._processor.resample) for section in _sections(picture)]
        grey = Image.new("RGB", size, "grey")
        layer = model.vision_model.encoder.layers[-LAYERS_AFTER_PATCHES:][0]
        seen: list[torch.Tensor] = []
        with torch.no_grad(), layer.register_forward_pre_hook(lambda _layer, inputs: seen.append(inputs[0].float())):
            self._features(model, [*squares, grey])
        features, blank = seen[0][:-1], seen[0][-1:]

        def embed(batch: torch.Tensor) -> torch.Tensor:
            instead = batch.flatten(0, 1).to(fast_dtype())
            with layer.register_forward_pre_hook(lambda _layer, inputs: (instead, *inputs[1:])):
                rows = normalize(self._features(model, [grey]).float())
            return normalize(rows.unflatten(0, batch.shape[:2]).sum(dim=1))

        return Patches(features, blank.expand_as(features), embed, picture.width > picture.height)

    def _features(self, model: Any, images: Sequence[Image.Image]) -> torch.Tensor:
        inputs = self._processor(images, return_tensors="pt")
        return model.get_image_features(**inputs.to(device(), model.dtype)).pooler_output

    @torch.no_grad()
    def _in_int8(self, model: Any) -> Any | None:
        """None for a model that rounding harms, since any may be configured."""
        trial = [_trial_picture()]
        exact = self._features(model, trial)
        quantize(model.vision_model, fast_dtype())
        for weights in model.parameters():  # copied, so that the pages of their file are let go
            weights.data = weights.to(fast_dtype(), copy=True)
        return model if cosine_similarity(self._features(model, trial), exact) >= LEAST_LIKENESS else None

    @cached_property
    def _unrounded(self) -> Any:
        return _model_without("text_model", self._folder).to(device(), fast_dtype())

    @cached_property
    def _phrase_encoder(self) -> PhraseEncoder:
        return PhraseEncoder(self._folder)


def _model_without(tower: str, folder: Path) -> Any:
    """Weights saved as float32 are mapped from their file rather than copied, and read only when they are used."""
    with loading(folder):
        model = AutoModel.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
    if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
        raise ModelUnavailable(f"The model in {folder} does not match images with text, as SigLIP does.")
    setattr(model, tower, None)
    for module in model.eval().requires_grad_(False).modules():
        if isinstance(module, torch.nn.MultiheadAttention):
            module.requires_grad_()  # frozen, SigLIP's pooling head copies its weights once for every patch
    return model


def _trial_picture() -> Image.Image:
    specks = np.random.default_rng(0).integers(256, size=(12, 12, 3), dtype=np.uint8)
    return Image.fromarray(specks).resize((224, 224), Image.Resampling.BICUBIC)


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
