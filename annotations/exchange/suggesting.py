"""Suggestions for files, which need not be in the collection."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from annotations.collection.images import file_hash
from annotations.collection.models import Painting
from annotations.core.batches import batched
from annotations.exchange.pictures import each_picture
from annotations.exchange.records import Record
from annotations.suggestions.embeddings import as_stored
from annotations.suggestions.engines import encoder, live_engines
from annotations.suggestions.models import ModelVersion
from annotations.suggestions.pipeline import PICTURES_AT_ONCE
from annotations.suggestions.works import works_of
from ml.engines import TAGS_PER_WORK, Pixels, Work
from ml.images import Picture, UnreadableImage, decoded, file_for_embedding, read_picture
from ml.progress import Progress


def suggestions_for(
    records: list[Record], *, all_tags: bool, versions: Sequence[ModelVersion], progress: Progress
) -> Iterator[dict[str, Any]]:
    """One line for each record, in order. Of a record's values, only the artist and the style are looked at."""
    done, engines = 0, None
    for some in batched(records, PICTURES_AT_ONCE):
        pictures = _as_works([record.path for record in some if record.path], progress)
        lines: list[dict[str, Any]] = [{"file": record.file_as_written} for record in some]
        works, answered = [], []
        for record, line in zip(some, lines, strict=True):
            work = pictures[record.path] if record.path else record.why_no_path
            if isinstance(work, Work):
                works.append(replace(work, **{name: record.values.get(name, "") for name in ("artist", "style")}))
                answered.append(line)
            else:
                line["error"] = str(work)
        if works:
            engines = engines or live_engines(progress, instead=versions)
            all_titles = engines.titles.suggest(works)
            for line, titles, tags in zip(
                answered, all_titles, engines.tags.suggest(works, None if all_tags else TAGS_PER_WORK), strict=True
            ):
                line.update(titles=[{"text": t.text, "score": t.score} for t in titles], tags=list(map(asdict, tags)))
        yield from lines
        done += len(some)
        progress(_("Suggesting"), done, len(records))


def _as_works(paths: list[Path], progress: Progress) -> dict[Path, Work | UnreadableImage]:
    """A file that the collection has is not embedded again, and is not its own neighbour."""
    hashes = each_picture(paths, file_hash)
    catalogued = Painting.objects.filter(image__sha256__in=[h for h in hashes.values() if isinstance(h, str)])
    known = {work.pixels.digest: work for work in reversed(works_of(catalogued).values()) if work.pixels}
    works: dict[Path, Work | UnreadableImage] = {path: known[h] for path, h in hashes.items() if h in known}

    pictures = each_picture(hashes.keys() - works.keys(), read_picture)
    works |= {path: reason for path, reason in pictures.items() if isinstance(reason, UnreadableImage)}
    if read := {path: picture for path in paths if isinstance(picture := pictures.get(path), Picture)}:
        vectors = as_stored(encoder(progress).embed_pictures([file_for_embedding(*pair) for pair in read.items()]))
        for (path, picture), vector in zip(read.items(), vectors, strict=True):
            works[path] = Work(vector, pixels=Pixels(str(hashes[path]), partial(decoded, picture.display)))
    return works
