from dataclasses import asdict

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection.census import census
from annotations.collection.differences import described
from annotations.collection.history import StaleEdit
from annotations.collection.models import Painting
from annotations.core.http import redirect_back, refusals_shown, reload_when
from annotations.review import queue
from annotations.review.forms.review import MannerForm, ReviewForm
from annotations.review.models import Order
from annotations.review.views.painting import painting_or_404
from annotations.suggestions.decisions import decide, undone_verdict
from annotations.suggestions.offers import Offer, offer_for
from annotations.suggestions.pipeline import HAS_SUGGESTIONS, illustrated


def next_painting(request: UserRequest) -> HttpResponse:
    painting = queue.next_painting(user=request.user)
    if request.htmx:  # the empty page asks whether a painting is ready
        return reload_when(painting is not None)
    if painting:
        return redirect("review:decide", painting.pk)
    skipped = queue.skipped_by(request.user).count()
    context = {
        "skipped": skipped,
        "with_colleagues": queue.awaiting_review().count() - skipped,
        "coming": illustrated().filter(reviewed=False).exclude(HAS_SUGGESTIONS).count(),
        "has_pictures": illustrated().exists(),
        "last_decision": queue.last_decision(request.user),
    }
    return render(request, "review/queue_empty.html", context)


def review(request: UserRequest, pk: int) -> HttpResponse:
    painting = painting_or_404(pk)
    if request.method == "POST":
        return _submit(request, painting)
    offer = offer_for(painting)
    if offer is None or painting.deleted:
        return redirect(painting)
    earlier = undone_verdict(painting=painting, by=request.user, offer=offer)
    return _page(request, painting, ReviewForm(painting, offer, initial=asdict(earlier)))


def _submit(request: UserRequest, painting: Painting) -> HttpResponse:
    form = ReviewForm.submitted(painting, request.POST)
    if not form.is_valid():
        return _page(request, painting, form)
    try:
        with transaction.atomic():  # one wait for the disk, not two
            decide(
                by=request.user, painting_id=painting.pk, version=form.version, offer=form.offer, verdict=form.verdict()
            )
            return _onward(request)
    except StaleEdit as conflict:
        painting = painting_or_404(painting.pk)
        offer = form.offer
        if offer.image_id != painting.image_id:  # it was made for a picture that is gone
            offer = offer_for(painting) or Offer(painting.image_id)
        return _page(request, painting, ReviewForm(painting, offer, initial=asdict(form.verdict())), conflict)


def _page(
    request: UserRequest, painting: Painting, form: ReviewForm, conflict: StaleEdit | None = None
) -> HttpResponse:
    colleague, upcoming = queue.open_painting(user=request.user, painting=painting)
    context = {
        "painting": painting,
        "tag_links": painting.sorted_tag_links(),
        "form": form,
        "manner_form": MannerForm(),
        "orders": Order,
        "order": queue.order_of(request.user),
        "colleague": colleague,
        "upcoming": upcoming,
        "conflict": conflict,
        "theirs": [(d.field, d.after) for d in described([conflict.revision])[0][1]] if conflict else [],
        "last_decision": queue.last_decision(request.user),
        "left": census().to_review,
    }
    return render(request, "review/queue.html", context, status=409 if conflict else 200)


@require_POST
def skip(request: UserRequest, pk: int) -> HttpResponse:
    queue.skip(user=request.user, painting=painting_or_404(pk))
    return _onward(request)


@require_POST
def reorder(request: UserRequest) -> HttpResponse:
    if request.POST.get("order") not in Order.values:
        raise BadRequest("There is no such order.")
    queue.reorder(user=request.user, order=Order(request.POST["order"]))
    return _onward(request)


@require_POST
def revisit_skipped(request: UserRequest) -> HttpResponse:
    queue.forget_skips(user=request.user)
    return _onward(request)


@require_POST
def undo(request: UserRequest) -> HttpResponse:
    with refusals_shown(request):
        painting, revision = queue.take_back_last_step(user=request.user)
        if revision:
            messages.success(request, _("Undone. Your answers are filled in, and not saved."))
        return redirect("review:decide", painting.pk)
    return redirect_back(request)


def _onward(request: UserRequest) -> HttpResponse:
    painting = queue.next_painting(user=request.user)
    return redirect("review:decide", painting.pk) if painting else redirect("review:queue")
