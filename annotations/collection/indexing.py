"""Keeps each painting's `SearchEntry` in step with its record."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.db.models import Q, QuerySet

from annotations.collection.bulk import replacing, write_rows
from annotations.collection.models import Artist, Painting, PaintingTag, SearchEntry, Tag
from annotations.collection.prepared import prepared
from annotations.core.batches import batched
from ml.text import words

_SORTS_LAST = "\U0010ffff"
_TEXTS = ("sort_title", "headline", "text")
_NUMBERS = ("museum_id", "accession_number")
_DETAILS = ("date", "style", "medium", "credit_line", "description", "file_name")

Entry = tuple[int, str, str, str]  # a painting's key, and its `_TEXTS`


def reindex(*, revised: set[int], retagged: set[int]) -> None:
    """By the paintings' keys. Each entry is written once, and only in the part that has changed."""
    for some in batched(sorted(revised - retagged)):
        _store(_TEXTS, _stored_entries(some))
    for some in batched(sorted(retagged - revised)):
        _store(["tags"], _stored_tags_words(some).items())
    for some in batched(sorted(revised & retagged)):
        _store([*_TEXTS, "tags"], _joined(_stored_entries(some), _stored_tags_words(some)))


def index_new(paintings: Mapping[int, Mapping[str, Any]], tags: Mapping[int, Collection[int]]) -> None:
    """From the values that they were just stored with, so that nothing has to be read back."""
    write_rows(SearchEntry, ["painting", *_TEXTS, "tags"], _joined(_entries(paintings), _tags_words(tags)))


def _stored_entries(paintings: list[int]) -> Iterator[Entry]:
    return _entries({painting["pk"]: painting for painting in _indexed_fields(paintings)})


def _stored_tags_words(paintings: list[int]) -> dict[int, str]:
    tags: dict[int, list[int]] = {pk: [] for pk in paintings}
    for painting_id, tag_id in _links(paintings):
        tags[painting_id].append(tag_id)
    return _tags_words(tags)


def _joined(entries: Iterable[Entry], tags_words: Mapping[int, str]) -> Iterator[Sequence[Any]]:
    return ((*entry, tags_words[entry[0]]) for entry in entries)


def _store(columns: Sequence[str], entries: Iterable[Sequence[Any]]) -> None:
    write_rows(SearchEntry, ["painting", *columns], entries, on_conflict=replacing(SearchEntry, columns))


def _entries(paintings: Mapping[int, Mapping[str, Any]]) -> Iterator[Entry]:
    """Each is made as it is taken, so that PostgreSQL indexes the earlier ones meanwhile."""
    spellings: dict[int | None, str] = defaultdict(str)
    for pk, merged_into, name in _spellings({p["artist_id"] for p in paintings.values() if p.get("artist_id")}):
        spellings[merged_into or pk] += _searchable([name])

    def entry(pk: int, painting: Mapping[str, Any]) -> Entry:
        titles = [title["text"] for title in painting.get("titles", ())]
        headline = _searchable([*titles, *map(painting.get, _NUMBERS)])
        rest = spellings[painting.get("artist_id")] + _searchable(map(painting.get, _DETAILS))
        return pk, (titles and _folded(titles[0])[:100]) or _SORTS_LAST, headline, headline + rest

    return map(entry, paintings, paintings.values())


def _tags_words(tags: Mapping[int, Collection[int]]) -> dict[int, str]:
    words_of = {pk: _searchable([label, *synonyms]) for pk, label, synonyms in _names(set().union(*tags.values()))}
    return {pk: "".join(sorted(map(words_of.__getitem__, tag_ids))) for pk, tag_ids in tags.items()}


@prepared
def _indexed_fields(paintings: Collection[int]) -> QuerySet[Any, Any]:
    return Painting.objects.filter(pk__in=paintings).values("pk", "titles", "artist_id", *_NUMBERS, *_DETAILS)


@prepared
def _links(paintings: Collection[int]) -> QuerySet[Any, Any]:
    return PaintingTag.objects.filter(painting__in=paintings).values_list("painting", "tag")


@prepared
def _spellings(artists: Collection[int]) -> QuerySet[Any, Any]:
    every = Artist.objects.filter(Q(pk__in=artists) | Q(merged_into__in=artists))
    return every.order_by("pk").values_list("pk", "merged_into", "name")


@prepared
def _names(tags: Collection[int]) -> QuerySet[Any, Any]:
    return Tag.objects.filter(pk__in=tags).values_list("pk", "label", "synonyms")


def _searchable(values: Iterable[str | None]) -> str:
    # The bar keeps a phrase from matching across two values.
    folded = list(map(_folded, filter(None, values)))
    return f" {' | '.join(folded)} |" if folded else ""


@lru_cache(maxsize=2**13)  # artists, dates, media and tags come again and again
def _folded(text: str) -> str:
    return " ".join(words(text))
