"""Search by words: every word asked for must begin a word of the painting's, whatever the case and accents."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

from django.db.models import Case, Q, When

from annotations.collection.bulk import insert_rows
from annotations.collection.models import Artist, Painting, PaintingQuerySet, PaintingTag, SearchEntry, Tag
from annotations.collection.word_index import LETTERS_INDEXED, HasWordsBeginning
from annotations.core.batches import batched
from ml.text import words

MAX_TERMS = 20
_TERM = re.compile(r'["“”„]([^"“”]+)["“”]|(\S+)')
# Scripts written without spaces, in which a word may begin anywhere.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_SORTS_LAST = "\U0010ffff"
_NUMBERS = ("museum_id", "accession_number")
_DETAILS = ("date", "style", "medium", "credit_line", "description", "file_name")


def search(paintings: PaintingQuerySet, query: str) -> PaintingQuerySet:
    """Exact ids come first, then matches in titles and ids, then the rest."""
    terms = [" ".join(words(phrase or word)) for phrase, word in _TERM.findall(query)]
    needles = [term if _UNSPACED.match(term) else f" {term}" for term in terms if term][:MAX_TERMS]
    exact = Q(museum_id=query) | Q(accession_number=query)
    if not needles:
        return paintings.filter(exact)
    begun = [word for needle in needles for word in needle.split(" ")[1:]]
    # The index knows single words. A phrase, or a part of a word, is sought in what it has found.
    read = [
        needle for needle in needles if needle[1:] not in begun or needle[0] != " " or len(needle) > LETTERS_INDEXED
    ]
    found = paintings.filter(search__isnull=False).filter(
        HasWordsBeginning(begun) if begun else Q(),
        *(Q(search__text__contains=needle) | Q(search__tags__contains=needle) for needle in read),
    )
    is_exact = Q(pk__in=Painting.objects.filter(exact).values("pk"))
    in_headline = Q(*(("search__headline__contains", needle) for needle in needles))
    return found.order_by(Case(When(is_exact, then=0), When(in_headline, then=1), default=2), "-pk")


def reindex(painting_ids: Iterable[int]) -> None:
    """All but the words of their tags."""
    for some in batched(painting_ids):
        paintings = Painting.objects.filter(pk__in=some).values("pk", "titles", "artist_id", *_NUMBERS, *_DETAILS)
        _store(_entries({painting["pk"]: painting for painting in paintings}), "sort_title", "headline", "text")


def reindex_tags(painting_ids: Iterable[int]) -> None:
    for some in batched(painting_ids):
        tags: dict[int, list[int]] = {pk: [] for pk in some}
        for painting_id, tag_id in PaintingTag.objects.filter(painting__in=some).values_list("painting", "tag"):
            tags[painting_id].append(tag_id)
        _store([{"painting_id": pk, "tags": text} for pk, text in _tags_words(tags).items()], "tags")


def index_new(paintings: Mapping[int, Mapping[str, Any]], tags: Mapping[int, Collection[int]]) -> None:
    """From the values that they were just stored with, so that nothing has to be read back."""
    texts = _tags_words(tags)
    insert_rows(SearchEntry, [entry | {"tags": texts[entry["painting_id"]]} for entry in _entries(paintings)])


def _store(entries: list[dict[str, Any]], *fields: str) -> None:
    updates = ", ".join(f"{field} = excluded.{field}" for field in fields)
    insert_rows(SearchEntry, entries, on_conflict=f"(painting_id) DO UPDATE SET {updates}")


def _entries(paintings: Mapping[int, Mapping[str, Any]]) -> list[dict[str, Any]]:
    spellings: dict[int | None, list[str]] = defaultdict(list)
    for some in batched({painting.get("artist_id") for painting in paintings.values()} - {None}):
        artists = Artist.objects.filter(Q(pk__in=some) | Q(merged_into__in=some)).order_by("pk")
        for pk, merged_into, name in artists.values_list("pk", "merged_into", "name"):
            spellings[merged_into or pk].append(name)
    entries = []
    for pk, painting in paintings.items():
        titles = [title["text"] for title in painting.get("titles", ())]
        headline = _searchable([*titles, *map(painting.get, _NUMBERS)])
        rest = _searchable([*spellings[painting.get("artist_id")], *map(painting.get, _DETAILS)])
        sort_title = (titles and _folded(titles[0])[:100]) or _SORTS_LAST
        entries.append({"painting_id": pk, "sort_title": sort_title, "headline": headline, "text": headline + rest})
    return entries


def _tags_words(tags: Mapping[int, Collection[int]]) -> dict[int, str]:
    words_of = {
        pk: _searchable([label, *synonyms])
        for some in batched(set().union(*tags.values()))
        for pk, label, synonyms in Tag.objects.filter(pk__in=some).values_list("pk", "label", "synonyms")
    }
    return {pk: "".join(sorted(map(words_of.__getitem__, tag_ids))) for pk, tag_ids in tags.items()}


def _searchable(values: list[str | None]) -> str:
    # The bar keeps a phrase from matching across two values.
    return "".join([f" {_folded(value)} |" for value in values if value])


@lru_cache(maxsize=2**13)  # artists, dates, media and tags come again and again
def _folded(text: str) -> str:
    return " ".join(words(text))
