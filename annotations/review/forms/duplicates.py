from typing import Any

from django import forms

from annotations.review.forms.fields import MAX_ID


class _SpacedIdsField(forms.Field):
    """In one value, since a group may have more paintings than a form may have fields."""

    widget = forms.HiddenInput

    def to_python(self, value: Any) -> list[int]:
        return list(map(forms.IntegerField(min_value=1, max_value=MAX_ID).clean, (value or "").split()))


class GroupForm(forms.Form):
    among = _SpacedIdsField()
    painting = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
