from typing import Any

from django import forms
from django.template.defaultfilters import yesno
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_TEXT_LENGTH, MAX_TITLE_LENGTH, Painting
from annotations.review.forms.fields import LineField, LinesField, NameInput, ParagraphsField, TagsField
from annotations.review.forms.sealing import sealed, unsealed


class PaintingForm(forms.Form):
    """Saves only the fields that were changed, so that after a conflict it keeps a colleague's other edits."""

    title = LineField(label=_("Title"), max_length=MAX_TITLE_LENGTH)
    alternative_titles = LinesField(label=_("Alternative titles"), max_length=MAX_TITLE_LENGTH)
    artist = LineField(label=_("Artist"), widget=NameInput("artist"))
    date = LineField(label=_("Date"), help_text=_("As you would print it, such as “c. 1615”."))
    style = LineField(label=_("Style"))
    tags = TagsField(label=_("Tags"))
    description = ParagraphsField(label=_("Description"), rows=6, max_length=MAX_TEXT_LENGTH)
    museum_id = LineField(label=_("Id"))
    accession_number = LineField(label=_("Accession number"))
    medium = ParagraphsField(label=_("Medium"), rows=1, max_length=MAX_TEXT_LENGTH)
    dimensions = ParagraphsField(label=_("Dimensions"), rows=1, max_length=MAX_TEXT_LENGTH)
    credit_line = ParagraphsField(label=_("Credit line"), rows=1, max_length=MAX_TEXT_LENGTH)
    rights = ParagraphsField(label=_("Rights"), rows=1, max_length=MAX_TEXT_LENGTH)
    restricted = forms.BooleanField(label=_("Restrict the picture to staff"), required=False)

    def __init__(self, painting: Painting, data: Any = None, *, rebased: bool = False) -> None:
        self._purpose = f"edit {painting.pk}"
        if data is None or rebased:
            self.version, initial = painting.version, self._values_of(painting)
        else:
            self.version, initial = unsealed(data, self._purpose)
        super().__init__(data, initial=initial)

    @property
    def shown(self) -> str:
        return sealed([self.version, self.initial], self._purpose)

    def changes(self) -> dict[str, Any]:
        """As `edit_painting` takes them."""
        values = self._edited()
        if values.keys() & {"title", "alternative_titles"}:
            values["titles"] = [self.cleaned_data["title"], *self.cleaned_data["alternative_titles"]]
        return {name: value for name, value in values.items() if name not in ("title", "alternative_titles")}

    def rebased(self, painting: Painting) -> tuple["PaintingForm", list[tuple[Any, Any]]]:
        """What was typed, on top of the painting as it is now; and each field that changed meanwhile."""
        current = self._values_of(painting)
        data: MultiValueDict[str, Any] = MultiValueDict()
        for name, value in (current | self._edited()).items():
            if isinstance(value, list):  # both people's additions and removals hold
                was, typed = self.initial[name], self.cleaned_data[name]
                value = [item for item in typed if item in current[name] or item not in was]
                value += [item for item in current[name] if item not in was and item not in typed]
            data.setlist(name, value if name == "tags" else [value])
        theirs = [
            (self.fields[name].label, _in_words(value))
            for name, value in current.items()
            if value != self.initial[name]
        ]
        return PaintingForm(painting, data, rebased=True), theirs

    def _edited(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != self.initial[name]}

    @classmethod
    def _values_of(cls, painting: Painting) -> dict[str, Any]:
        special = {
            "alternative_titles": [title["text"] for title in painting.titles[1:]],
            "artist": painting.artist.name if painting.artist else "",
            "tags": list(painting.tags.order_by("label").values_list("label", flat=True)),
        }
        return {name: special[name] if name in special else getattr(painting, name) for name in cls.base_fields}


class ImageForm(forms.Form):
    picture = forms.FileField(label=_("New picture"), allow_empty_file=True)


def _in_words(value: str | bool | list[str]) -> str:
    if isinstance(value, bool):
        return str(yesno(value))
    return "; ".join(value) if isinstance(value, list) else value
