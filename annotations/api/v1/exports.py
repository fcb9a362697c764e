from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.api.access import TokenRequest
from annotations.api.inputs import Input, Moment, Values, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.api.v1.jobs import JobId
from annotations.api.v1.paintings import Filters
from annotations.exchange import exports, transfers
from annotations.exchange.exporting.options import ExportOptions
from annotations.exchange.forms import ExportForm
from annotations.exchange.models import Export
from annotations.exchange.views.exports import download


class ExportSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)
    job = JobId()
    is_under_way = serializers.BooleanField()
    count = serializers.IntegerField(allow_null=True, help_text="Of its paintings. Null until the file is written.")
    notes = Texts()

    class Meta:
        model = Export
        fields = ["id", "name", "user", "created_at", "is_under_way", "job", "count", "size", "notes"]


class NewExport(Input):
    form_fields = ExportForm.base_fields
    needs = ["format"]
    filters = Filters(required=False)
    since = Moment(required=False, help_text="Only what has changed since, deletions included.")


@operation(body=NewExport, gives=ExportSerializer, status=202)
def start_export(request: TokenRequest, body: Values) -> Export:
    """Have a worker write the catalogue to a file."""
    validated(ExportForm(body))
    return exports.start_export(by=request.user, options=ExportOptions(**body))


@operation(query=Paging, gives=pages_of(ExportSerializer))
def list_exports(request: TokenRequest, query: Values) -> Any:
    """List the exports, the latest first."""
    return paged(request, Export.objects.select_related("user", "job").order_by("-pk"))


@operation(gives=ExportSerializer)
def get_export(request: TokenRequest, pk: int) -> Export:
    """See whether an export is written."""
    return get_object_or_404(Export, pk=pk)


@operation(gives="*/*")
def download_export(request: Any, pk: int) -> HttpResponseBase:
    """Download an export that is written."""
    return download(request, pk)


@operation()
def discard_export(request: TokenRequest, pk: int) -> None:
    """Stop an export, and delete its file."""
    transfers.discard(transfer=get_object_or_404(Export, pk=pk))
