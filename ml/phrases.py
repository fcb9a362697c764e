"""Embeds long lists of phrases, and keeps the result: the text tower is slow."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ml.engines import EmbedPhrases
from ml.files import written_then_renamed
from ml.progress import Progress
from ml.vectors import Vectors

FORMAT_VERSION = 1
PHRASES_PER_FILE = 256  # an interrupted first start loses no more than this


def cached_phrase_vectors(
    phrases: Sequence[str],
    *,
    embed: EmbedPhrases,
    encoder_key: str,
    cache: Path,
    step: str,
    progress: Progress,
) -> Vectors:
    parts = []
    for start in range(0, len(phrases), PHRASES_PER_FILE):
        some = list(phrases[start : start + PHRASES_PER_FILE])
        digest = hashlib.sha256(json.dumps([FORMAT_VERSION, encoder_key, some]).encode()).hexdigest()
        path = cache / f"{digest[:32]}.npy"
        try:
            vectors = np.load(path, allow_pickle=False)
        except (OSError, ValueError, EOFError):
            progress(step, start, len(phrases))
            vectors = embed(some)
            with suppress(OSError), written_then_renamed(path) as file:  # a read-only cache only costs time
                np.save(file, vectors)
            progress(step, start + len(some), len(phrases))
        parts.append(vectors)
    return np.concatenate(parts)
