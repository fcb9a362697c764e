from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.differences import described
from annotations.collection.models import Change, Revision, RevisionQuerySet
from annotations.collection.undo import counted, undo
from annotations.core.http import page_of, redirect_back, refusals_shown

ROWS_PER_PAGE = 50


def changes(request: UserRequest) -> HttpResponse:
    page = page_of(request, Change.objects.order_by("-pk").values_list("pk", flat=True), ROWS_PER_PAGE)
    listed = list(counted(Change.objects.filter(pk__in=list(page))).select_related("user").order_by("-pk"))
    alone = _with_records(Revision.objects.filter(change__in=[change for change in listed if change.size == 1]))
    records = {revision.change_id: revision.record for revision in alone}
    rows = [(change, records.get(change.pk)) for change in listed]
    return render(request, "review/changes.html", {"page": page, "rows": rows})


def change(request: UserRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(counted(Change.objects.all()), pk=pk)
    page = page_of(request, _with_records(Revision.objects.filter(change=change).order_by("pk")), ROWS_PER_PAGE)
    return render(request, "review/change.html", {"change": change, "page": page, "history": described(page)})


@require_POST
def undo_change(request: UserRequest, pk: int) -> HttpResponse:
    return _undo(request, Revision.objects.filter(change=get_object_or_404(Change, pk=pk)))


@require_POST
def undo_revision(request: UserRequest, pk: int) -> HttpResponse:
    return _undo(request, Revision.objects.filter(pk=pk))


def just_made(request: UserRequest) -> Change | None:
    """The change that a redirect names, for the page to confirm and offer to undo."""
    if not (pk := named_id(request, "change")):
        return None
    return counted(Change.objects.filter(pk=pk, user=request.user)).filter(can_be_undone=True).first()


def named_id(request: UserRequest, name: str) -> int:
    """0, which nothing has, unless the address gives one."""
    pk = request.GET.get(name, "")
    return int(pk) if pk.isdecimal() and len(pk) < 19 else 0


def _undo(request: UserRequest, revisions: QuerySet[Revision]) -> HttpResponse:
    with refusals_shown(request):
        undo(by=request.user, revisions=revisions)
        messages.success(request, _("Undone."))
    return redirect_back(request)


def _with_records(revisions: RevisionQuerySet) -> RevisionQuerySet:
    return revisions.for_history().select_related("painting", "artist", "tag")
