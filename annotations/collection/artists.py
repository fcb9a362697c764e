"""Merging the spellings of one artist."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import recording
from annotations.collection.models import Action, Artist, Change, Painting
from annotations.collection.names import artist_ids
from annotations.core.errors import Refusal
from ml.text import fold, words

BIRTH_YEAR_DOUBT = 10
# Nationality and life dates, as in "Claude Monet (French, 1840–1926)". Without a year it may be "(the Younger)".
_BIOGRAPHY = re.compile(r"\([^()]*\d{3}[^()]*\)")


def artists_matching(typed: str) -> QuerySet[Artist]:
    """Those who have paintings, by name."""
    has_paintings = Exists(Painting.objects.present().filter(artist=OuterRef("pk")))
    return Artist.objects.filter(has_paintings, folded_name__contains=fold(typed)).order_by("folded_name", "pk")


def with_counts(artists: Iterable[Artist]) -> list[Artist]:
    """Gives each its `painting_count`."""
    artists = list(artists)
    counts = dict(Painting.objects.present().filter(artist__in=artists).values_list("artist").annotate(Count("pk")))
    for artist in artists:
        artist.painting_count = counts.get(artist.pk, 0)  # type: ignore[attr-defined]
    return artists


def likely_duplicates() -> list[list[Artist]]:
    """Names made of the same words, whatever their order, case, accents and life dates."""
    groups = defaultdict(list)
    for artist in artists_matching(""):
        groups[tuple(sorted(words(_BIOGRAPHY.sub(" ", artist.name))))].append(artist)
    return [group for name, group in groups.items() if name and len(group) > 1 and _are_contemporaries(group)]


def _are_contemporaries(artists: list[Artist]) -> bool:
    """Father and son often share a name."""
    births = [int(year[0]) for artist in artists if (year := re.search(r"\d{4}", artist.name))]
    return not births or max(births) - min(births) <= BIRTH_YEAR_DOUBT


def merge_artists(*, by: User, artist_pks: list[int], name: str) -> Change:
    """Their paintings pass to the artist called `name`, who may be one of them or new."""
    with recording(Change(action=Action.MERGE_ARTISTS, user=by, note=name)) as ledger:
        current_holder = artist_ids([name])[name]
        kept = Artist.objects.select_for_update().get(name=name)
        if kept.merged_into and current_holder not in artist_pks:
            raise Refusal(
                _("“%(name)s” is already a spelling of %(artist)s.") % {"name": name, "artist": kept.merged_into}
            )
        ledger.revise(kept, {"merged_into_id": None})
        merged = Artist.objects.filter(Q(pk__in=artist_pks) | Q(merged_into__in=artist_pks)).exclude(pk=kept.pk)
        spellings = list(merged.select_for_update())
        for artist in spellings:
            ledger.revise(artist, {"merged_into_id": kept.pk})
        paintings = Painting.objects.filter(artist__in=spellings).select_for_update()
        ledger.revise_many([(painting, {"artist_id": kept.pk}) for painting in paintings])
        if ledger.change.pk is None:
            raise Refusal(_("There is nothing to merge. Tick another spelling, or type a new name."))
    return ledger.change
