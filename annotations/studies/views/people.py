"""A study's links, and the raters who came through them."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.core.errors import Refusal
from annotations.core.http import page_of, refusals_shown, typed_query, works_only_here
from annotations.studies import links as link_services
from annotations.studies import oversight
from annotations.studies.forms import ExclusionForm, InviteForm, LinkForm
from annotations.studies.models import Link, Panel, Study
from annotations.studies.rating import erase_rater
from annotations.studies.views.downloads import download
from annotations.studies.views.studies import of_a_study

RATERS_PER_PAGE = 100


@of_a_study
def links(request: UserRequest, study: Study) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        try:
            return _to_row_of(link_services.invite(study=study, **form.cleaned_data)[0])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    site = settings.BASE_URL or request.build_absolute_uri("/").rstrip("/")
    every = list(study.links.annotate(rater_count=Count("raters")).order_by("pk"))
    context = {
        "study": study,
        "tab": "links",
        "form": form,
        "site": site,
        "is_local": works_only_here(site),
        "open_links": [link for link in every if not link.is_personal],
        "personal_links": [link for link in every if link.is_personal],
    }
    return render(request, "studies/links.html", context)


@of_a_study
@require_POST
def add_link(request: UserRequest, study: Study, panel: str) -> HttpResponse:
    if panel not in Panel.values:
        raise Http404
    with refusals_shown(request):
        return _to_row_of(link_services.add_open_link(study=study, panel=panel))
    return redirect("studies:links", study.pk)


@of_a_study
def link(request: UserRequest, study: Study, link_id: int) -> HttpResponse:
    form = LinkForm(request.POST or None, instance=get_object_or_404(study.links, pk=link_id))
    if form.is_valid():
        link_services.set_terms(link=form.instance, **form.cleaned_data)
        return _to_row_of(form.instance)
    return render(request, "studies/link.html", {"study": study, "tab": "links", "form": form})


@of_a_study
@require_POST
def set_revoked(request: UserRequest, study: Study, link_id: int, revoked: bool) -> HttpResponse:
    chosen = get_object_or_404(study.links, pk=link_id)
    link_services.set_revoked(link=chosen, revoked=revoked)
    return _to_row_of(chosen)


def _to_row_of(link: Link) -> HttpResponse:
    """Personal links lie below the first screen, where a change would go unseen."""
    return redirect(reverse("studies:links", args=[link.study_id], fragment=f"row-{link.pk}"))


@open_to(*Role)
@require_POST
def take_part(request: UserRequest, pk: int) -> HttpResponse:
    with refusals_shown(request):
        return redirect(link_services.link_of_account(study=get_object_or_404(Study, pk=pk), account=request.user))
    return redirect("home")


@of_a_study
def raters(request: UserRequest, study: Study) -> HttpResponse:
    query = typed_query(request)
    found = [
        progress
        for progress in oversight.progress_of_raters(study)
        if query.casefold() in f"{progress.rater} {progress.rater.name} {progress.rater.own_code}".casefold()
    ]
    found.sort(key=lambda progress: not (progress.flags or progress.rater.excluded))
    context = {"study": study, "tab": "raters", "query": query, "page": page_of(request, found, RATERS_PER_PAGE)}
    return render(request, "studies/raters.html", context)


@of_a_study
def raters_file(request: UserRequest, study: Study) -> HttpResponse:
    return download(study, "raters.csv", oversight.raters_table(oversight.progress_of_raters(study)).as_csv())


@of_a_study
def rater(request: UserRequest, study: Study, rater_id: int) -> HttpResponse:
    person, form = get_object_or_404(study.raters, pk=rater_id), ExclusionForm(request.POST or None)
    if form.is_valid():
        try:
            excluded, reason = "exclude" in request.POST, form.cleaned_data["reason"]
            oversight.set_excluded(by=request.user, rater=person, excluded=excluded, reason=reason)
            return redirect("studies:rater", study.pk, person.pk)
        except Refusal as refusal:
            form.add_error("reason", str(refusal))
    context = {
        "study": study,
        "tab": "raters",
        "form": form,
        "progress": oversight.progress_of_raters(study, pk=person.pk)[0],
        "exclusions": person.exclusions.select_related("by"),
        "page": page_of(request, person.ratings.select_related("item__sampled").order_by("pk"), RATERS_PER_PAGE),
    }
    return render(request, "studies/rater.html", context)


@of_a_study
@require_POST
def erase(request: UserRequest, study: Study, rater_id: int) -> HttpResponse:
    person = get_object_or_404(study.raters, pk=rater_id)
    erase_rater(rater=person)
    messages.success(request, _("%(rater)s is erased.") % {"rater": person.pseudonym})
    return redirect("studies:raters", study.pk)
