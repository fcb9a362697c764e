from functools import partial

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.completion import tags_matching
from annotations.collection.differences import described
from annotations.collection.models import Tag
from annotations.collection.names import find_tags, vocabulary_among
from annotations.collection.services import edit_tag
from annotations.core.http import page_of, reload_when, typed_query
from annotations.review.forms.tags import TagChoiceForm, TagForm, TagVerdictForm
from annotations.review.views.editing import edit_page
from annotations.review.views.history import just_made
from annotations.suggestions.decisions import decide_tag
from annotations.suggestions.ranking import likeliest_for_tag

TAGS_PER_PAGE = 100
GRID_SIZE = 24


def tags(request: UserRequest) -> HttpResponse:
    query = typed_query(request)
    counted = tags_matching(query).annotate(painting_count=Count("links", filter=Q(links__painting__deleted=False)))
    page = page_of(request, counted.order_by("-painting_count", Lower("label")), TAGS_PER_PAGE)
    return render(request, "review/tags.html", {"page": page, "query": query, "form": TagChoiceForm()})


def edit(request: UserRequest, pk: int) -> HttpResponse:
    tag = get_object_or_404(Tag, pk=pk)
    return edit_page(
        request,
        tag,
        form_class=TagForm,
        save=partial(edit_tag, tag_id=pk),
        then="review:tags",
        template="review/tag.html",
        context={"tag": tag, "history": described(tag.revisions.for_history().order_by("-pk"))},
    )


def review(request: UserRequest) -> HttpResponse:
    form = TagChoiceForm(request.GET)
    if not form.is_valid():
        return redirect("review:tags")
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
