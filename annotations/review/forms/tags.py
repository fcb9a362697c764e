from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH
from annotations.collection.names import find_tags, vocabulary_among
from annotations.collection.terms import web_address
from annotations.review.forms.editing import EditForm
from annotations.review.forms.fields import MAX_ID, IdsField, LineField, LinesField, NameInput


class TagChoiceForm(forms.Form):
    tag = LineField(label=_("A tag, known or new"), required=True, widget=NameInput("tag"))


class TagVerdictForm(TagChoiceForm):
    offered = IdsField()
    ticked = IdsField(required=False)
    reject_others = forms.BooleanField(required=False)


class NewTagForm(forms.Form):
    label = LineField(label=_("Label"), required=True)
    synonyms = LinesField(label=_("Synonyms"))
    uri = forms.URLField(
        label=_("Vocabulary URI"),
        required=False,
        max_length=MAX_NAME_LENGTH,
        assume_scheme="https",
        validators=[web_address],
        help_text=_("The term's address in Getty AAT, Iconclass or Wikidata."),
    )


class TagForm(EditForm, NewTagForm):
    label = LineField(label=_("Label"), required=True, help_text=_("The old label stays as a synonym."))
    other_uris = LinesField(label=_("Other URIs"))

    def clean_other_uris(self) -> list[str]:
        for uri in self.cleaned_data["other_uris"]:
            web_address(uri)
        return self.cleaned_data["other_uris"]


class ComparisonForm(forms.Form):
    tags = IdsField(required=False)
    another = LineField(label=_("Compare with another tag"), widget=NameInput("tag"))

    def clean_another(self) -> list[int]:
        typed = self.cleaned_data["another"]
        found = vocabulary_among(tag.pk for tag in find_tags([typed]).values())
        if typed and not found:
            raise forms.ValidationError(_("The vocabulary has no tag called “%(name)s”.") % {"name": typed})
        return list(found)


class TagMergeForm(forms.Form):
    tags = IdsField()
    survivor = forms.IntegerField(min_value=1, max_value=MAX_ID)
