from datetime import datetime, time
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.exchange.exporting.options import FORMATS, ExportOptions
from annotations.exchange.formats.grids import SHEET_SUFFIXES
from annotations.exchange.mapping import USES, Column


class ImportForm(forms.Form):
    sheet = forms.FileField(
        label=_("Sheet"),
        required=False,
        widget=forms.FileInput({"accept": ",".join(sorted(SHEET_SUFFIXES))}),
        help_text=_("CSV, TSV, Excel or JSON Lines, just as your system exports it."),
    )
    archive = forms.FileField(
        label=_("ZIP file of pictures"),
        required=False,
        widget=forms.FileInput({"accept": ".zip"}),
        help_text=_("Optional, and it may hold the sheet as well. Pictures can also be added later."),
    )


class ColumnsForm(forms.Form):
    remember = forms.BooleanField(
        label=_("Save this for later sheets with the same headings"), required=False, initial=True
    )

    def __init__(self, data: Any, columns: list[dict[str, Any]]) -> None:
        super().__init__(data)
        self._columns = {f"column-{position}": Column(**column) for position, column in enumerate(columns)}
        for name, column in self._columns.items():
            self.fields[name] = forms.ChoiceField(choices=USES.items(), initial=column.use)

    def rows(self) -> list[tuple[Column, forms.BoundField]]:
        return [(column, self[name]) for name, column in self._columns.items()]

    def mapping(self) -> dict[str, str]:
        return {column.heading: self.cleaned_data[name] for name, column in self._columns.items()}


class ExportForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"), choices=FORMATS.items())
    since = forms.DateField(
        label=_("Only what has changed since"),
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text=_("From the start of that day. Deleted paintings are then listed too, and marked."),
    )
    with_pictures = forms.BooleanField(
        label=_("Add the original pictures, restricted ones too, in a ZIP file"), required=False
    )
    with_suggestions = forms.BooleanField(label=_("Add columns for the open suggestions"), required=False)
    base_url = forms.CharField(
        label=_("Address at which you will publish the folder"),
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://art.example.org/iiif", "inputmode": "url"}),
        help_text=_("Every link in it begins with this. Restricted pictures are left out."),
    )

    def clean_base_url(self) -> str:
        if self.cleaned_data.get("format") == "iiif" and not self.cleaned_data["base_url"]:
            raise forms.ValidationError(_("The links in a IIIF folder need this address."))
        return self.cleaned_data["base_url"]

    def options(self, filters: dict[str, str]) -> ExportOptions:
        """The page hides what the chosen format does not take."""
        values = self.cleaned_data
        if values["format"] == "iiif":
            return ExportOptions("iiif", filters, base_url=values["base_url"])
        since = values["since"] and timezone.make_aware(datetime.combine(values["since"], time()))
        extras = {name: values[name] for name in ("with_suggestions", "with_pictures")}
        return ExportOptions(values["format"], filters, since, **extras)
