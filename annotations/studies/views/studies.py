"""Designing a study, and running it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.collection.cards import page_of_cards
from annotations.collection.search import search
from annotations.core.errors import Refusal
from annotations.core.http import page_of, refusals_shown, reload_when, typed_query
from annotations.jobs.models import Batch, Job, Worker
from annotations.jobs.overview import Summary, summaries
from annotations.studies import design, oversight
from annotations.studies.forms import DesignForm
from annotations.studies.models import Rating, Sampling, Stage, Study
from annotations.suggestions.pipeline import illustrated
from annotations.training.splits import held_out

PAINTINGS_PER_PAGE = 48

View = Callable[..., HttpResponseBase]


def of_a_study(view: View) -> View:
    """For admins only: a cataloger may be one of the raters, and must not see which title is whose."""

    @open_to(Role.ADMIN)
    @wraps(view)
    def wrapped(request: UserRequest, pk: int, **arguments: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(Study, pk=pk), **arguments)

    return wrapped


@open_to(Role.ADMIN)
def studies(request: UserRequest) -> HttpResponse:
    listed = Study.objects.annotate(rater_count=Count("raters")).order_by("-pk")
    return render(request, "studies/studies.html", {"page": page_of(request, listed, 50)})


@open_to(Role.ADMIN)
def new(request: UserRequest) -> HttpResponse:
    form = DesignForm(request.POST or None)
    if form.is_valid():
        study = design.create_study(by=request.user, design=form.cleaned_data)
        return redirect("studies:pick" if study.sampling == Sampling.PICKED else "studies:study", study.pk)
    return render(request, "studies/design.html", {"form": form})


@of_a_study
def edit(request: UserRequest, study: Study) -> HttpResponse:
    form = DesignForm(request.POST or None, instance=study)
    if study.is_imported:  # no rater will ever see it
        form.fields = {"name": form.fields["name"]}
        form.fields["name"].help_text = ""
    if form.is_valid():
        try:
            design.change_design(study=study, design=form.cleaned_data)
            return redirect(study)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "studies/design.html", {"form": form, "study": study})


@of_a_study
def show(request: UserRequest, study: Study) -> HttpResponse:
    context: dict[str, Any] = {
        "study": study,
        "tab": "study",
        "is_deletable": design.is_deletable(study),
        **waiting(study),
    }
    if study.stage != Stage.DRAFT:
        context |= study.paintings.tally()
        context |= {"items": study.items.count(), "restricted": study.paintings.restricted().count()}
    if study.is_frozen:
        raters = oversight.progress_of_raters(study)
        context |= {
            "progress": oversight.progress_table(study, raters),
            "flagged": oversight.flagged_yet_counted(raters),
            "comments": Rating.objects.filter(rater__study=study).exclude(comment="").count(),
        }
    return render(request, "studies/study.html", context)


@of_a_study
def job_progress(request: UserRequest, study: Study) -> HttpResponse:
    context = waiting(study)
    if not context["is_waiting"]:
        return reload_when(True)
    return render(request, "studies/job.html", context | {"study": study})


def waiting(study: Study) -> dict[str, Any]:
    job = Job.objects.filter(pk=study.job_id or 0)
    summary: Summary | None = next(iter(summaries(Batch.objects.filter(jobs__in=job.not_done()))), None)
    return {"summary": summary, "is_waiting": job.unfinished().exists(), "workers": Worker.objects.alive().count()}


@of_a_study
def pick(request: UserRequest, study: Study) -> HttpResponse:
    if study.is_frozen or study.sampling != Sampling.PICKED:
        return redirect(study)
    query, among = typed_query(request), request.GET.get("among", "")
    paintings = {"held-out": held_out(), "picked": illustrated().filter(pk__in=study.picked.all())}.get(
        among, illustrated()
    )
    paintings = search(paintings, query) if query else paintings.order_by("pk")
    page = page_of_cards(request, paintings, PAINTINGS_PER_PAGE)
    context = {
        "study": study,
        "query": query,
        "among": among,
        "page": page,
        "picked": set(study.picked.values_list("pk", flat=True)),
    }
    return render(request, "studies/pick.html", context)


@of_a_study
@require_POST
def set_picked(request: UserRequest, study: Study, painting_id: int) -> HttpResponse:
    get_object_or_404(illustrated(), pk=painting_id)
    with refusals_shown(request):
        design.pick(study=study, **{"add" if "picked" in request.POST else "remove": [painting_id]})
        return HttpResponse(study.picked.count())
    return reload_when(True)


@of_a_study
@require_POST
def act(request: UserRequest, study: Study, service: Callable[..., None]) -> HttpResponse:
    with refusals_shown(request):
        service(study=study)
    return redirect(study)


@of_a_study
@require_POST
def delete(request: UserRequest, study: Study) -> HttpResponse:
    with refusals_shown(request):
        design.delete_study(study=study)
        messages.success(request, _("“%(study)s” is deleted.") % {"study": study})
        return redirect("studies:list")
    return redirect(study)
