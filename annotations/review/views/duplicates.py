from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.models import Painting
from annotations.core.http import page_of, redirect_back, refusals_shown, reload_when
from annotations.duplicates import services
from annotations.duplicates.groups import duplicate_groups
from annotations.duplicates.models import Distinction
from annotations.duplicates.overview import Search
from annotations.jobs.models import Worker
from annotations.review.forms.duplicates import GroupForm
from annotations.review.views.history import just_made, named_id

GROUPS_PER_PAGE = 20
SHOWN_OF_A_GROUP = 12


@dataclass(frozen=True)
class Group:
    ids: list[int]
    paintings: list[Painting]  # the first few

    @property
    def unshown(self) -> int:
        return len(self.ids) - len(self.paintings)

    @property
    def is_one_file(self) -> bool:
        return not self.unshown and len({painting.image_id for painting in self.paintings}) == 1

    @property
    def largest(self) -> Painting | None:
        """Unless another is as large."""
        pixels = {each: each.image.width * each.image.height for each in self.paintings if each.image}
        largest = [painting for painting in pixels if pixels[painting] == max(pixels.values())]
        return largest[0] if len(largest) == 1 and not self.unshown else None


def groups(request: UserRequest) -> HttpResponse:
    search = Search.now()  # before the groups, which may then only be more complete than it says
    page = page_of(request, duplicate_groups(), GROUPS_PER_PAGE)
    context = {
        **_about(search),
        "page": page,
        "groups": _shown(page),
        "change": just_made(request),
        "distinction": Distinction.objects.filter(pk=named_id(request, "distinction"), user=request.user).first(),
        "has_distinctions": Distinction.objects.exists(),
    }
    return render(request, "review/duplicates.html", context)


def progress(request: UserRequest) -> HttpResponse:
    """Only an empty list reloads by itself: another would move under a cataloger's hand."""
    search = Search.now()
    if "is_empty" in request.GET and (search.is_finished or duplicate_groups()):
        return reload_when(True)
    return render(request, "review/duplicates_progress.html", _about(search) | {"page": "is_empty" not in request.GET})


def distinctions(request: UserRequest) -> HttpResponse:
    page = page_of(request, Distinction.objects.select_related("user").order_by("-pk"), GROUPS_PER_PAGE)
    rows = zip(page, _shown([list(dict.fromkeys(each.apart + each.among)) for each in page]), strict=True)
    return render(request, "review/distinctions.html", {"page": page, "rows": rows})


@require_POST
def delete(request: UserRequest) -> HttpResponse:
    among, painting_id = _posted(request)
    if painting_id is None:
        raise BadRequest(_("No painting was chosen."))
    with refusals_shown(request):
        return _back(request, change=services.delete_copy(by=request.user, painting_id=painting_id, among=among).pk)
    return _back(request)


@require_POST
def tell_apart(request: UserRequest) -> HttpResponse:
    among, painting_id = _posted(request)
    with refusals_shown(request):
        made = services.tell_apart(by=request.user, among=among, apart=[painting_id] if painting_id else [])
        return _back(request, distinction=made.pk)
    return _back(request)


@require_POST
def take_back(request: UserRequest, pk: int) -> HttpResponse:
    services.take_back(distinction_id=pk)
    messages.success(request, _("Undone."))
    return redirect_back(request)


def _about(search: Search) -> dict[str, Any]:
    return {"search": search, "has_worker": Worker.objects.alive().exists()}


def _shown(groups: Sequence[list[int]]) -> list[Group]:
    paintings = Painting.objects.select_related("image", "artist").annotate(tag_count=Count("tag_links"))
    found = paintings.in_bulk([pk for ids in groups for pk in ids[:SHOWN_OF_A_GROUP]])
    return [Group(ids, [found[pk] for pk in ids[:SHOWN_OF_A_GROUP]]) for ids in groups]


def _posted(request: UserRequest) -> tuple[list[int], int | None]:
    form = GroupForm(request.POST)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    return form.cleaned_data["among"], form.cleaned_data["painting"]


def _back(request: UserRequest, **made: int) -> HttpResponse:
    return redirect(reverse("review:duplicates", query={"page": request.POST.get("page", "1")[:9], **made}))
