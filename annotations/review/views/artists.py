from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotations.accounts.access import UserRequest
from annotations.collection.artists import artists_with_counts, likely_duplicates, merge_artists
from annotations.core.errors import Refusal
from annotations.core.http import page_of, typed_query
from annotations.review.forms.artists import MergeForm
from annotations.review.views.history import just_made
from ml.text import fold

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
    matching = artists_with_counts().filter(folded_name__contains=fold(query)).prefetch_related("spellings")
    proposals = [] if query else likely_duplicates()
    context = {
        "page": page_of(request, matching, ARTISTS_PER_PAGE),
        "query": query,
        "form": form,
        "ticked": getattr(form, "cleaned_data", {}).get("artists", []),
        "proposals": proposals[:PROPOSALS_SHOWN],
        "proposal_count": len(proposals),
        "change": just_made(request),
    }
    return render(request, "review/artists.html", context)
