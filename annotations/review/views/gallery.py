from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.collection.cards import page_of_cards
from annotations.collection.completion import artist_names, tag_labels
from annotations.collection.models import Painting
from annotations.core.http import typed_query
from annotations.review.filters import PaintingFilter

PAINTINGS_PER_PAGE = 48


@open_to(*Role)
def home(request: UserRequest) -> HttpResponse:
    return redirect("review:gallery") if request.user.is_staff else render(request, "accounts/rater_home.html")


def gallery(request: UserRequest) -> HttpResponse:
    filters = PaintingFilter(request.GET, Painting.objects.all())
    page = page_of_cards(request, filters.qs, PAINTINGS_PER_PAGE)
    filters.form.order_fields(["q", "meaning"])  # only now, since filters apply in their fields' order
    context = {
        "form": filters.form,
        "meaning": filters.filters["meaning"],
        "has_more_filters": bool(set(filters.form.changed_data) - {"q", "meaning", "top"}),
        "page": page,
        "is_empty": not (page or Painting.objects.filter(withdrawn=False).exists()),
    }
    return render(request, "review/gallery.html", context)


def complete(request: UserRequest, kind: str) -> JsonResponse:
    names = artist_names if kind == "artist" else tag_labels
    return JsonResponse({"names": names(typed_query(request))})
