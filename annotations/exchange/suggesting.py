"""Suggestions for files that are not in the collection."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from annotations.core.batches import batched
from annotations.exchange.pictures import each_picture
from annotations.exchange.records import Record
from annotations.suggestions.embeddings import as_stored
from annotations.suggestions.engines import encoder, live_engines
from annotations.suggestions.models import ModelVersion
from ml.engines import TAGS_PER_WORK, Pixels, Work
from ml.images import Picture, decoded, read_picture
from ml.progress import Progress
from ml.vectors import Vectors

RECORDS_AT_ONCE = 16


def suggestions_for(
    records: list[Record], *, all_tags: bool, versions: Sequence[ModelVersion], progress: Progress
) -> Iterator[dict[str, Any]]:
    """One line for each record, in order. Of a record's values, only the artist and the style are looked at."""
    done = 0
    for some in batched(records, RECORDS_AT_ONCE):
        pictures = each_picture((record.path for record in some if record.path), read_picture)
        lines: list[dict[str, Any]] = [{"file": record.file_as_written} for record in some]
        readable = []
        for record, line in zip(some, lines, strict=True):
            picture = pictures[record.path] if record.path else _("%(place)s names no file") % {"place": record.place}
            if isinstance(picture, Picture):
                readable.append((record, picture, line))
            else:
                line["error"] = str(picture)
        if readable:
            engines = live_engines(progress, instead=versions)
            vectors = as_stored(
                encoder(progress).embed_pictures([decoded(picture.display) for _record, picture, _line in readable])
            )
            works = [
                _work(record, picture, vector)
                for vector, (record, picture, _line) in zip(vectors, readable, strict=True)
            ]
            suggested = zip(
                engines.titles.suggest(works),
                engines.tags.suggest(works, None if all_tags else TAGS_PER_WORK),
                strict=True,
            )
            for (_record, _picture, line), (titles, tags) in zip(readable, suggested, strict=True):
                line.update(titles=[{"text": t.text, "score": t.score} for t in titles], tags=list(map(asdict, tags)))
        yield from lines
        done += len(some)
        progress(_("Suggesting"), done, len(records))


def _work(record: Record, picture: Picture, vector: Vectors) -> Work:
    pixels = Pixels(hashlib.sha256(picture.display).hexdigest(), partial(decoded, picture.display))
    return Work(vector, record.values.get("artist", ""), record.values.get("style", ""), pixels=pixels)
