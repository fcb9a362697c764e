from typing import Any

import django_filters
from django.db import connection
from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from annotations.collection.completion import tags_matching
from annotations.collection.models import Artist, PaintingQuerySet, PaintingTag
from annotations.collection.names import find_tags, vocabulary_among
from annotations.collection.search import search
from annotations.review.forms.fields import Menu, NameInput
from annotations.review.meaning import MeaningFilter, TopFilter
from ml.text import fold

SHOWN = {
    "to_review": (_("Not reviewed"), Q(reviewed=False)),
    "reviewed": (_("Reviewed"), Q(reviewed=True)),
    "untitled": (_("Without a title"), Q(titles=[])),
    "untagged": (_("Without tags"), Q(tag_links=None)),
    "with_picture": (_("With a picture"), Q(image__isnull=False)),
    "no_picture": (_("Without a picture"), Q(image=None)),
    "restricted": (_("Restricted to staff"), Q(restricted=True)),
    "deleted": (_("Deleted"), Q(deleted=True, withdrawn=False)),
}
ORDERS: dict[str, tuple[Any, list[Any]]] = {
    "newest": (_("Newest first"), ["-pk"]),
    "oldest": (_("Oldest first"), ["pk"]),
    "title": (_("Title"), ["search__sort_title", "pk"]),
    "artist": (_("Artist"), [F("artist__folded_name").asc(nulls_last=True), "pk"]),
    "changed": (_("Last changed"), ["-updated_at", "-pk"]),
}


def _styles() -> list[tuple[str, str]]:
    """It steps through the index from one style to the next, where DISTINCT would read every painting's."""
    with connection.cursor() as cursor:
        cursor.execute("""
            WITH RECURSIVE styles (style) AS (
                SELECT min(style) FROM collection_painting WHERE style > ''
                UNION ALL
                SELECT (SELECT min(style) FROM collection_painting WHERE style > styles.style)
                FROM styles WHERE style IS NOT NULL
            )
            SELECT style, style FROM styles WHERE style IS NOT NULL
        """)
        return cursor.fetchall()


def _choices(options: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(value, label) for value, (label, _meaning) in options.items()]


class PaintingFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(label=_("Search"), method="by_words")
    artist = django_filters.CharFilter(label=_("Artist"), method="by_artist", widget=NameInput("artist"))
    tag = django_filters.CharFilter(label=_("Tag"), method="by_tag", widget=NameInput("tag"))
    style = django_filters.ChoiceFilter(label=_("Style"), choices=_styles, empty_label=_("Any"), widget=Menu)
    show = django_filters.ChoiceFilter(
        label=_("Show"), choices=_choices(SHOWN), empty_label=_("All"), method="by_state", widget=Menu
    )
    meaning = MeaningFilter()
    top = TopFilter()
    order = django_filters.ChoiceFilter(
        label=_("Order"), choices=_choices(ORDERS), empty_label=_("Automatic"), method="in_order", widget=Menu
    )

    def filter_queryset(self, queryset: PaintingQuerySet) -> PaintingQuerySet:
        if self.form.cleaned_data.get("show") != "deleted":
            queryset = queryset.present()
        return super().filter_queryset(queryset.order_by("-pk"))

    def by_words(self, paintings: PaintingQuerySet, name: str, value: str) -> PaintingQuerySet:
        return search(paintings, value)

    def by_artist(self, paintings: PaintingQuerySet, name: str, value: str) -> PaintingQuerySet:
        """A whole name means that artist alone, and a part of one every artist who has it."""
        artists = Artist.objects.filter(name=value)
        if not artists.filter(Q(paintings__isnull=False) | Q(merged_into__isnull=False)).exists():
            artists = Artist.objects.filter(folded_name__contains=fold(value))
        return paintings.filter(Q(artist__in=artists) | Q(artist__in=artists.values("merged_into")))

    def by_tag(self, paintings: PaintingQuerySet, name: str, value: str) -> PaintingQuerySet:
        if whole := vocabulary_among(tag.pk for tag in find_tags([value]).values()):
            return paintings.filter(pk__in=PaintingTag.objects.filter(tag__in=whole).values("painting"))
        # A letter or two match most tags. The sum has each painting's few links read, rather than each tag's many.
        links = PaintingTag.objects.filter(painting=OuterRef("pk")).alias(key=F("tag") + 0)
        return paintings.filter(Exists(links.filter(key__in=tags_matching(value).values("pk"))))

    def by_state(self, paintings: PaintingQuerySet, name: str, value: str) -> PaintingQuerySet:
        return paintings.filter(SHOWN[value][1])

    def in_order(self, paintings: PaintingQuerySet, name: str, value: str) -> PaintingQuerySet:
        return paintings.order_by(*ORDERS[value][1])
