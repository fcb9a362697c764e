from django import forms
from django.core.validators import URLValidator
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH
from annotations.review.forms.editing import EditForm
from annotations.review.forms.fields import IdsField, LineField, LinesField, NameInput


class TagChoiceForm(forms.Form):
    tag = LineField(label=_("Choose a tag, or type a new one"), required=True, widget=NameInput("tag"))


class TagVerdictForm(TagChoiceForm):
    offered = IdsField()
    ticked = IdsField(required=False)
    reject_others = forms.BooleanField(required=False)


class TagForm(EditForm):
    label = LineField(label=_("Label"), required=True, help_text=_("The old label stays as a synonym."))
    synonyms = LinesField(label=_("Synonyms"))
    uri = forms.URLField(
        label=_("Vocabulary URI"),
        required=False,
        max_length=MAX_NAME_LENGTH,
        assume_scheme="https",
        validators=[URLValidator(schemes=["http", "https"])],
        help_text=_("The term's address in Getty AAT, Iconclass or Wikidata."),
    )
