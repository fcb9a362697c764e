"""The live engines, loaded on first use and kept. Only workers and commands call this."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from annotations.collection.models import Tag
from annotations.core.batches import batched
from annotations.suggestions import embeddings
from annotations.suggestions.models import STARTER_VERSION
from ml.engines import EmbedPhrases, Subject, TagEngine, TitleEngine
from ml.hub import model_folder
from ml.phrases import PHRASES_PER_FILE, cached_phrase_vectors
from ml.progress import Progress
from ml.tags.starter import StarterTags
from ml.tags.vocabulary import starter_entries, starter_subjects
from ml.titles.lexicon import read_lexicon
from ml.titles.starter import StarterTitles
from ml.vectors import Vectors

if TYPE_CHECKING:
    from ml.encoders import Encoder


@dataclass(frozen=True)
class Engines:
    titles: TitleEngine
    tags: TagEngine
    titles_basis: str
    tags_basis: str
    titles_version: str = STARTER_VERSION
    tags_version: str = STARTER_VERSION


_encoders: dict[str, "Encoder"] = {}
_engines: Engines | None = None


def encoder(progress: Progress) -> "Encoder":
    key = embeddings.encoder_key()
    if key not in _encoders:
        folder = model_folder(settings.ENCODER, progress)
        from ml.encoders import Encoder

        _encoders.clear()
        _encoders[key] = Encoder(folder)
    return _encoders[key]


def live_engines(progress: Progress) -> Engines:
    """Rebuilds an engine only when what it is made from has changed."""
    global _engines
    own = _own_subjects()
    titles_basis = _digest(_starter_edition())
    tags_basis = _digest(_starter_edition(), [astuple(subject) for subject in own])

    if _engines and _engines.titles_basis == titles_basis:
        titles = _engines.titles
    else:
        titles = StarterTitles(_shared_embedder("Reading the starter titles", progress))
    if _engines and _engines.tags_basis == tags_basis:
        tags = _engines.tags
    else:
        starter = _shared_embedder("Reading the starter tags", progress)
        tags = StarterTags(starter, lambda phrases: embed_own_phrases(phrases, progress), own)
    _engines = Engines(titles, tags, titles_basis, tags_basis)
    return _engines


def embed_own_phrases(phrases: Sequence[str], progress: Progress) -> Vectors:
    """The museum's words are kept in its own database, not in the cache that all homes share."""
    vectors = embeddings.phrase_vectors(phrases)
    missing = [phrase for phrase in dict.fromkeys(phrases) if phrase not in vectors]
    done = 0
    for some in batched(missing, PHRASES_PER_FILE):
        fresh = dict(zip(some, embeddings.as_stored(encoder(progress).embed_phrases(some)), strict=True))
        embeddings.save_phrase_vectors(fresh)
        vectors |= fresh
        done += len(some)
        if len(missing) > PHRASES_PER_FILE:
            progress("Reading the collection's tags", done, len(missing))
    return np.stack([vectors[phrase] for phrase in phrases])


def _own_subjects() -> list[Subject]:
    # A starter tag that was merely accepted changes no ranking, so it must not make every painting's stale.
    starter_labels = {subject.label for subject in starter_subjects()}
    subjects = (tag.subject for tag in Tag.objects.in_use().order_by("pk"))
    return [subject for subject in subjects if subject.synonyms or subject.label not in starter_labels]


@cache
def _starter_edition() -> str:
    """Changes with the starter lists, so that a release with better ones renews the stored suggestions."""
    return hashlib.sha256(repr([read_lexicon(), starter_entries()]).encode()).hexdigest()


def _shared_embedder(step: str, progress: Progress) -> EmbedPhrases:
    return lambda phrases: cached_phrase_vectors(
        phrases,
        embed=lambda some: encoder(progress).embed_phrases(some),
        encoder_key=embeddings.encoder_key(),
        cache=settings.CACHE / "phrases",
        step=step,
        progress=progress,
    )


def _digest(*ingredients: object) -> str:
    return hashlib.sha256(json.dumps([embeddings.encoder_key(), *ingredients]).encode()).hexdigest()[:16]
