"""Search by words: every word asked for must begin a word of the painting's, whatever the case and accents."""

import re

from django.db.models import Case, Q, When

from annotations.collection.models import Artist, Painting, PaintingQuerySet
from annotations.collection.word_index import LETTERS_INDEXED, HasWordsBeginning
from ml.text import words

MAX_TERMS = 20
_TERM = re.compile(r'["“”„]([^"“”]+)["“”]|(\S+)')
# Scripts written without spaces, in which a word may begin anywhere.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def search(paintings: PaintingQuerySet, query: str) -> PaintingQuerySet:
    """Exact ids come first, then matches in titles and ids, then in the artist's name, then the rest."""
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
    found = paintings.filter(
        HasWordsBeginning(begun) if begun else Q(),
        *(Q(search__text__contains=needle) | Q(search__tags__contains=needle) for needle in read),
    )
    is_exact = Q(pk__in=Painting.objects.filter(exact).values("pk"))
    in_headline = Q(*(("search__headline__contains", needle) for needle in needles))
    named = Artist.objects.filter(*(Q(folded_name__contains=word) for word in " ".join(needles).split()))
    ranks = (is_exact, in_headline, Q(artist__in=named))
    return found.order_by(Case(*(When(match, then=n) for n, match in enumerate(ranks)), default=len(ranks)), "-pk")
