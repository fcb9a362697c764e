from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.review.forms.fields import IdsField, LineField, NameInput


class MergeForm(forms.Form):
    artists = IdsField(error_messages={"required": _("Tick the spellings to merge.")})
    name = LineField(label=_("Name to keep"), required=True, widget=NameInput("artist"))
