"""What a page asks a worker, since only workers run models. Answers are kept in storage, named by the question."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.collection.models import Painting
from annotations.core.storage import empty_folder, stored_bytes
from annotations.jobs.kinds import JobKind, job_kind
from annotations.jobs.services import ask_worker
from annotations.suggestions.embeddings import encoder_key
from annotations.suggestions.engines import Engines, encoder, live_engines
from annotations.suggestions.models import Kind
from annotations.suggestions.pipeline import embed_missing
from annotations.suggestions.versions import live_version, versions_named
from annotations.suggestions.works import Facts, facts_of, works_from
from ml.engines import Work
from ml.progress import Progress

FOLDER = "answers"


@dataclass(frozen=True)
class Reply:
    content: bytes | None = None  # None until a worker has answered
    trouble: str = ""  # why it has not


def titles_in_the_manner_of(artist: str, painting: Painting, version: str) -> Reply:
    """The content is a JSON list of `ScoredTitle`."""
    return _reply(write_in_a_manner, painting, version, artist=artist)


def heat_map_of(label: str, painting: Painting) -> Reply:
    """The content is a PNG to lay over the picture, or empty where the live version does not know the tag."""
    return _reply(draw_heat_map, painting, live_version(Kind.TAGS).name, label=label)


def forget_answers() -> None:
    """They take a few seconds to make again, and would otherwise pile up."""
    empty_folder(FOLDER)


@job_kind("manner", gettext_lazy("Writing titles in an artist’s manner"))
def write_in_a_manner(progress: Progress, answer: str, facts: list[Any], version: str, artist: str) -> None:
    work, engines = _prepared(Facts(*facts), Kind.TITLES, version, progress)
    (titles,) = engines.titles.suggest([replace(work, artist=artist)])
    default_storage.save(answer, ContentFile(json.dumps(list(map(asdict, titles))).encode()))


@job_kind("heat_map", gettext_lazy("Drawing a heat map"))
def draw_heat_map(progress: Progress, answer: str, facts: list[Any], version: str, label: str) -> None:
    from ml.tags.heat_maps import heat_map, overlay

    work, engines = _prepared(Facts(*facts), Kind.TAGS, version, progress)
    assert work.pixels is not None
    picture, scorer = work.pixels.load(), engines.tags.scorer(label)
    content = overlay(heat_map(picture, scorer, encoder(progress)), picture.size) if scorer else b""
    default_storage.save(answer, ContentFile(content))


def _reply(kind: JobKind, painting: Painting, version: str, **more: str) -> Reply:
    facts = facts_of(Painting.objects.filter(pk=painting.pk))
    if not facts:
        return Reply(trouble=_("This painting is deleted, or has no picture."))
    question: dict[str, Any] = {"facts": list(facts[0]), "version": version, **more}
    digest = hashlib.sha256(json.dumps([kind.name, encoder_key(), question]).encode()).hexdigest()
    name = f"{FOLDER}/{digest}"
    try:
        return Reply(stored_bytes(name))
    except FileNotFoundError:
        return Reply(trouble=ask_worker(kind, answer=name, **question))


def _prepared(facts: Facts, kind: str, version: str, progress: Progress) -> tuple[Work, Engines]:
    embed_missing([facts.key], progress)
    instead = [found for found in versions_named(version) if found.kind == kind]
    return works_from([facts])[facts.key], live_engines(progress, instead)
