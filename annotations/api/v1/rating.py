"""What raters can reach. Its serializers name every field, and none tells more of a title than its words."""

import re
import time
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from annotations.accounts.access import open_to
from annotations.accounts.models import Role
from annotations.api.access import TokenRequest
from annotations.api.errors import all_or_nothing
from annotations.api.inputs import Flag, Input, ListOf, Text, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, paged, pages_of
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.studies import links, rating
from annotations.studies.forms import AnswerForm
from annotations.studies.models import (
    ANCHORS,
    MAX_HAND,
    MAX_LABEL_LENGTH,
    SECRET_PATTERN,
    Link,
    Rater,
    Study,
    new_secret,
)

KEY_HEADER = "Rater-Key"


class OpenStudySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class OwnLinkSerializer(serializers.Serializer):
    link = serializers.CharField(source="token")


class TermsSerializer(serializers.Serializer):
    name = serializers.CharField()
    instructions = serializers.CharField()
    titles = serializers.IntegerField(help_text="How many a rater gets.")
    anchors = serializers.DictField(child=serializers.CharField(), help_text="What each score means.")
    fresh_key = serializers.CharField(help_text=f"Join with it as `{KEY_HEADER}`, and a retry makes no second rater.")


class AnswerSerializer(serializers.Serializer):
    score = serializers.IntegerField(allow_null=True)
    comment = serializers.CharField()
    revision = serializers.IntegerField()


class QuestionSerializer(serializers.Serializer):
    place = serializers.IntegerField()
    title = serializers.CharField()
    answer = AnswerSerializer(allow_null=True)


class HandSerializer(serializers.Serializer):
    key = serializers.CharField(help_text=f"Send it as `{KEY_HEADER}` from now on.")
    questions = QuestionSerializer(many=True)
    completion_code = serializers.CharField(allow_null=True, help_text="Once all are answered.")


class Consent(Input):
    consent = Flag(help_text="That the rater has read the terms, and agrees.")
    worker_id = Text(
        default="", max_length=MAX_LABEL_LENGTH, help_text="A crowd platform’s. A personal link ignores it."
    )


class Answer(Input):
    form_fields = AnswerForm.base_fields
    score = Whole(max_value=max(ANCHORS), allow_null=True, help_text="Null for “cannot judge”.")


class PlacedAnswer(Answer):
    place = Whole(min_value=0)


class Answers(Input):
    answers = ListOf(PlacedAnswer(), max_length=MAX_HAND)


@open_to(*Role)
@operation(query=Paging, gives=pages_of(OpenStudySerializer))
def list_open_studies(request: TokenRequest, query: Values) -> Any:
    """List the studies that your account may rate in."""
    return paged(request, links.studies_open_to(request.user).order_by("pk"))


@open_to(*Role)
@operation(gives=OwnLinkSerializer)
def take_part(request: TokenRequest, pk: int) -> Link:
    """Get your account's personal link to a study."""
    return links.link_of_account(study=get_object_or_404(Study, pk=pk), account=request.user)


@login_not_required
@operation(gives=TermsSerializer)
def get_terms(request: Request, link: str) -> Values:
    """Get what a rater is to read before they join."""
    found = _link(link)
    rating.check_open(found)
    study = found.study
    terms = {"titles": rating.hand_size(found), "anchors": ANCHORS, "fresh_key": new_secret()}
    return {"name": study.name, "instructions": study.instructions, **terms}


@login_not_required
@operation(body=Consent, gives=HandSerializer)
def join_study(request: Request, link: str, body: Values) -> Values:
    """Consent, and be dealt titles to rate."""
    found = _link(link)
    if not body["consent"]:
        raise ValidationError({"consent": [_("Nobody can take part without it.")]})
    worker_id = "" if found.is_personal else one_line(body["worker_id"])
    return _hand(found, rating.join(link=found, key=_key(request) or new_secret(), worker_id=worker_id))


@login_not_required
@operation(gives=HandSerializer)
def get_questions(request: Request, link: str) -> Values:
    """Get your titles, in your own order, with your answers so far."""
    return _hand(*_seated(request, link))


@login_not_required
@operation(gives="image/jpeg")
def get_question_picture(request: Request, link: str, place: int) -> HttpResponse:
    """Get the picture that a title is for."""
    found, rater = _seated(request, link)
    rating.check_open(found)
    try:
        picture = rating.picture_at(found, rater, _held(rater, place))
    except FileNotFoundError:
        raise Http404 from None
    return HttpResponse(picture, content_type="image/jpeg", headers={"Cache-Control": "no-store"})


@login_not_required
@operation(body=Answer)
def rate(request: Request, link: str, place: int, body: Values) -> None:
    """Rate a title, or change your rating.

    An answer counts only if its `revision` is higher than the stored one's, so a late retry undoes nothing. Unless
    you give one, it is the time in milliseconds.
    """
    found, rater = _seated(request, link)
    rating.check_open(found)
    _record(rater, {"place": place, **body})


@login_not_required
@operation(body=Answers)
def rate_many(request: Request, link: str, body: Values) -> None:
    """Rate many titles, all or none."""
    found, rater = _seated(request, link)
    rating.check_open(found)
    if len({answer["place"] for answer in body["answers"]}) < len(body["answers"]):
        raise ValidationError({"answers": [_("Answer each place only once.")]})
    all_or_nothing(body["answers"], lambda answer: _record(rater, answer))


@login_not_required
@operation()
def withdraw(request: Request, link: str) -> None:
    """Withdraw consent, which erases you and your ratings.

    It works after the study has closed, and through a revoked link.
    """
    rating.erase_rater(rater=_seated(request, link)[1])


def _link(token: str) -> Link:
    if link := rating.find_link(token):
        return link
    raise Http404(_("This link leads to no study. Check that it was copied whole."))


def _key(request: Request) -> str:
    key = request.headers.get(KEY_HEADER, "")
    if key and not re.fullmatch(SECRET_PATTERN, key):
        raise ValidationError({KEY_HEADER: [_("Send it just as you got it.")]})
    return key


def _seated(request: Request, token: str) -> tuple[Link, Rater]:
    link = _link(token)
    if rater := rating.find_rater(link, _key(request)):
        return link, rater
    raise Http404(_("There is no such rater. Join first, and then send your key as %(name)s.") % {"name": KEY_HEADER})


def _held(rater: Rater, place: int) -> int:
    if place >= len(rater.hand):
        raise Http404(_("You have no title at this place."))
    return place


def _hand(link: Link, rater: Rater) -> Values:
    """Once the link is closed, only someone who has finished gets anything, and only their code."""
    questions = rating.questions(link, rater)
    is_finished = all(question.answer for question in questions)
    try:
        rating.check_open(link)
    except Refusal:
        if not is_finished:
            raise
        questions = []
    return {"key": rater.key, "questions": questions, "completion_code": rater.completion_code if is_finished else None}


def _record(rater: Rater, given: Values) -> None:
    form = validated(AnswerForm({"revision": time.time_ns() // 10**6, **given, "score": given["score"] or 0}))
    place = _held(rater, given["place"])
    rating.record_answer(rater=rater, place=place, answer=form.answer, seconds=form.cleaned_data["seconds"])
