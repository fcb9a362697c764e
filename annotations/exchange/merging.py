"""Applies what a record has changed since its last import, and keeps what catalogers changed meanwhile."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from annotations.collection.history import Links, links_of_paintings
from annotations.collection.models import Painting
from annotations.collection.provenance import Origin, Provenance, Title, retitled, titled
from annotations.exchange.records import Record
from ml.text import label_key

Values = dict[str, Any]

_LISTS = {"title", "alternative_titles", "tags", "other_columns"}


@dataclass(frozen=True)
class Lookups:
    artists: dict[str, int]
    tags: dict[str, int]
    paintings: Collection[int]  # that the records may describe
    source: Provenance
    fields_headings: frozenset[str]  # as `Source` has them

    @cached_property
    def links(self) -> Links:
        return links_of_paintings(self.paintings)


@dataclass
class Merge:
    values: Values = field(default_factory=dict)  # for `Ledger.revise`
    conflicts: list[str] = field(default_factory=list)  # fields in which the painting's value was kept


def new_painting(record: Record, image_id: int | None, lookups: Lookups) -> tuple[Values, dict[int, Provenance]]:
    """Its fields and its tags, for `Ledger.add_paintings`."""
    imported = {name: value for name, value in record.values.items() if value}
    others = imported.pop("other_columns", {})
    values = {name: value for name, value in imported.items() if name not in _LISTS}
    values |= _bookkeeping(imported) | {
        "artist_id": lookups.artists.get(values.pop("artist", "")),
        "image_id": image_id,
        "imported_image_id": image_id,
        "titles": _with_provenance([], titles_in(imported), record, lookups),
        "other_columns": {heading: text for heading, text in others.items() if text},
    }
    return values, _tag_links(imported.get("tags", []), record, lookups)


def merge(painting: Painting, record: Record, incoming: Values, image_id: int | None, lookups: Lookups) -> Merge:
    """`incoming` is the part of the record's values that applies to this painting."""
    result = Merge()
    base = painting.imported
    news = {name: now for name, now in incoming.items() if name != "other_columns" and (now or None) != base.get(name)}
    imported = base | news

    def settle(attribute: str, was: Any, now: Any) -> bool:
        current = getattr(painting, attribute)
        if now in (was, current):
            return True
        if current == was:
            result.values[attribute] = now
            return True
        result.conflicts.append(attribute)
        return False

    for name in (name for name in news if name not in _LISTS):
        was, now = base.get(name, type(news[name])()), news[name]
        if name == "artist":
            settled = settle("artist_id", lookups.artists.get(was), lookups.artists.get(now))
        else:
            settled = settle(name, was, now)
        if not settled:
            imported[name] = was  # so that it is reported until someone settles it
    if image_id and settle("image_id", painting.imported_image_id, image_id):
        result.values["imported_image_id"] = image_id

    if news and titles_in(base) != titles_in(imported):
        texts = _merged_titles(painting, imported, result)
        result.values["titles"] = _with_provenance(painting.titles, texts, record, lookups)
    kept = {heading: text for heading, text in painting.other_columns.items() if heading not in lookups.fields_headings}
    other_columns = kept | _as_first_spelt(incoming.get("other_columns", {}), kept)
    result.values["other_columns"] = {heading: text for heading, text in other_columns.items() if text}
    if news:
        result.values |= _bookkeeping({name: value or None for name, value in imported.items()})
    if "tags" in news:
        result.values["tags"] = _tag_changes(painting, imported, record, lookups)
    return result


def _as_first_spelt(columns: dict[str, str], kept: dict[str, str]) -> dict[str, str]:
    """A column is the same one when its heading comes in another case."""
    spellings = {label_key(heading): heading for heading in kept.keys() - columns.keys()}
    if not spellings:
        return columns
    return {name if name in kept else spellings.pop(label_key(name), name): text for name, text in columns.items()}


def _bookkeeping(imported: Values) -> Values:
    return {
        "imported": imported,
        "imported_museum_id": imported.get("museum_id") or "",
        "imported_accession_number": imported.get("accession_number") or "",
    }


def titles_in(side: Values) -> list[str]:
    return list(filter(None, [side.get("title"), *side.get("alternative_titles", [])]))


def _merged_titles(painting: Painting, imported: Values, result: Merge) -> list[str]:
    was, now = titles_in(painting.imported), titles_in(imported)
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
    return texts


def _with_provenance(titles: Sequence[Title], texts: list[str], record: Record, lookups: Lookups) -> list[Title]:
    """A title keeps the provenance that it has here or, failing that, the one that an export brings."""
    brought = [titled(text, source) for text, source in record.titles_provenance.items()]
    return retitled([*brought, *titles], texts, lookups.source)


def _tag_links(labels: list[str], record: Record, lookups: Lookups) -> dict[int, Provenance]:
    if not record.tags_provenance:
        return dict.fromkeys(map(lookups.tags.__getitem__, labels), lookups.source)
    return {lookups.tags[label]: record.tags_provenance.get(label, lookups.source) for label in labels}


def _tag_changes(
    painting: Painting, imported: Values, record: Record, lookups: Lookups
) -> dict[int, Provenance | None]:
    was, now = (_tag_links(side.get("tags", []), record, lookups) for side in (painting.imported, imported))
    # A file takes back only what it gave.
    given = {tag for tag, source in lookups.links[painting.pk].items() if source["origin"] == Origin.IMPORT}
    return {tag: now.get(tag) for tag in sorted(now.keys() - was.keys() | (was.keys() - now.keys()) & given)}
