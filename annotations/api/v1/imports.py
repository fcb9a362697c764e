from collections import Counter
from contextlib import suppress
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.fields import empty

from annotations.api.access import TokenRequest
from annotations.api.inputs import ByName, Flag, Input, ListOf, Text, Upload, Values
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Ready, Texts, paged, pages_of
from annotations.api.v1.jobs import JobId
from annotations.collection.models import Action, Change
from annotations.collection.outcomes import Outcome
from annotations.core.garbage import rarely_collected
from annotations.core.text import one_line
from annotations.exchange import imports, transfers
from annotations.exchange.columns import FIELDS, KEY_FIELDS, BadCell, any_text, kept_heading
from annotations.exchange.formats.lists import joined
from annotations.exchange.forms import ImportForm
from annotations.exchange.importer import import_records
from annotations.exchange.mapping import USES
from annotations.exchange.models import Import, ImportRow
from annotations.exchange.records import Record, Source
from annotations.review.forms.painting import PaintingForm

MAX_RECORDS = 10_000


class ResultSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.values)
    painting = serializers.IntegerField(allow_null=True)
    has_conflict = serializers.BooleanField(help_text="A cataloger’s value was kept against the record’s.")
    remarks = Texts()


class ReportSerializer(Ready):
    change = serializers.IntegerField(allow_null=True, help_text="To undo it all by. Null if nothing changed.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By outcome.")
    results = ResultSerializer(many=True, help_text="One for each record, in order.")


class ColumnSerializer(serializers.Serializer):
    heading = serializers.CharField()
    use = serializers.ChoiceField(list(USES))
    examples = Texts()


class ImportSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)
    job = JobId()
    is_under_way = serializers.BooleanField()
    notes = Texts()
    columns = ColumnSerializer(many=True)

    class Meta:
        model = Import
        fields = ["id", "name", "user", "created_at", "stage", "is_under_way", "job", "refusal", "notes", "columns"]
        fields += ["change"]


class RowSerializer(serializers.ModelSerializer):
    painting = serializers.IntegerField(source="painting_pk", allow_null=True)
    differences = serializers.ListField(child=Texts(), help_text="Each a field, its value before, and after.")

    class Meta:
        model = ImportRow
        fields = ["place", "label", "outcome", "remarks", "differences", "painting", "lacks_picture", "has_conflict"]


