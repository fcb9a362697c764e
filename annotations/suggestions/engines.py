"""The engines of model versions, and what they work with. Only workers and commands call this."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings

from annotations.collection.models import Tag
from annotations.core.batches import batched
from annotations.suggestions import embeddings
from annotations.suggestions.model_files import read_model
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.recipes import recipe_of
from annotations.suggestions.versions import live_version
from ml.engines import Subject, TagEngine, TitleEngine
from ml.hub import model_folder
from ml.phrases import PHRASES_PER_FILE, cached_phrase_vectors
from ml.progress import Progress
from ml.tags.starter import StarterTags
from ml.tags.vocabulary import starter_entries, starter_subjects
from ml.titles.lexicon import read_lexicon
from ml.titles.starter import StarterTitles
from ml.training import Workshop
from ml.vectors import Vectors

if TYPE_CHECKING:
    from ml.encoders import Encoder


@dataclass(frozen=True)
class Engines:
    titles: TitleEngine
    tags: TagEngine
    # Digests of all that each engine is made from.
    titles_basis: str
    tags_basis: str
    titles_version: ModelVersion
    tags_version: ModelVersion


_encoders: dict[str, "Encoder"] = {}
_kept: dict[str, tuple[str, Any]] = {}  # the engine of each kind that was last used, with its basis


def encoder(progress: Progress) -> "Encoder":
    key = embeddings.encoder_key()
    if key not in _encoders:
        folder = model_folder(settings.ENCODER, progress)
        from ml.encoders import Encoder

        _encoders.clear()
        _encoders[key] = Encoder(folder)
    return _encoders[key]


def workshop(progress: Progress) -> Workshop:
    return Workshop(
        embed_phrases=lambda phrases: embed_own_phrases(phrases, progress),
        embed_starter_phrases=lambda phrases: _embed_starter_phrases(phrases, progress),
        cache=settings.HOME / "cache",
        subjects=_own_subjects(),
        progress=progress,
    )


def live_engines(progress: Progress, instead: Sequence[ModelVersion] = ()) -> Engines:
    """Rebuilds an engine only when what it is made from has changed. Versions in `instead` replace the live ones."""
    versions = {kind: live_version(kind) for kind in Kind.values} | {version.kind: version for version in instead}
    lent = workshop(progress)
    for kind, version in versions.items():
        basis = _basis(version, lent.subjects)
        if kind not in _kept or _kept[kind][0] != basis:
            _kept[kind] = basis, engine_of(version, lent)
    (titles_basis, titles), (tags_basis, tags) = _kept[Kind.TITLES], _kept[Kind.TAGS]
    return Engines(titles, tags, titles_basis, tags_basis, versions[Kind.TITLES], versions[Kind.TAGS])


def engine_of(version: ModelVersion, lent: Workshop) -> Any:
    """A `TitleEngine` or a `TagEngine`, by the version's kind."""
    if not version.is_starter:
        return recipe_of(version).load(read_model(version), lent)
    if version.kind == Kind.TITLES:
        return StarterTitles(lent.embed_starter_phrases)
    return StarterTags(lent.embed_starter_phrases, lent.embed_phrases, lent.subjects)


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
            progress("Reading the collection's words", done, len(missing))
    return np.stack([vectors[phrase] for phrase in phrases])


def _own_subjects() -> list[Subject]:
    rows = Tag.objects.in_use().order_by("pk").values_list("label", "synonyms")
    return [Subject(label, tuple(synonyms)) for label, synonyms in rows]


def _basis(version: ModelVersion, subjects: Sequence[Subject]) -> str:
    own = []
    if version.kind == Kind.TAGS:
        # A starter tag that was merely accepted changes no ranking, so it must not make every painting's stale.
        starter_labels = {subject.label for subject in starter_subjects()}
        own = [(s.label, s.synonyms) for s in subjects if s.synonyms or s.label not in starter_labels]
    ingredients = [embeddings.encoder_key(), _starter_edition(), version.file_sha256, version.name, own]
    return hashlib.sha256(json.dumps(ingredients).encode()).hexdigest()[:16]


@cache
def _starter_edition() -> str:
    """Changes with the starter lists, so that a release with better ones renews the stored suggestions."""
    return hashlib.sha256(repr([read_lexicon(), starter_entries()]).encode()).hexdigest()


def _embed_starter_phrases(phrases: Sequence[str], progress: Progress) -> Vectors:
    return cached_phrase_vectors(
        phrases,
        embed=lambda some: encoder(progress).embed_phrases(some),
        encoder_key=embeddings.encoder_key(),
        cache=settings.CACHE / "phrases",
        step="Reading the starter lists",
        progress=progress,
    )
