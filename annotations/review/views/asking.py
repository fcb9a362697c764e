"""Parts of the review page that a worker makes on request. Until it has, they ask again."""

import json

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.models import Painting
from annotations.review.forms.review import HeatMapForm, MannerForm, ReviewForm
from annotations.review.views.painting import painting_or_404
from annotations.suggestions.offers import with_titles
from annotations.suggestions.questions import Reply, heat_map_of, titles_in_the_manner_of
from annotations.suggestions.ranking import similar_paintings
from ml.titles.cleaning import is_placeholder

EVIDENCE_SHOWN = 4


@require_POST
def manner(request: UserRequest, pk: int) -> HttpResponse:
    """More titles join the page's offer, so that whichever she picks is credited to the model."""
    painting, asked = painting_or_404(pk), MannerForm(request.POST)
    review = ReviewForm.submitted(painting, request.POST)
    if not asked.is_valid():
        return render(request, "review/manner.html", {"trouble": asked.errors["manner"][0]})
    artist, before = asked.cleaned_data["manner"], review.offer
    reply = titles_in_the_manner_of(artist, painting, before.titles_version)
    context = {"painting": painting, "artist": artist, "trouble": reply.trouble, "is_waiting": reply.content is None}
    if reply.content is not None:
        review.offer = with_titles(before, painting, json.loads(reply.content))
        context |= {"form": review, "choices": review.offer.title_choices[len(before.titles) :]}
    return render(request, "review/manner.html", context)


def evidence(request: UserRequest, pk: int) -> HttpResponse:
    titled = Painting.objects.exclude(titles=[])
    similar = similar_paintings(painting_or_404(pk), 3 * EVIDENCE_SHOWN, among=titled)
    paintings = [painting for painting in similar if not is_placeholder(painting.title)][:EVIDENCE_SHOWN]
    return render(request, "review/evidence.html", {"paintings": paintings})


def heat_map(request: UserRequest, pk: int) -> HttpResponse:
    label, reply = _heat_map(request, pk)
    trouble = _("The model has no heat map for this tag.") if reply.content == b"" else reply.trouble
    context = {"pk": pk, "label": label, "is_ready": bool(reply.content), "trouble": trouble}
    return render(request, "review/heat_map.html", context)


def heat_map_picture(request: UserRequest, pk: int) -> HttpResponse:
    if content := _heat_map(request, pk)[1].content:
        return HttpResponse(content, content_type="image/png")
    raise Http404


def _heat_map(request: UserRequest, pk: int) -> tuple[str, Reply]:
    form = HeatMapForm(request.GET)
    if not form.is_valid():
        raise Http404
    return form.cleaned_data["tag"], heat_map_of(form.cleaned_data["tag"], painting_or_404(pk))
