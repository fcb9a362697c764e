from typing import Any, Self

from django import forms
from django.template.defaultfilters import yesno
from django.utils.datastructures import MultiValueDict

from annotations.collection.models import Painting, Tag
from annotations.review.forms.sealing import sealed, unsealed


class EditForm(forms.Form):
    """Knows what its page showed, and so what its user changed. A colleague's other edits are never undone."""

    def __init__(self, record: Painting | Tag, data: Any = None, *, is_rebased: bool = False) -> None:
        self._purpose = f"edit {record._meta.model_name} {record.pk}"
        if data is None or is_rebased:
            self.version, initial = record.version, self.values_of(record)
        else:
            self.version, initial = unsealed(data, self._purpose)
        super().__init__(data, initial=initial)

    @classmethod
    def values_of(cls, record: Any, **special: Any) -> dict[str, Any]:
        return {name: special[name] if name in special else getattr(record, name) for name in cls.base_fields}

    @property
    def shown(self) -> str:
        return sealed([self.version, self.initial], self._purpose)

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != self.initial[name]}

    def rebased(self, record: Painting | Tag) -> tuple[Self, list[tuple[Any, str]]]:
        """What was typed, on top of the record as it is now; and each field that changed meanwhile."""
        current = self.values_of(record)
        data: MultiValueDict[str, Any] = MultiValueDict()
        for name, now in current.items():
            was, typed = self.initial[name], self.cleaned_data[name]
            if isinstance(now, list):  # both people's additions and removals hold
                mine = [item for item in typed if item in now or item not in was]
                data[name] = "\n".join(mine + [item for item in now if item not in was and item not in typed])
            else:
                data[name] = now if typed == was else typed
        theirs = [
            (self.fields[name].label, _in_words(now)) for name, now in current.items() if now != self.initial[name]
        ]
        return type(self)(record, data, is_rebased=True), theirs


def _in_words(value: str | bool | list[str]) -> str:
    if isinstance(value, bool):
        return str(yesno(value))
    return "; ".join(value) if isinstance(value, list) else value
