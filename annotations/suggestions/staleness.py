"""Which stored suggestions can be renewed without the encoder, and in what order."""

from itertools import chain

from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce

from annotations.collection.models import PaintingQuerySet
from annotations.suggestions.engines import Engines
from annotations.suggestions.pipeline import HAS_SUGGESTIONS, illustrated, is_embedded

_SAME_ATTRIBUTION = Q(suggestions__artist=F("artist_name"), suggestions__style=F("style"))


def stale_tags(engines: Engines) -> PaintingQuerySet:
    """A painting whose artist or style has changed is not among them: it gets its tags with its titles."""
    return _renewable().filter(_SAME_ATTRIBUTION & ~Q(suggestions__tags_basis=engines.tags_basis))


def stale_titles(engines: Engines) -> PaintingQuerySet:
    return _renewable().exclude(_SAME_ATTRIBUTION & Q(suggestions__titles_basis=engines.titles_basis))


def next_in_review_first(paintings: PaintingQuerySet) -> list[int]:
    """Takes in turn from each order that a cataloger can give the queue. Those already reviewed come last."""
    columns = "pk", "suggestions__certainty", "suggestions__informativeness", "reviewed"
    rows = sorted(paintings.values_list(*columns))
    waiting = [row for row in rows if not row[-1]]
    orders = waiting, sorted(waiting, key=lambda row: -row[1]), sorted(waiting, key=lambda row: -row[2])
    return list(dict.fromkeys(row[0] for row in chain(*zip(*orders, strict=True), rows)))


def _renewable() -> PaintingQuerySet:
    # Inside a filter, the name would drop the paintings that have no artist.
    return illustrated().filter(is_embedded(), HAS_SUGGESTIONS).alias(artist_name=Coalesce("artist__name", Value("")))
