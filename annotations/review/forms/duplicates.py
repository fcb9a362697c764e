from typing import Any

from django import forms

from annotations.review.forms.fields import MAX_ID, IdsField


class _SpacedIdsField(IdsField):
    """In one value, since a group may have more paintings than a form may have fields."""

    widget = forms.HiddenInput

    def to_python(self, value: Any) -> list[int]:
        return super().to_python((value or "").split())


class GroupForm(forms.Form):
    among = _SpacedIdsField()
    painting = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