class NewRecord(Input):
    form_fields = PaintingForm.base_fields
    file_name = Text(required=False, help_text="Of its picture, which may be uploaded later.")
    split = Text(required=False, help_text="train, val or test")
    # Not as a form's lines, since the import tidies each item anyway.
    alternative_titles = ListOf(Text(), required=False)
    tags = ListOf(Text(), required=False)
    other_columns = ByName(Text(), required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        """Without their lengths, since a long value refuses only its own record."""
        fields = super().get_fields()
        return fields | {name: Text(required=False) for name in self.form_fields if isinstance(fields[name], Text)}

    def run_validation(self, data: Any = empty) -> Any:
        """Checks just the fields that it has. DRF's way, which words the refusals, would take as long as the import."""
        if isinstance(data, dict):
            with suppress(KeyError, ValidationError):
                fields = self.fields
                return {name: fields[name].run_validation(value) for name, value in data.items()}
        return super().run_validation(data)


class Records(Input):
    records = ListOf(NewRecord(), max_length=MAX_RECORDS)
    name = Text(default="API", max_length=200, help_text="What the history calls this import.")
    dry_run = Flag(default=False)


class ImportFiles(Upload):
    form_fields = ImportForm.base_fields


class Columns(Input):
    mapping = ByName(serializers.ChoiceField(list(USES)), help_text="Uses, by heading.")
    remember = Flag(default=False, help_text="For later sheets with the same headings.")


class RowQuery(Paging):
    outcome = serializers.ChoiceField(Outcome.values, required=False)


@operation(body=Records, gives=ReportSerializer)
@rarely_collected()
def import_paintings(request: TokenRequest, body: Values) -> Values:
    """Add paintings, or update them by their `museum_id` or `accession_number`.

    Each record is imported like a row of a sheet, and reported on its own. What a cataloger has changed since the
    last import is kept, and fields that a record leaves out stay as they are.
    """
    place = _("record %(index)s")
    records = [_record(place % {"index": index}, given) for index, given in enumerate(body["records"])]
    source = Source(one_line(body["name"]), records, came_without_pictures=True)
    return imported(source, Change(action=Action.IMPORT, user=request.user, note=source.name), dry_run=body["dry_run"])


@operation(body=ImportFiles, gives=ImportSerializer, status=202)
def start_import(request: TokenRequest, body: Values) -> Import:
    """Upload a sheet, a ZIP file or both, for a worker to preview."""
    return imports.start_import(by=request.user, files=list(body.values()))


@operation(query=Paging, gives=pages_of(ImportSerializer))
def list_imports(request: TokenRequest, query: Values) -> Any:
    """List the imports of files, the latest first."""
    return paged(request, Import.objects.select_related("user", "job").order_by("-pk"))


@operation(gives=ImportSerializer)
def get_import(request: TokenRequest, pk: int) -> Import:
    """Get an import's stage, and how its columns are read."""
    return get_object_or_404(Import, pk=pk)


@operation(query=RowQuery, gives=pages_of(RowSerializer))
def list_import_rows(request: TokenRequest, pk: int, query: Values) -> Any:
    """List what became of each row or, in a preview, what would."""
    return paged(request, get_object_or_404(Import, pk=pk).rows.filter(**query).order_by("number"))


@operation(body=Columns, gives=ImportSerializer, status=202)
def correct_columns(request: TokenRequest, pk: int, body: Values) -> Import:
    """Say what the columns are, and preview again."""
    imports.correct_columns(import_id=get_object_or_404(Import, pk=pk).pk, **body)
    return get_object_or_404(Import, pk=pk)


@operation(gives=ImportSerializer, status=202)
def confirm_import(request: TokenRequest, pk: int) -> Import:
    """Import what was previewed."""
    imports.confirm_import(by=request.user, import_id=get_object_or_404(Import, pk=pk).pk)
    return get_object_or_404(Import, pk=pk)


@operation()
def discard_import(request: TokenRequest, pk: int) -> None:
    """Stop an import, and delete its files and report.

    What it has stored stays, and can be undone by its change.
    """
    transfers.discard(transfer=get_object_or_404(Import, pk=pk))


def imported(source: Source, change: Change, *, dry_run: bool = False) -> Values:
    results = import_records(source, by=change.user, dry_run=dry_run, change=change)
    return {
        "change": change.pk,
        "counts": dict.fromkeys(Outcome.values, 0) | Counter(result.outcome.value for result in results),
        "results": [
            {"outcome": r.outcome, "painting": r.painting_id, "has_conflict": r.has_conflict, "remarks": r.remarks}
            for r in results
        ],
    }


def _record(place: str, given: Values) -> Record:
    """Read by the sheets' own readers. As a row, it would empty each field that only other records give."""
    others: dict[str, str] = {}
    values: Values = {"other_columns": others}
    record = Record(place, values, file_as_written=given.get("file_name", ""))
    for name, value in given.items():
        try:
            if name == "other_columns":
                others |= {kept_heading(one_line(heading)): any_text(text) for heading, text in value.items()}
            elif isinstance(value, list):
                cell = joined([*value, ""])  # with a bar in it, a semicolon parts nothing
                items = dict.fromkeys(filter(None, FIELDS[name].read(cell)))
                values[name] = sorted(items) if name == "tags" else list(items)
            else:
                values[name] = value if isinstance(value, bool) else FIELDS[name].read(value)
        except BadCell as reason:
            record.problem = f"{name} {reason}"
    if not (record.problem or any(map(values.get, KEY_FIELDS))):
        record.problem = _("it has none of: %(fields)s") % {"fields": ", ".join(KEY_FIELDS)}
    return record
