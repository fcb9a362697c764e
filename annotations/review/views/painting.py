from functools import partial
from pathlib import Path

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest
from annotations.collection import services
from annotations.collection.differences import described
from annotations.collection.models import Painting, PaintingQuerySet, Revision, RevisionQuerySet
from annotations.collection.prepared import first, prepared
from annotations.core.text import one_line
from annotations.review.forms.painting import ImageForm, PaintingForm
from annotations.review.views.editing import edit_page
from annotations.suggestions.offers import offer_for
from annotations.suggestions.ranking import similar_paintings
from ml.images import UnreadableImage

SIMILAR_SHOWN = 12


def painting_or_404(pk: int) -> Painting:
    if painting := first(_painting(pk)):
        return painting
    raise Http404(_("There is no such painting."))


@prepared
def _painting(pk: int) -> PaintingQuerySet:
    return Painting.objects.filter(pk=pk, withdrawn=False).select_related("image", "artist")


@prepared
def _history(painting: int) -> RevisionQuerySet:
    return Revision.objects.filter(painting=painting).for_history().order_by("-pk")


def show(request: UserRequest, pk: int) -> HttpResponse:
    painting = painting_or_404(pk)
    context = {
        "painting": painting,
        "tag_links": painting.sorted_tag_links(),
        "other_columns": list(painting.other_columns.items()),  # a template would take a column "items" for this
        "offer": offer_for(painting),
        "history": described(_history(pk)),
        "image_form": ImageForm(),
    }
    return render(request, "review/painting.html", context)


def similar(request: UserRequest, pk: int) -> HttpResponse:
    paintings = similar_paintings(painting_or_404(pk), SIMILAR_SHOWN)
    return render(request, "review/similar.html", {"paintings": paintings})


def edit(request: UserRequest, pk: int) -> HttpResponse:
    painting = painting_or_404(pk)
    offer = offer_for(painting)
    suggested = offer.as_accepted_titles(request.user) if offer else []
    return edit_page(
        request,
        painting,
        form_class=PaintingForm,
        save=partial(services.edit_painting, painting_id=pk, suggested=suggested),
        then=painting.get_absolute_url(),
        template="review/edit.html",
        context={"painting": painting},
    )


@require_POST
def replace_image(request: UserRequest, pk: int) -> HttpResponse:
    painting = painting_or_404(pk)
    form = ImageForm(request.POST, request.FILES)
    if not form.is_valid():
        messages.error(request, _("Choose a picture first."))
        return redirect(painting)
    upload = form.cleaned_data["picture"]
    try:
        services.replace_image(
            by=request.user,
            painting_id=pk,
            path=Path(upload.temporary_file_path()),
            file_name=one_line(upload.name),
        )
    except UnreadableImage as reason:
        messages.error(request, _("%(file)s was not used: %(reason)s.") % {"file": upload.name, "reason": reason})
    else:
        messages.success(request, _("The picture is saved. Its suggestions are on their way."))
    return redirect(painting)


@require_POST
def set_deleted(request: UserRequest, pk: int, deleted: bool) -> HttpResponse:
    painting = painting_or_404(pk)
    services.set_deleted(by=request.user, painting_id=pk, deleted=deleted)
    return redirect(painting)
