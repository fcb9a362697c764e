"""Applies what a record has changed since its last import, and keeps what catalogers changed meanwhile."""

from dataclasses import dataclass, field
from typing import Any

from annotations.collection.models import Painting
from annotations.collection.provenance import Provenance, retitled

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
        if current == was or not (current or was):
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
    was_tagged, now_tagged = ({lookups.tags[label] for label in side.get("tags", [])} for side in (base, imported))
    result.values["tags"] = dict.fromkeys(was_tagged - now_tagged) | dict.fromkeys(
        sorted(now_tagged - was_tagged), lookups.source
    )
    other_columns = painting.other_columns | incoming.get("other_columns", {})
    result.values["other_columns"] = {heading: text for heading, text in other_columns.items() if text}
    result.values["imported"] = {name: value for name, value in imported.items() if value}
    return result


def _merge_titles(painting: Painting, imported: dict[str, Any], source: Provenance, result: Merge) -> None:
    was, now = (
        list(filter(None, [side.get("title"), *side.get("alternative_titles", [])]))
        for side in (painting.imported, imported)
    )
    if was == now:
        return
    current = [title["text"] for title in painting.titles]
    kept = [text for text in current if text in now or text not in was]
    texts = kept + [text for text in now if text not in was]
    if now and now[:1] != was[:1]:
        if current[:1] in (was[:1], now[:1], []):
            texts.insert(0, now[0])
        else:  # a cataloger chose the primary title, so the file's becomes an alternative
            result.conflicts.append("titles")
    result.values["titles"] = retitled(painting.titles, texts, source)
