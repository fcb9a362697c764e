"""The pages for raters, who are strangers: the link's token lets them in, and a cookie tells them apart."""

import re
from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.studies import rating
from annotations.studies.forms import AnswerForm
from annotations.studies.models import (
    ANCHORS,
    MAX_COMMENT_LENGTH,
    MAX_LABEL_LENGTH,
    SECRET_PATTERN,
    Link,
    Rater,
    new_secret,
)

COOKIE = "artionym_rater"
COOKIE_LIFETIME = timedelta(days=365)
WORKER_PARAMETERS = ("worker", "PROLIFIC_PID", "workerId")  # ours, Prolific's and Mechanical Turk's
SECONDS_PER_TITLE = 6
PICTURE_CACHED_SECONDS = 600
GONE = 410

View = Callable[..., HttpResponse]


def through_link(view: View) -> View:
    """Gives the view the link and its rater, if any, and shows a `Refusal` to them."""

    @login_not_required
    @wraps(view)
    def wrapped(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
        link = rating.find_link(token)
        rater = link and rating.find_rater(link, _key(request.COOKIES.get(COOKIE, "")))
        try:
            if link is None:
                raise Refusal(_("This link leads to no study. Check that it was copied whole."))
            response = view(request, link, rater, **arguments)
        except Refusal as refusal:
            status = GONE if link else 404
            if "seat" in arguments:  # the page's script is asking
                response = JsonResponse({"error": str(refusal)}, status=status)
            else:
                context = {"reason": refusal, "link": link, "rater": rater}
                response = render(request, "studies/rater/refused.html", context, status=status)
        # The token stays out of every Referer. With `no-referrer`, forms would lose the Origin that CSRF checks.
        response.headers["Referrer-Policy"] = "strict-origin"
        response.headers["X-Robots-Tag"] = "noindex"
        if not response.has_header("Cache-Control"):
            patch_cache_control(response, no_store=True)
        return response

    return wrapped


@through_link
def rate(request: HttpRequest, link: Link, rater: Rater | None) -> HttpResponse:
    given = next(filter(None, map(request.GET.get, WORKER_PARAMETERS)), "")
    worker_id = "" if link.is_personal else one_line(given)[:MAX_LABEL_LENGTH]
    if rater is None or worker_id not in ("", rater.outside_id):
        return _consent(request, link, worker_id)
    asked = rating.questions(link, rater)
    context = {"link": link, "study": link.study, "rater": rater}
    if all(question.answer for question in asked) and not (asked and "again" in request.GET):
        return render(request, "studies/rater/finished.html", context)
    rating.check_open(link)
    seated = link.token, rater.seat
    script = [
        asdict(question)
        | {view: reverse(f"studies:{view}", args=[*seated, question.place]) for view in ("picture", "send")}
        for question in asked
    ]
    return render(request, "studies/rater/questionnaire.html", context | questionnaire(script))


def questionnaire(questions: list[dict[str, Any]]) -> dict[str, Any]:
    return {"questions": questions, "anchors": ANCHORS.items(), "longest_comment": MAX_COMMENT_LENGTH}


def terms(titles: int) -> dict[str, Any]:
    return {"titles": titles, "minutes": max(1, round(titles * SECONDS_PER_TITLE / 60)), "anchors": ANCHORS.items()}


@through_link
@require_POST
def send(request: HttpRequest, link: Link, rater: Rater | None, seat: str, place: int) -> HttpResponse:
    rater, form = _seated(rater, seat), AnswerForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": form.errors.as_text()}, status=400)
    rating.record_answer(rater=rater, place=place, answer=form.answer, seconds=form.cleaned_data["seconds"])
    return JsonResponse({"stored": True})


@through_link
@require_safe
def picture(request: HttpRequest, link: Link, rater: Rater | None, seat: str, place: int) -> HttpResponse:
    rater = _seated(rater, seat)
    try:
        response = HttpResponse(rating.picture_at(link, rater, place), content_type="image/jpeg")
    except FileNotFoundError:
        raise Http404 from None
    patch_cache_control(response, private=True, max_age=PICTURE_CACHED_SECONDS)
    return response


@through_link
def withdraw(request: HttpRequest, link: Link, rater: Rater | None) -> HttpResponse:
    """Works after the study has closed, and through a revoked link."""
    if rater is None:
        return redirect(link)
    context = {"link": link, "study": link.study, "rater": rater}
    if request.method != "POST":
        return render(request, "studies/rater/withdraw.html", context)
    response = _without_cookie(render(request, "studies/rater/withdrawn.html", context), link)
    rating.erase_rater(rater=rater)
    return response


@through_link
@require_POST
def hand_over(request: HttpRequest, link: Link, rater: Rater | None) -> HttpResponse:
    """For a tablet in a gallery, or a classroom's computer."""
    return _without_cookie(redirect(link), link)


def _consent(request: HttpRequest, link: Link, worker_id: str) -> HttpResponse:
    # The key comes with the form, so a second tap on it makes no second rater.
    if key := _key(request.POST.get("key", "")):
        rater = rating.join(link=link, key=key, worker_id=worker_id)
        response = redirect(link)
        if not link.is_personal:
            safe: Any = {"httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}
            response.set_cookie(COOKIE, rater.key, COOKIE_LIFETIME, path=link.get_absolute_url(), **safe)
        return response
    rating.check_may_join(link, worker_id)
    context = {"link": link, "study": link.study, "key": new_secret(), "worker_id": worker_id}
    return render(request, "studies/rater/consent.html", context | terms(rating.hand_size(link)))


def _key(text: str) -> str:
    return text if re.fullmatch(SECRET_PATTERN, text) else ""


def _seated(rater: Rater | None, seat: str) -> Rater:
    if rater is None or rater.seat != seat:
        raise Refusal(_("This page is out of date. Open your link again."))
    return rater


def _without_cookie(response: HttpResponse, link: Link) -> HttpResponse:
    response.delete_cookie(COOKIE, path=link.get_absolute_url(), samesite="Lax")
    return response
