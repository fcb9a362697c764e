"""A study's items, as an admin sees them and as a rater would."""

from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.accounts.access import UserRequest
from annotations.core.http import page_of
from annotations.core.text import one_line
from annotations.studies.dealing import shuffled
from annotations.studies.models import Rating, Study
from annotations.studies.oversight import rated_items
from annotations.studies.views.rating import questionnaire, terms
from annotations.studies.views.studies import of_a_study

PAINTINGS_PER_PAGE = 50
COMMENTS_PER_PAGE = 100


@of_a_study
def titles(request: UserRequest, study: Study) -> HttpResponse:
    items = Prefetch("items", rated_items(study))
    paintings = study.paintings.select_related("image", "painting").prefetch_related(items)
    if group := request.GET.get("group"):
        paintings = paintings.filter(group=one_line(group))
    context = {
        "study": study,
        "tab": "titles",
        "group": group,
        "page": page_of(request, paintings.order_by("group", "pk"), PAINTINGS_PER_PAGE),
        "restricted": set(study.paintings.restricted().values_list("pk", flat=True)),
    }
    return render(request, "studies/titles.html", context)


@of_a_study
def comments(request: UserRequest, study: Study) -> HttpResponse:
    given = Rating.objects.filter(rater__study=study).exclude(comment="").select_related("rater", "item__sampled")
    context = {
        "study": study,
        "tab": "raters",
        "page": page_of(request, given.order_by("item", "pk"), COMMENTS_PER_PAGE),
    }
    return render(request, "studies/comments.html", context)


@of_a_study
def preview(request: UserRequest, study: Study) -> HttpResponse:
    """The questionnaire with nowhere to send its answers."""
    items = study.items.select_related("sampled__image").order_by("pk")[: study.hand_size]
    pictures = {item: item.sampled.image.display_url for item in items if item.sampled.image}
    if not pictures:
        return redirect(study)
    context = {"study": study, "is_preview": True}
    if "begun" not in request.GET:
        return render(request, "studies/rater/consent.html", context | terms(len(pictures)))
    by_id = {item.pk: {"title": item.title, "picture": picture} for item, picture in pictures.items()}
    order = shuffled(list(by_id), {item.pk: item.sampled_id for item in pictures})
    return render(request, "studies/rater/questionnaire.html", context | questionnaire([by_id[pk] for pk in order]))
