from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.models import Painting
from annotations.core.errors import Refusal
from annotations.exchange import exports, transfers
from annotations.exchange.exporting.options import FILTERS
from annotations.exchange.exporting.writing import default_base_url
from annotations.exchange.forms import ExportForm
from annotations.exchange.models import Export
from annotations.exchange.views.progress import progress_of
from annotations.review.filters import PaintingFilter

RECENT = 20


def new(request: UserRequest) -> HttpResponse:
    """The gallery's filters come in the address."""
    filters = {name: request.GET[name] for name in FILTERS if request.GET.get(name)}
    form = ExportForm(request.POST if request.method == "POST" else None, initial={"base_url": default_base_url()})
    if form.is_valid():
        try:
            return redirect(exports.start_export(by=request.user, options=form.options(filters)))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    chosen = PaintingFilter(filters, Painting.objects.all())
    count = chosen.qs.count()
    if chosen.filters["meaning"].words_stand_in:  # the gallery says why, and waits
        return redirect(reverse("review:gallery", query=filters))
    context = {
        "form": form,
        "is_filtered": bool(filters),
        "count": count,
        "is_empty": not Painting.objects.exists(),
        "recent": Export.objects.select_related("user", "job").order_by("-pk")[:RECENT],
    }
    return render(request, "exchange/exports.html", context)


def show(request: UserRequest, pk: int) -> HttpResponse:
    if request.htmx:
        return progress_of(request, Export.objects.filter(pk=pk).first())
    return render(request, "exchange/export.html", {"export": get_object_or_404(Export, pk=pk)})


def download(request: UserRequest, pk: int) -> FileResponse:
    export = get_object_or_404(Export.objects.exclude(count=None), pk=pk)
    try:
        return FileResponse(
            default_storage.open(export.stored_name(export.name)), as_attachment=True, filename=export.name
        )
    except FileNotFoundError:
        raise Http404 from None


@require_POST
def discard(request: UserRequest, pk: int) -> HttpResponse:
    """One that did not finish is offered again with its filters."""
    export = get_object_or_404(Export, pk=pk)
    transfers.discard(transfer=export)
    return redirect(reverse("exchange:exports", query=export.options["filters"] if export.count is None else None))
