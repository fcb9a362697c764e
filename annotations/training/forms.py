from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.core.forms import checked_options
from annotations.core.text import distinct_lines, one_line
from annotations.training.models import Policy
from ml.training import Recipe

_FIELDS: dict[type, type[forms.Field]] = {
    bool: forms.BooleanField,
    int: forms.IntegerField,
    float: forms.FloatField,
    str: forms.CharField,
}


class SettingsForm(forms.Form):
    """A field for each of an engine's settings."""

    def __init__(self, recipe: Recipe[Any, Any], data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        for setting in fields(recipe.settings):
            kind, about = type(setting.default), setting.metadata
            limits: dict[str, Any] = {}
            if kind in (int, float):
                limits = {"min_value": about.get("least"), "max_value": about.get("most")}
            self.fields[setting.name] = _FIELDS[kind](
                initial=setting.default, help_text=about.get("meaning", ""), required=bool(limits), **limits
            )


def checked_settings(recipe: Recipe[Any, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    return checked_options(partial(SettingsForm, recipe), given)


class PolicyForm(forms.ModelForm):
    class Meta:
        model = Policy
        fields = ["after_decisions", "promotes"]
        help_texts = {"after_decisions": _("It uses the live version’s engine and settings. Leave it empty for never.")}


class StyleGroupForm(forms.Form):
    name = forms.CharField(label=_("Group"), max_length=100, required=False)
    styles = forms.CharField(label=_("Styles, one to a line"), widget=forms.Textarea({"rows": 2}), required=False)

    def clean(self) -> dict[str, Any]:
        name, styles = one_line(self.cleaned_data.get("name", "")), distinct_lines(self.cleaned_data.get("styles", ""))
        if styles and not name and not self.errors:
            self.add_error("name", _("These styles need a name for their group."))
        return {"name": name, "styles": styles}


StyleGroupForms = forms.formset_factory(StyleGroupForm, extra=2, max_num=100, absolute_max=100)
