"""Search by words: every word asked for must begin a word of the painting's, whatever the case and accents."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Case, Q, When

from annotations.collection.models import Painting, PaintingQuerySet, PaintingTag, SearchEntry, Tag
from annotations.core.batches import batched
from ml.text import words

MAX_TERMS = 20
_TERM = re.compile(r'["“”„]([^"“”]+)["“”]|(\S+)')
# Scripts written without spaces, in which a word may begin anywhere.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_SORTS_LAST = "\U0010ffff"


def search(paintings: PaintingQuerySet, query: str) -> PaintingQuerySet:
    """Exact ids come first, then matches in titles and ids, then the rest."""
    terms = [" ".join(words(phrase or word)) for phrase, word in _TERM.findall(query)]
    needles = [term if _UNSPACED.match(term) else f" {term}" for term in terms if term][:MAX_TERMS]
    exact = Q(museum_id=query) | Q(accession_number=query)
    if not needles:
        return paintings.filter(exact)
    anywhere = Q(*(Q(search__text__contains=needle) | Q(search__tags__contains=needle) for needle in needles))
    in_headline = Q(*(("search__headline__contains", needle) for needle in needles))
    return paintings.filter(anywhere).order_by(Case(When(exact, then=0), When(in_headline, then=1), default=2), "-pk")


def reindex(painting_ids: Iterable[int]) -> None:
    """All but the words of their tags."""
    for some in batched(painting_ids):
        paintings = Painting.objects.filter(pk__in=some).prefetch_related("artist__spellings")
        _store([_search_entry(painting) for painting in paintings], "sort_title", "headline", "text")


def reindex_tags(painting_ids: Iterable[int]) -> None:
    words_of: dict[int, str] = {}
    for some in batched(painting_ids):
        links = list(PaintingTag.objects.filter(painting__in=some).values_list("painting", "tag"))
        for pk, tag in Tag.objects.in_bulk({tag for _painting, tag in links} - words_of.keys()).items():
            words_of[pk] = _searchable([tag.label, *tag.synonyms])
        texts = defaultdict(list)
        for painting_id, tag_id in links:
            texts[painting_id].append(words_of[tag_id])
        _store([SearchEntry(painting_id=pk, tags="".join(sorted(texts[pk]))) for pk in some], "tags")


def _store(entries: list[SearchEntry], *fields: str) -> None:
    SearchEntry.objects.bulk_create(entries, update_conflicts=True, unique_fields=["painting"], update_fields=fields)


def _search_entry(painting: Painting) -> SearchEntry:
    headline = [*(title["text"] for title in painting.titles), painting.museum_id, painting.accession_number]
    rest = [
        *(
            [painting.artist.name, *(other.name for other in painting.artist.spellings.all())]
            if painting.artist
            else []
        ),
        painting.date,
        painting.style,
        painting.medium,
        painting.credit_line,
        painting.description,
        painting.file_name,
    ]
    return SearchEntry(
        painting=painting,
        sort_title=" ".join(words(painting.title))[:100] or _SORTS_LAST,
        headline=_searchable(headline),
        text=_searchable(headline + rest),
    )


def _searchable(values: list[str]) -> str:
    # The bar keeps a phrase from matching across two values.
    return "".join(f" {' '.join(words(value))} |" for value in values if value)
