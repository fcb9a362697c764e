from typing import Any

from django.core.exceptions import BadRequest
from django.db import transaction
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from annotations.api.access import TokenRequest
from annotations.api.errors import all_or_nothing
from annotations.api.inputs import Flag, Input, ListOf, Posted, Text, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, paged, pages_of
from annotations.api.v1.history import DoneSerializer, at_version
from annotations.api.v1.paintings import MAX_EDITS, PaintingSerializer, painting_by_id
from annotations.api.v1.suggestions import OfferSerializer, offered
from annotations.collection.models import Change, Painting
from annotations.review import queue
from annotations.review.forms.review import ReviewForm
from annotations.review.forms.tags import TagChoiceForm
from annotations.review.models import Order
from annotations.review.views.painting import painting_or_404
from annotations.suggestions import decisions
from annotations.suggestions.models import Decision, Kind, Outcome


class TaskSerializer(serializers.Serializer):
    painting = PaintingSerializer()
    suggestions = OfferSerializer()


class NextSerializer(serializers.Serializer):
    next = TaskSerializer(allow_null=True, help_text="Null when nothing awaits you.")


class DecidedSerializer(NextSerializer):
    change = serializers.IntegerField(help_text="To undo it by.")


class AllDecidedSerializer(serializers.Serializer):
    results = DoneSerializer(many=True)


class DecisionSerializer(serializers.ModelSerializer):
    change = serializers.IntegerField(source="revision.change_id")
    user = serializers.CharField(source="revision.change.user", allow_null=True)
    made_at = serializers.DateTimeField(source="revision.change.made_at")
    tag = serializers.CharField(allow_null=True, help_text="Null for a decision on the titles.")

    class Meta:
        model = Decision
        fields = ["id", "painting", "change", "user", "made_at", "outcome", "model_version", "tag"]
        fields += ["suggested_title", "title"]


class Verdict(Input):
    form_fields = ReviewForm.base_fields
    shown = Text(help_text="As it came with the suggestions.")
    picked_title = Text(required=False, help_text="The suggestion that you accept, or that `title` is an edit of.")


class OneVerdict(Verdict):
    with_next = Flag(default=False, help_text="Also deal the next painting. Otherwise `next` is null.")


class BulkVerdict(Verdict):
    painting = Whole()


class BulkVerdicts(Input):
    decisions = ListOf(BulkVerdict(), max_length=MAX_EDITS)


class TagVerdict(Input):
    form_fields = TagChoiceForm.base_fields
    needs = ["tag"]
    accepted = ListOf(Whole(), max_length=MAX_EDITS, default=list, help_text="The paintings’ ids.")
    rejected = ListOf(Whole(), max_length=MAX_EDITS, default=list)


class Dealing(Input):
    order = serializers.ChoiceField(Order.values, required=False, help_text="It holds from now on, on the pages too.")


class DecisionQuery(Paging):
    painting = Whole(required=False)
    kind = serializers.ChoiceField(Kind.values, required=False)
    outcome = serializers.ChoiceField(Outcome.values, required=False)
    model_version = Text(required=False)


@operation(body=Dealing, gives=NextSerializer)
def deal_next_painting(request: TokenRequest, body: Values) -> Values:
    """Get the next painting to review, with its suggestions.

    It is kept from other catalogers for a while, and comes again until you decide or skip it.
    """
    if "order" in body and body["order"] != queue.order_of(request.user):
        queue.reorder(user=request.user, order=Order(body["order"]))
    return {"next": _next(request)}


@operation(body=OneVerdict, gives=DecidedSerializer)
@transaction.atomic
def decide(request: TokenRequest, pk: int, body: Values) -> Values:
    """Decide on a painting's suggestions, and perhaps get the next.

    The decision is recorded against the suggestions that you saw, even if a worker has replaced them since. With no
    title, the suggested ones count as rejected. A tag that you neither accept nor reject stays open.
    """
    return {"change": _decide(request, pk, body).pk, "next": _next(request) if body["with_next"] else None}


@operation(body=BulkVerdicts, gives=AllDecidedSerializer)
def decide_many(request: TokenRequest, body: Values) -> Values:
    """Decide on many paintings, all or none."""
    return {"results": all_or_nothing(body["decisions"], lambda item: _decide(request, item["painting"], item))}


@operation(body=TagVerdict, gives=DoneSerializer)
def decide_tag(request: TokenRequest, body: Values) -> Change:
    """Accept or reject one tag for many paintings, all or none.

    Paintings that have it already are left as they are.
    """
    label, accepted, rejected = validated(TagChoiceForm(body)).cleaned_data["tag"], body["accepted"], body["rejected"]
    present = Painting.objects.present().filter(pk__in=accepted + rejected).values_list("pk", flat=True)
    for wrong, message in (
        (set(accepted) & set(rejected), _("Painting %(id)s is both accepted and rejected.")),
        ({*accepted, *rejected} - set(present), _("There is no painting %(id)s, or it is deleted.")),
    ):
        if wrong:
            raise ValidationError(message % {"id": min(wrong)})
    return decisions.decide_tag(by=request.user, label=label, accepted=set(accepted), rejected=set(rejected))


@operation(gives=NextSerializer)
def skip_painting(request: TokenRequest, pk: int) -> Values:
    """Set a painting aside, for you alone, and get the next."""
    queue.skip(user=request.user, painting=painting_or_404(pk))
    return {"next": _next(request)}


@operation()
def forget_skips(request: TokenRequest) -> None:
    """Put the paintings that you skipped back into your queue."""
    queue.forget_skips(user=request.user)


@operation(query=DecisionQuery, gives=pages_of(DecisionSerializer))
def list_decisions(request: TokenRequest, query: Values) -> Any:
    """List the decisions that have not been undone, the latest first."""
    standing = Decision.objects.standing().order_by("-pk")
    chosen = standing.about(query.pop("kind")) if "kind" in query else standing
    related = standing.select_related("revision__change__user", "tag")
    return paged(request, chosen.filter(**query).values_list("pk", flat=True), lambda ids: related.filter(pk__in=ids))


def _decide(request: TokenRequest, pk: int, answers: Values) -> Change:
    painting = painting_or_404(pk)
    try:
        form = validated(ReviewForm.submitted(painting, Posted(answers)))  # type: ignore[arg-type]
    except BadRequest:
        raise ValidationError({"shown": [_("Send it just as it came with this painting’s suggestions.")]}) from None
    with at_version(painting, form.version):
        return decisions.decide(
            by=request.user, painting_id=pk, version=form.version, offer=form.offer, verdict=form.verdict()
        )


def _next(request: TokenRequest) -> Values | None:
    painting = queue.next_painting(user=request.user)
    form = painting and offered(painting)
    return {"painting": painting_by_id(painting.pk), "suggestions": form} if painting and form else None
