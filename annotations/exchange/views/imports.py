from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.outcomes import Outcome
from annotations.core.errors import Refusal
from annotations.core.http import page_of, refusals_shown
from annotations.exchange import imports, transfers
from annotations.exchange.forms import ColumnsForm, ImportForm
from annotations.exchange.models import Import
from annotations.exchange.views.progress import progress_of
from ml.images import MAX_BYTES

ROWS_PER_PAGE = 50
RECENT = 20


def new(request: UserRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            return redirect(imports.start_import(by=request.user, files=list(filter(None, form.cleaned_data.values()))))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    recent = Import.objects.select_related("user", "job").order_by("-pk")[:RECENT]
    return render(request, "exchange/imports.html", {"form": form, "recent": recent, "max_bytes": MAX_BYTES})


@require_POST
def demo(request: UserRequest) -> HttpResponse:
    return redirect(imports.start_demo(by=request.user))


def show(request: UserRequest, pk: int) -> HttpResponse:
    runs = Import.objects.select_related("job")
    if request.htmx:
        return progress_of(request, runs.filter(pk=pk).first())
    run = get_object_or_404(runs, pk=pk)
    kinds = {outcome.value: Q(outcome=outcome) for outcome in Outcome} | {"conflicts": Q(has_conflict=True)}
    counts = run.rows.aggregate(
        total=Count("pk"),
        without_picture=Count("pk", filter=Q(lacks_picture=True)),
        **{name: Count("pk", filter=kind) for name, kind in kinds.items()},
    )
    shown = request.GET.get("show", "")
    rows = run.rows.filter(kinds.get(shown, Q()))
    context = {
        "run": run,
        **{name: counts[name] for name in ("total", "without_picture", "conflicts")},
        "counts": [(outcome, counts[outcome]) for outcome in Outcome if counts[outcome]],
        "accepted": counts["total"] - counts[Outcome.REFUSED],
        "shown": shown if shown in kinds else "",
        "page": page_of(request, rows.order_by("number"), ROWS_PER_PAGE),
        "columns_form": ColumnsForm(None, run.columns),
        "can_be_undone": run.change and run.change.revisions.undoable().exists(),
    }
    return render(request, "exchange/import.html", context)


@require_POST
def columns(request: UserRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Import, pk=pk)
    form = ColumnsForm(request.POST, run.columns)
    with refusals_shown(request):
        if not form.is_valid():
            raise Refusal(_("This import has moved on meanwhile."))
        imports.correct_columns(import_id=pk, mapping=form.mapping(), remember=form.cleaned_data["remember"])
    return redirect(run)


@require_POST
def confirm(request: UserRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Import, pk=pk)
    with refusals_shown(request):
        imports.confirm_import(by=request.user, import_id=pk)
    return redirect(run)


@require_POST
def discard(request: UserRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Import, pk=pk)
    transfers.discard(transfer=run)
    stopped = _("Stopped. What it had stored stays, and can be undone under History.")
    messages.success(request, stopped if run.change_id else _("Discarded. Nothing was imported."))
    return redirect("exchange:imports")
