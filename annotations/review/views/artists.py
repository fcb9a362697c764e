from itertools import chain

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotations.accounts.access import UserRequest
from annotations.collection.artists import artists_matching, likely_duplicates, merge_artists, with_counts
from annotations.core.errors import Refusal
from annotations.core.http import page_of, typed_query
from annotations.review.forms.artists import MergeForm
from annotations.review.views.history import just_made

ARTISTS_PER_PAGE = 100
PROPOSALS_SHOWN = 8


def artists(request: UserRequest) -> HttpResponse:
    query = typed_query(request)
    form = MergeForm(request.POST or None)
    if form.is_valid():
        try:
            change = merge_artists(
                by=request.user, artist_pks=form.cleaned_data["artists"], name=form.cleaned_data["name"]
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(reverse("review:artists", query={"q": query, "change": change.pk}))
    page = page_of(request, artists_matching(query).prefetch_related("spellings"), ARTISTS_PER_PAGE)
    proposals = [] if query else likely_duplicates()
    with_counts(chain(page, *proposals[:PROPOSALS_SHOWN]))
    context = {
        "page": page,
        "query": query,
        "form": form,
        "ticked": getattr(form, "cleaned_data", {}).get("artists", []),
        "proposals": proposals[:PROPOSALS_SHOWN],
        "proposal_count": len(proposals),
        "change": just_made(request),
    }
    return render(request, "review/artists.html", context)
