"""The gallery's search by meaning."""

import django_filters
from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import PaintingQuerySet
from annotations.collection.search import search
from annotations.review.forms.fields import LineField
from annotations.suggestions.meaning import Reading, read_query
from annotations.suggestions.ranking import as_ranked, closest_to

MAX_CHARACTERS = 300  # about as much as the encoder reads
# Every painting is somewhat like any phrase, so a ranking ends where the user says.
TOP_CHOICES = (12, 48, 240, 480)
TOP = 240


class MeaningFilter(django_filters.Filter):
    """It keeps the closest of what it is given, so it must come after the other filters, and before the order."""

    field_class = LineField
    reading: Reading | None = None  # once it has filtered. Each filter set has its own copy of its filters.
    top_choices = TOP_CHOICES
    parent: django_filters.FilterSet

    def __init__(self) -> None:
        widget = forms.TextInput({"placeholder": _("such as “storm at sea”")})
        super().__init__(label=_("Search by meaning"), max_length=MAX_CHARACTERS, widget=widget)

    @property
    def count(self) -> int:
        return self.parent.form.cleaned_data.get("top") or TOP

    @property
    def words_stand_in(self) -> bool:
        return self.reading is not None and not self.reading.is_ready

    def filter(self, paintings: PaintingQuerySet, words: str | None) -> PaintingQuerySet:
        if not words:
            return paintings
        self.reading = read_query(words)
        if self.reading.vector is None:
            return search(paintings, words)
        ids = closest_to(self.reading.vector, paintings, self.count)
        return as_ranked(self.parent.queryset, ids)  # unfiltered, since the ids have passed the filters


class TopFilter(django_filters.Filter):
    """Only tells a `MeaningFilter` how many to keep."""

    field_class = forms.IntegerField

    def __init__(self) -> None:
        super().__init__(min_value=1, max_value=max(TOP_CHOICES), widget=forms.HiddenInput)

    def filter(self, paintings: PaintingQuerySet, count: int | None) -> PaintingQuerySet:
        return paintings
