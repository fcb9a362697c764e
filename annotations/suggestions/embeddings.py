"""Stored vectors of pictures and phrases. Nothing here runs a model."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotations.core.batches import batched
from annotations.suggestions.models import Embedding, PhraseEmbedding
from annotations.suggestions.signals import pictures_embedded
from ml.hub import model_key
from ml.vectors import Vectors

_STORED_TYPE = np.dtype("<f2")


def encoder_key() -> str:
    return model_key(settings.ENCODER)


def current_embeddings() -> QuerySet[Embedding]:
    return Embedding.objects.filter(encoder=encoder_key())


def as_stored(vectors: Vectors) -> Vectors:
    """Rounded as storage would, so that a fresh vector gives the same suggestions as a stored one."""
    return vectors.astype(_STORED_TYPE).astype(np.float32)


def image_vectors(image_ids: Iterable[int]) -> dict[int, Vectors]:
    return {
        image_id: _unpacked(vector)
        for some in batched(image_ids)
        for image_id, vector in current_embeddings().filter(image__in=some).values_list("image", "vector")
    }


class Stretch(NamedTuple):
    image_ids: Sequence[int]
    vectors: Vectors
    last_id: int


def stored_after(embedding_id: int, count: int) -> Stretch | None:
    """Embeddings are only ever added, in transactions that take turns, so none can appear behind one that was read."""
    # The cast keeps SQLite off the encoder's index, by which it would sort the whole table each time.
    every = Embedding.objects.alias(key=Cast("encoder", TextField()))
    later = every.filter(key=encoder_key(), pk__gt=embedding_id).order_by("pk")
    if not (rows := list(later.values_list("pk", "image", "vector")[:count])):
        return None
    ids, image_ids, vectors = zip(*rows, strict=True)
    return Stretch(image_ids, _unpacked(b"".join(vectors)).reshape(len(rows), -1), ids[-1])


def save_image_vectors(vectors: Mapping[int, Vectors]) -> None:
    rows = [Embedding(image_id=pk, encoder=encoder_key(), vector=_packed(vector)) for pk, vector in vectors.items()]
    with transaction.atomic():
        Embedding.objects.bulk_create(rows, ignore_conflicts=True)
        pictures_embedded.send(None)


def phrase_vectors(phrases: Iterable[str]) -> dict[str, Vectors]:
    """Those that a worker has embedded so far."""
    by_digest = _by_digest(phrases)
    rows = PhraseEmbedding.objects.in_bulk(by_digest, field_name="digest")
    return {by_digest[digest]: _unpacked(row.vector) for digest, row in rows.items()}


def save_phrase_vectors(vectors: Mapping[str, Vectors]) -> None:
    rows = [PhraseEmbedding(digest=key, vector=_packed(vectors[phrase])) for key, phrase in _by_digest(vectors).items()]
    PhraseEmbedding.objects.bulk_create(rows, ignore_conflicts=True)


def _by_digest(phrases: Iterable[str]) -> dict[str, str]:
    encoder = encoder_key()
    return {hashlib.sha256(f"{encoder}\n{phrase}".encode()).hexdigest(): phrase for phrase in phrases}


def _packed(vector: Vectors) -> bytes:
    return vector.astype(_STORED_TYPE).tobytes()


def _unpacked(stored: bytes | memoryview) -> Vectors:
    return np.frombuffer(stored, _STORED_TYPE).astype(np.float32)
