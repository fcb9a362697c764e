from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.core.errors import Refusal
from annotations.core.http import page_of, redirect_back, reload_when
from annotations.discovery import cards, decisions, runs
from annotations.discovery.forms import FORMS
from annotations.discovery.models import Candidate, MergeProposal, Part, ProposalQuerySet, Run
from annotations.discovery.reports.outline import sections_of

PROPOSALS_PER_PAGE = 15


def candidates(request: UserRequest) -> HttpResponse:
    return _proposals_page(request, Part.CANDIDATES, cards.listed_candidates(), cards.candidate_cards)


def merges(request: UserRequest) -> HttpResponse:
    possible = cards.listed_merges().filter(pk__in=MergeProposal.objects.possible())
    return _proposals_page(request, Part.MERGES, possible, cards.merge_cards)


def results(request: UserRequest, part: Part) -> HttpResponse:
    standing = runs.standing(part)
    return _page(request, part, standing, {"sections": sections_of(standing.shown) if standing.shown else []})


def progress(request: UserRequest, part: str) -> HttpResponse:
    if summary := runs.progress_of(Part(part)):
        return render(request, "jobs/step.html", {"summary": summary})
    return reload_when(True)


@require_POST
def cancel(request: UserRequest, part: str) -> HttpResponse:
    runs.stop(part=Part(part))
    return redirect(f"discovery:{part}")


@require_POST
def decide_candidate(request: UserRequest, pk: int) -> HttpResponse:
    by, label = request.user, request.POST.get("label", "")
    actions = {
        "approve": lambda: decisions.approve(by=by, candidate_id=pk, label=label),
        "dismiss": lambda: decisions.dismiss(by=by, proposals=Candidate.objects.all(), proposal_id=pk),
        "reopen": lambda: decisions.reopen_candidate(by=by, candidate_id=pk),
    }
    rows = cards.listed_candidates().filter(pk=pk)
    return _decided(request, actions, lambda: cards.candidate_cards(list(rows)), "discovery/candidate.html")


@require_POST
def decide_merge(request: UserRequest, pk: int) -> HttpResponse:
    by, survivor = request.user, request.POST.get("survivor", "")[:18]
    survivor_id = int(survivor) if survivor.isdecimal() else 0
    actions = {
        "merge": lambda: decisions.merge(by=by, proposal_id=pk, survivor_id=survivor_id),
        "dismiss": lambda: decisions.dismiss(by=by, proposals=MergeProposal.objects.all(), proposal_id=pk),
        "reopen": lambda: decisions.reopen_merge(by=by, proposal_id=pk),
    }
    rows = cards.listed_merges().filter(pk=pk)
    return _decided(request, actions, lambda: cards.merge_cards(list(rows)), "discovery/merge.html")


def chart(request: UserRequest, pk: int, section: int, number: int) -> HttpResponse:
    charts = _item(sections_of(_finished(pk)), section).charts
    return render(request, "parts/chart.html", {"chart": _item(charts, number)})


def table(request: UserRequest, pk: int, section: int, number: int, suffix: str) -> HttpResponse:
    table = _item(_item(sections_of(_finished(pk)), section).tables, number)
    content, kind = (f"\ufeff{table.as_csv()}", "text/csv") if suffix == "csv" else (table.as_latex(), "text/x-tex")
    disposition = content_disposition_header(True, f"{slugify(table.title)[:60]}.{suffix}")
    return HttpResponse(content, content_type=f"{kind}; charset=utf-8", headers={"Content-Disposition": disposition})


def reconstructions(request: UserRequest, pk: int) -> HttpResponse:
    return HttpResponse(bytes(_finished(pk).reconstructions), content_type="image/png")


def _page(request: UserRequest, part: Part, standing: runs.Standing, context: dict[str, Any]) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    form = FORMS[part](data, initial=standing.latest.options if standing.latest else None)
    if form.is_valid():
        try:
            runs.start(by=request.user, part=part, options=form.cleaned_data)
            return redirect(f"discovery:{part}")
        except Refusal as refusal:
            messages.error(request, str(refusal))
    context |= {"parts": Part, "part": part, "standing": standing, "form": form, "obstacle": runs.obstacle(part)}
    return render(request, f"discovery/{part}.html", context)


def _proposals_page(
    request: UserRequest, part: Part, proposals: ProposalQuerySet[Any], cards_of: Callable[[Any], list[Any]]
) -> HttpResponse:
    standing = runs.standing(part)
    shows_decided = "decided" in request.GET
    if shows_decided:
        listed = proposals.decided().order_by("-decided_at")
    else:
        # What was decided since the search keeps its place, so that the next page skips nothing.
        since = Q(decided_at__gte=standing.shown.finished_at) if standing.shown else Q()
        listed = proposals.filter(Q(pk__in=proposals.undecided().values("pk")) | since)
    page = page_of(request, listed, PROPOSALS_PER_PAGE)
    context = {
        "page": page,
        "cards": cards_of(list(page)),
        "shows_decided": shows_decided,
        "has_decided": proposals.decided().exists(),
    }
    return _page(request, part, standing, context)


def _decided(
    request: UserRequest, actions: dict[str, Callable[[], None]], cards_now: Callable[[], list[Any]], template: str
) -> HttpResponse:
    """Does what the pressed button says, and answers with the proposal's row as it then stands."""
    if request.POST.get("action") not in actions:
        raise Http404
    error = ""
    try:
        actions[request.POST["action"]]()
    except Refusal as refusal:
        error = str(refusal)
    if request.htmx and (found := cards_now()):
        return render(request, template, {"card": found[0], "error": error, "typed": request.POST if error else None})
    if error:
        messages.error(request, error)
    return reload_when(True) if request.htmx else redirect_back(request)


def _finished(pk: int) -> Run:
    return get_object_or_404(Run.objects.succeeded().filter(part__in=[Part.WORDS, Part.EXPERIMENTS]), pk=pk)


def _item(items: list[Any], number: int) -> Any:
    if number >= len(items):
        raise Http404
    return items[number]
