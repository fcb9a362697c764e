"""Applies what a record has changed since its last import, and keeps what catalogers changed meanwhile."""

from dataclasses import dataclass, field
from typing import Any

from annotations.collection.models import Painting
from annotations.collection.provenance import Origin, Provenance, retitled

_LISTS = {"title", "alternative_titles", "tags", "other_columns"}


@dataclass(frozen=True)
class Lookups:
    artists: dict[str, int]
    tags: dict[str, int]
    source: Provenance


@dataclass
class Merge:
    values: dict[str, Any] = field(default_factory=dict)  # for `Ledger.revise`
    conflicts: list[str] = field(default_factory=list)  # fields in which the painting's value was kept


def merge(painting: Painting, incoming: dict[str, Any], image_id: int | None, lookups: Lookups) -> Merge:
    """A new painting is the case where nothing was imported before, and nothing has been changed."""
    result = Merge()
    base = painting.imported
    imported = base | {name: value for name, value in incoming.items() if name != "other_columns"}

    def settle(attribute: str, was: Any, now: Any) -> bool:
        current = getattr(painting, attribute)
        if now in (was, current):
            return True
        if current == was:
            result.values[attribute] = now
            return True
        result.conflicts.append(attribute)
        return False

    for name in incoming.keys() - _LISTS:
        was, now = base.get(name, type(incoming[name])()), incoming[name]
        if name == "artist":
            settled = settle("artist_id", lookups.artists.get(was), lookups.artists.get(now))
        else:
            settled = settle(name, was, now)
        if not settled:
            imported[name] = was  # so that it is reported until someone settles it
    if image_id and settle("image_id", painting.imported_image_id, image_id):
        result.values["imported_image_id"] = image_id

    _merge_titles(painting, imported, lookups.source, result)
    other_columns = painting.other_columns | incoming.get("other_columns", {})
    result.values |= {
        "tags": _tag_changes(painting, imported, lookups),
        "other_columns": {heading: text for heading, text in other_columns.items() if text},
        "imported": {name: value or None for name, value in imported.items()},
        "imported_museum_id": imported.get("museum_id", ""),
        "imported_accession_number": imported.get("accession_number", ""),
    }
    return result


def _merge_titles(painting: Painting, imported: dict[str, Any], source: Provenance, result: Merge) -> None:
    was, now = (
        list(filter(None, [side.get("title"), *side.get("alternative_titles", [])]))
        for side in (painting.imported, imported)
    )
    if was == now:
        return
    texts = [title["text"] for title in painting.titles if title["text"] in now or title["origin"] != Origin.IMPORT]
    texts += [text for text in now if text not in was]
    was_primary, now_primary = (next(iter(side), "") for side in (was, now))
    if painting.title in (was_primary, now_primary, "") and now_primary != was_primary and now_primary in texts:
        texts.insert(0, now_primary)
    elif painting.title and (texts or painting.title != was_primary):
        # A cataloger chose this primary title, or else one of her alternatives would take its place unasked.
        texts.insert(0, painting.title)
        if now_primary not in (was_primary, painting.title):
            result.conflicts.append("titles")
    result.values["titles"] = retitled(painting.titles, texts, source)


def _tag_changes(painting: Painting, imported: dict[str, Any], lookups: Lookups) -> dict[int, Provenance | None]:
    was, now = ({lookups.tags[label] for label in side.get("tags", [])} for side in (painting.imported, imported))
    changes: dict[int, Provenance | None] = dict.fromkeys(sorted(now - was), lookups.source)
    if was - now:  # a file takes back only what it gave
        dropped = painting.tag_links.filter(tag__in=was - now, origin=Origin.IMPORT)
        changes |= dict.fromkeys(dropped.values_list("tag_id", flat=True))
    return changes
