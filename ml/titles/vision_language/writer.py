"""An image-text-to-text model that completes one line about each picture, several times over."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex
import torch
from PIL import Image
from torch import Tensor
from transformers import AutoModelForImageTextToText, AutoProcessor

from ml.devices import device, fast_dtype
from ml.engines import ScoredTitle
from ml.hub import ModelUnavailable
from ml.pretrained import loading
from ml.titles.vision_language.recipe import Settings

OPENING = 'Title: "'  # put into the model's mouth, so that it neither chats nor thinks aloud
MAX_TOKENS = 24
LIKELIEST_TOKENS = 20

_CLOSING = regex.compile('["”»」\n]')


def load_processor(folder: Path) -> Any:
    with loading(folder):
        # Some processors would enlarge a picture and cut it into 17 tiles, which a title does not need.
        processor = AutoProcessor.from_pretrained(
            folder, padding_side="left", do_image_splitting=False, trust_remote_code=False
        )
    if not (hasattr(processor, "image_processor") and getattr(processor, "chat_template", None)):
        raise ModelUnavailable(f"The model in {folder} cannot be asked about a picture: it needs a chat template.")
    return processor


class Writer:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._processor, self._settings = load_processor(folder), settings
        with loading(folder):
            model = AutoModelForImageTextToText.from_pretrained(
                folder, dtype=fast_dtype(), use_safetensors=True, trust_remote_code=False
            )
        self._model = model.to(device()).eval()

    @torch.inference_mode()
    def write(self, pictures: Sequence[Image.Image], question: str) -> list[list[ScoredTitle]]:
        """For each picture, the answers that came to an end, the likeliest first."""
        inputs = self._processor.apply_chat_template(
            [self._conversation(picture, question) for picture in pictures],
            continue_final_message=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True},
        ).to(device(), fast_dtype())
        attempts, chooser = self._settings.attempts, _Chooser(self._settings)
        written = self._model.generate(
            **inputs,
            do_sample=True,  # which allows several answers; the chooser leaves nothing to chance
            num_beams=1,
            num_return_sequences=attempts,
            max_new_tokens=MAX_TOKENS,
            logits_processor=[chooser],
        )[:, -len(chooser.log_odds) :]
        titles = list(map(self._title, written.tolist(), torch.stack(chooser.log_odds, dim=1).tolist()))
        return [
            sorted(filter(None, titles[start : start + attempts]), key=lambda title: -title.score)
            for start in range(0, len(titles), attempts)
        ]

    def _conversation(self, picture: Image.Image, question: str) -> list[dict[str, Any]]:
        for token in self._processor.tokenizer.all_special_tokens:  # an example title "<image>" is no second picture
            question = question.replace(token, " ")
        return [
            {"role": "user", "content": [{"type": "image", "image": picture}, {"type": "text", "text": question}]},
            {"role": "assistant", "content": [{"type": "text", "text": OPENING}]},
        ]

    def _title(self, tokens: list[int], log_odds: list[float]) -> ScoredTitle | None:
        """What comes before the closing quotation mark, scored by the geometric mean of its tokens' probabilities."""
        tokenizer = self._processor.tokenizer
        for length in range(1, len(tokens) + 1):
            text, *rest = _CLOSING.split(tokenizer.decode(tokens[:length], skip_special_tokens=True))
            if rest or tokens[length - 1] in tokenizer.all_special_ids:
                return ScoredTitle(text.strip(" .,*"), math.exp(sum(log_odds[:length]) / length))
        return None


class _Chooser:
    """Samples with the same random numbers for every picture, so that its titles do not depend on its batch.

    Each picture's first attempt always takes the likeliest token.
    """

    def __init__(self, settings: Settings) -> None:
        shape = (MAX_TOKENS, settings.attempts, LIKELIEST_TOKENS)
        uniform = torch.rand(shape, generator=torch.Generator().manual_seed(settings.seed))
        self._noise = (-settings.temperature * (-uniform.log()).log()).to(device())  # the Gumbel-max trick
        self._noise[:, 0] = 0
        self.log_odds: list[Tensor] = []  # for each step, of the token that each row took

    def __call__(self, _so_far: Tensor, logits: Tensor) -> Tensor:
        odds, tokens = logits.log_softmax(-1).topk(LIKELIEST_TOKENS)  # (pictures × attempts, likeliest)
        noise = self._noise[len(self.log_odds)]
        picks = (odds + noise.repeat(len(odds) // len(noise), 1)).argmax(-1, keepdim=True)
        self.log_odds.append(odds.gather(-1, picks)[:, 0])
        return torch.full_like(logits, -math.inf).scatter(-1, tokens.gather(-1, picks), 0)
