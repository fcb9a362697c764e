from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.names import find_tags, vocabulary_among
from annotations.core.http import reload_when
from annotations.review.forms.tags import TagChoiceForm, TagVerdictForm
from annotations.review.views.history import just_made
from annotations.suggestions.decisions import decide_tag
from annotations.suggestions.ranking import likeliest_for_tag

GRID_SIZE = 24


def review(request: UserRequest) -> HttpResponse:
    form = TagChoiceForm(request.GET)
    if not form.is_valid():
        return render(request, "review/tag_choosing.html", {"form": form if request.GET else TagChoiceForm()})
    typed = form.cleaned_data["tag"]
    tag = find_tags([typed]).get(typed)
    label = tag.label if tag and vocabulary_among([tag.pk]) else typed
    paintings = likeliest_for_tag(label, tag, GRID_SIZE)
    if request.htmx:  # the waiting page asks whether the ranking is ready
        return reload_when(paintings is not None)
    context = {"form": form, "label": label, "paintings": paintings, "change": just_made(request)}
    return render(request, "review/tag_grid.html", context)


@require_POST
def decide(request: UserRequest) -> HttpResponse:
    form = TagVerdictForm(request.POST)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    label, ticked = form.cleaned_data["tag"], set(form.cleaned_data["ticked"])
    rejected = set(form.cleaned_data["offered"]) - ticked if form.cleaned_data["reject_others"] else set()
    change = decide_tag(by=request.user, label=label, accepted=ticked, rejected=rejected)
    if change.pk is None:
        messages.info(request, _("Nothing was saved: no painting that lacks this tag was ticked."))
    return redirect(reverse("review:by_tag", query={"tag": label, "change": change.pk or ""}))
