from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotations.collection.completion import artist_names
from annotations.collection.models import MAX_TITLE_LENGTH, Painting
from annotations.review.forms.fields import LineField, NameInput, TagsField
from annotations.review.forms.sealing import sealed, unsealed
from annotations.suggestions.decisions import Verdict
from annotations.suggestions.offers import Offer
from ml.text import fold


class ReviewForm(forms.Form):
    picked_title = forms.ChoiceField(required=False)
    title = LineField(label=_("Title to save"), max_length=MAX_TITLE_LENGTH)
    make_primary = forms.BooleanField(label=_("Make it the primary title"), required=False)
    accepted_tags = forms.MultipleChoiceField(required=False)
    rejected_tags = forms.MultipleChoiceField(required=False)
    own_tags = TagsField(label=_("Add a tag"))

    def __init__(self, painting: Painting, offer: Offer, data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=initial)
        self.painting_id, self.version, self.offer = painting.pk, painting.version, offer
        tags = [*offer.tags, *offer.more_tags]
        for name, options in (
            ("picked_title", offer.titles),
            ("accepted_tags", tags),
            ("rejected_tags", tags),
        ):
            self.fields[name].choices = [(option, option) for option in options]  # type: ignore[attr-defined]

    @classmethod
    def submitted(cls, painting: Painting, data: QueryDict) -> "ReviewForm":
        version, offer = unsealed(data, f"review {painting.pk}")
        form = cls(painting, Offer(**offer), data)
        form.version = version
        return form

    @property
    def shown(self) -> str:
        return sealed([self.version, vars(self.offer)], f"review {self.painting_id}")

    def verdict(self) -> Verdict:
        values = self.cleaned_data
        return Verdict(**values | {"title": values["title"] or values["picked_title"]})


class MannerForm(forms.Form):
    manner = LineField(label=_("In the manner of"), widget=NameInput("artist"))

    def clean_manner(self) -> str:
        typed = self.cleaned_data["manner"]
        found = artist_names(typed) if typed else []
        found = [name for name in found if fold(name) == fold(typed)][:1] or found
        if len(found) != 1:
            several = _("Which of these do you mean? %(names)s") % {"names": "; ".join(found)}
            raise forms.ValidationError(several if found else _("Choose one of the collection’s artists."))
        return found[0]


class HeatMapForm(forms.Form):
    tag = LineField(required=True)
