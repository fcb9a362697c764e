from collections import defaultdict
from functools import partial
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.completion import tags_matching
from annotations.collection.differences import described
from annotations.collection.models import Change, Painting, PaintingTag, Tag
from annotations.collection.services import edit_tag
from annotations.collection.vocabulary import MAX_MERGED, add_tag, merge_tags, painting_counts, remove_tag
from annotations.core.errors import Refusal
from annotations.core.http import page_of, redirect_back, refusals_shown, typed_query
from annotations.review.forms.tags import ComparisonForm, NewTagForm, TagForm, TagMergeForm
from annotations.review.forms.vocabulary import ListingForm
from annotations.review.views.editing import edit_page
from annotations.review.views.history import just_made

TAGS_PER_PAGE = 50
PICTURES_PER_TAG = 5


def tags(request: UserRequest) -> HttpResponse:
    query, form = typed_query(request), ListingForm(request.GET)
    counts = painting_counts(PaintingTag.objects.all())
    page = page_of(request, form.ordered(tags_matching(query), counts), TAGS_PER_PAGE)
    shown = Tag.objects.in_bulk(page)
    context = {
        "page": page,
        "rows": [(shown[pk], counts[pk]) for pk in page],
        "query": query,
        "form": form,
        "change": just_made(request),
    }
    return render(request, "review/tags.html", context)


def add(request: UserRequest) -> HttpResponse:
    form = NewTagForm(request.POST or None)
    if form.is_valid():
        try:
            return _to_the_list(add_tag(by=request.user, **form.cleaned_data), order="newest")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "review/new_tag.html", {"form": form})


def edit(request: UserRequest, pk: int) -> HttpResponse:
    tag = get_object_or_404(Tag, pk=pk)
    if tag.merged_into_id and request.method == "GET":
        return redirect("review:tag", tag.merged_into_id)
    history = described(tag.revisions.for_history().order_by("-pk"))
    return edit_page(
        request,
        tag,
        form_class=TagForm,
        save=partial(edit_tag, tag_id=pk),
        then="review:tags",
        template="review/tag.html",
        context={"tag": tag, "history": history, "is_removable": tag.listed and not tag.links.exists()},
    )


@require_POST
def remove(request: UserRequest, pk: int) -> HttpResponse:
    with refusals_shown(request):
        return _to_the_list(remove_tag(by=request.user, tag_id=get_object_or_404(Tag, pk=pk).pk))
    return redirect_back(request)


def merge(request: UserRequest) -> HttpResponse:
    """Shows the chosen tags' pictures side by side, and merges them when the form comes back."""
    if request.method == "POST":
        choice = TagMergeForm(request.POST)
        if not choice.is_valid():
            raise BadRequest(choice.errors.as_text())
        with refusals_shown(request):
            into_id, tag_ids = choice.cleaned_data["survivor"], choice.cleaned_data["tags"]
            return _to_the_list(merge_tags(by=request.user, into_id=into_id, tag_ids=tag_ids))
    form = ComparisonForm(request.GET)
    form.is_valid()
    wanted = list(dict.fromkeys(form.cleaned_data.get("tags", []) + form.cleaned_data.get("another", [])))
    context = {
        "form": form if form.errors else ComparisonForm(),
        "rows": _compared(wanted[:MAX_MERGED]),
        "is_cut_short": len(wanted) > MAX_MERGED,
        "limit": MAX_MERGED,
    }
    return render(request, "review/merge_tags.html", context)


def _compared(tag_ids: list[int]) -> list[tuple[Tag, int, list[Painting]]]:
    """Each tag with its count and its latest pictures. The commonest comes first, as the likeliest to keep."""
    links = PaintingTag.objects.values_list("tag", "painting")
    counts = painting_counts(PaintingTag.objects.filter(tag__in=tag_ids))
    illustrated = links.filter(painting__deleted=False, painting__image__isnull=False).order_by("-pk").values("pk")
    # A part for each tag, since a window function would sort all of their links.
    latest = [links.filter(pk__in=illustrated.filter(tag=pk)[:PICTURES_PER_TAG]) for pk in tag_ids]
    examples = sorted(links.none().union(*latest), reverse=True)
    cards = Painting.objects.for_cards().in_bulk({painting for _tag, painting in examples})
    paintings = defaultdict(list)
    for tag_id, painting_id in examples:
        paintings[tag_id].append(cards[painting_id])
    chosen = sorted(Tag.objects.in_use().filter(pk__in=tag_ids), key=lambda tag: (-counts[tag.pk], tag.pk))
    return [(tag, counts[tag.pk], paintings[tag.pk]) for tag in chosen]


def _to_the_list(change: Change, **query: Any) -> HttpResponse:
    return redirect(reverse("review:tags", query={**query, "change": change.pk}))
