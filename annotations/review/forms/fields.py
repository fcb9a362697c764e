"""Form fields that tidy text the way an import does, so that both store the same value."""

from html import escape
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator
from django.forms.utils import flatatt
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH
from annotations.core.text import distinct_lines, one_line, paragraphs

MAX_ID = 2**63 - 1


class LineField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"required": False, "max_length": MAX_NAME_LENGTH, **options})

    def to_python(self, value: Any) -> str:
        return one_line(value or "")


class ParagraphsField(forms.CharField):
    def __init__(self, *, rows: int, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return paragraphs(value or "")


class LinesField(forms.Field):
    """A list, one item to a line."""

    widget: forms.Widget = forms.Textarea({"rows": 3})

    def __init__(self, *, max_length: int = MAX_NAME_LENGTH, **options: Any) -> None:
        super().__init__(**{"required": False, "help_text": _("One to a line."), **options})
        self._check_item = MaxLengthValidator(max_length)

    def prepare_value(self, value: Any) -> str:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return distinct_lines("\n".join(value) if isinstance(value, list) else value or "")

    def validate(self, value: list[str]) -> None:
        for item in value:
            self._check_item(item)


class NameInput(forms.TextInput):
    """Offers the collection's own artists or tags while one types."""

    def __init__(self, kind: str) -> None:
        super().__init__({"list": f"{kind}-names", "autocomplete": "off"})


class Menu(forms.Select):
    """For choices without groups. Django's own renders two templates for each, and a collection has many styles."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        options = "".join(
            f'<option value="{escape(key)}"{" selected" if key in chosen else ""}>{escape(str(label))}</option>'
            for key, label in self.choices
        )
        return SafeString(f"<select{flatatt({'name': name, **self.attrs, **(attrs or {})})}>{options}</select>")


class TagsInput(forms.Widget):
    """A ticked box for each tag, and a text field for another. All share one name."""

    template_name = "forms/tags.html"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return data.getlist(name)

    def format_value(self, value: Any) -> list[str]:
        return distinct_lines(value or "")


class TagsField(LinesField):
    widget = TagsInput()

    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="", **options)


class IdsField(forms.Field):
    widget: type[forms.Widget] = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [forms.IntegerField(min_value=1, max_value=MAX_ID).clean(item) for item in value or []]
