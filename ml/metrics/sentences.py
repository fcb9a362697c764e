"""The sentence encoder behind `semantic`. Importing this loads PyTorch."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from ml.devices import device, in_batches
from ml.hub import ModelUnavailable, model_folder
from ml.pretrained import loading
from ml.progress import Progress, no_progress
from ml.vectors import Vectors, unit

MAX_TOKENS = 128
SENTENCES_PER_REPORT = 512


class SentenceEncoder:
    """A sentence-transformers model that takes the mean of its tokens, named as on the hub or by its folder."""

    def __init__(self, name: str, progress: Progress = no_progress) -> None:
        folder = model_folder(name, progress)
        with loading(folder):
            if not _takes_the_mean(folder):
                raise ModelUnavailable(
                    f"{name} is not a sentence-transformers model with mean pooling and no further layer, "
                    "as sentence-transformers/all-MiniLM-L6-v2 is."
                )
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            # In full precision, so that a score does not depend on the machine.
            self._model = AutoModel.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
            )
        self._model.to(device()).eval()
        self._progress = progress

    @torch.inference_mode()
    def embed(self, sentences: Sequence[str]) -> Vectors:
        vectors = np.empty((len(sentences), self._model.config.hidden_size), np.float32)
        shortest_first = np.argsort([len(sentence) for sentence in sentences])  # so that a batch needs little padding
        for start in range(0, len(sentences), SENTENCES_PER_REPORT):
            rows = shortest_first[start : start + SENTENCES_PER_REPORT]
            sums = in_batches(self._token_sums, [sentences[row] for row in rows], on_cpu=64, on_gpu=512)
            vectors[rows] = unit(torch.cat(sums).cpu().numpy())
            self._progress("Reading the titles' meaning", start + len(rows), len(sentences))
        return vectors

    def _token_sums(self, sentences: Sequence[str]) -> torch.Tensor:
        inputs = self._tokenizer(sentences, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        states = self._model(**inputs.to(device())).last_hidden_state  # (batch, tokens, width)
        return (states * inputs["attention_mask"][..., None]).sum(dim=1)


def _takes_the_mean(folder: Path) -> bool:
    pooling = folder / "1_Pooling" / "config.json"
    if not pooling.is_file() or any(folder.glob("*_Dense")):
        return False
    config = json.loads(pooling.read_bytes())
    return bool(config.get("pooling_mode_mean_tokens") or config.get("pooling_mode") == "mean")
