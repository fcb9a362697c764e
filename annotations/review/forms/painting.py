from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_TEXT_LENGTH, MAX_TITLE_LENGTH
from annotations.review.forms.editing import EditForm
from annotations.review.forms.fields import LineField, LinesField, NameInput, ParagraphsField, TagsField


class PaintingForm(EditForm):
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

    @classmethod
    def values_of(cls, record: Any, **special: Any) -> dict[str, Any]:
        return super().values_of(
            record,
            alternative_titles=[title["text"] for title in record.titles[1:]],
            artist=record.artist.name if record.artist else "",
            tags=[link.tag.label for link in record.sorted_tag_links()],
        )

    def changes(self) -> dict[str, Any]:
        """As `edit_painting` takes them."""
        values = super().changes()
        if values.keys() & {"title", "alternative_titles"}:
            values["titles"] = [self.cleaned_data["title"], *self.cleaned_data["alternative_titles"]]
        return {name: value for name, value in values.items() if name not in ("title", "alternative_titles")}


class ImageForm(forms.Form):
    picture = forms.FileField(label=_("New picture"), allow_empty_file=True)
