"""A study's links and raters, as its admin sees them."""

from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.accounts.access import open_to
from annotations.accounts.models import Role
from annotations.api.access import TokenRequest
from annotations.api.inputs import Flag, Input, Line, ListOf, Values, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.api.v1.studies import study_or_404
from annotations.studies import links, oversight, rating
from annotations.studies.forms import ExclusionForm, InviteForm, LinkForm
from annotations.studies.models import Link, Panel, Rater


class LinkSerializer(serializers.ModelSerializer):
    page = serializers.CharField(source="get_absolute_url", help_text="The questionnaire’s path on this site.")
    rater_count = serializers.IntegerField()

    class Meta:
        model = Link
        fields = ["id", "token", "page", "panel", "invitee", "shows_restricted", "cap", "completion_code", "revoked"]
        fields += ["rater_count"]


class LinksSerializer(serializers.Serializer):
    results = LinkSerializer(many=True)


class RaterSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="rater.pk")
    pseudonym = serializers.CharField(source="rater.pseudonym")
    name = serializers.CharField(source="rater.name", help_text="The invitee or worker id that the pseudonym hides.")
    panel = serializers.ChoiceField(Panel.values, source="rater.panel")
    link = serializers.IntegerField(source="rater.link_id", allow_null=True)
    joined_at = serializers.DateTimeField(source="rater.joined_at")
    answered = serializers.SerializerMethodField()
    total = serializers.IntegerField()
    is_finished = serializers.BooleanField()
    completion_code = serializers.CharField(source="rater.completion_code")
    flags = Texts(help_text="Why they deserve a second look.")
    excluded = serializers.BooleanField(source="rater.excluded")

    def get_answered(self, progress: oversight.RaterProgress) -> int:
        return len(progress.answered)


class OpenLink(Input):
    panel = serializers.ChoiceField(Panel.values)


class Invitations(Input):
    form_fields = InviteForm.base_fields
    needs = ["panel"]
    invitees = ListOf(Line(), help_text="Their names.")


class LinkEdit(Input):
    form_fields = LinkForm.base_fields
    model = Link
    revoked = Flag(required=False)


class Exclusion(Input):
    form_fields = ExclusionForm.base_fields
    excluded = Flag()


@open_to(Role.ADMIN)
@operation(query=Paging, gives=pages_of(LinkSerializer))
def list_links(request: TokenRequest, pk: int, query: Values) -> Any:
    """List a study's links."""
    return paged(request, _links(study=study_or_404(pk)))


@open_to(Role.ADMIN)
@operation(body=OpenLink, gives=LinkSerializer, status=201)
def add_open_link(request: TokenRequest, pk: int, body: Values) -> Link:
    """Make another link that anyone may use."""
    return _links(pk=links.add_open_link(study=study_or_404(pk), panel=body["panel"]).pk).get()


@open_to(Role.ADMIN)
@operation(body=Invitations, gives=LinksSerializer, status=201)
def invite_raters(request: TokenRequest, pk: int, body: Values) -> Values:
    """Make a personal link for each of these people."""
    study, form = study_or_404(pk), InviteForm(body | {"invitees": "\n".join(body["invitees"])})
    made = links.invite(study=study, **validated(form).cleaned_data)
    return {"results": _links(pk__in=[link.pk for link in made])}


@open_to(Role.ADMIN)
@operation(body=LinkEdit, gives=LinkSerializer)
@transaction.atomic
def change_link(request: TokenRequest, pk: int, link_id: int, body: Values) -> Link:
    """Cap a link, give it a completion code, revoke it or restore it."""
    link = get_object_or_404(Link, study=pk, pk=link_id)
    links.set_terms(link=link, **validated(LinkForm({**LinkForm(instance=link).initial, **body})).cleaned_data)
    links.set_revoked(link=link, revoked=body.get("revoked", link.revoked))
    return _links(pk=link_id).get()


@open_to(Role.ADMIN)
@operation(query=Paging, gives=pages_of(RaterSerializer))
def list_raters(request: TokenRequest, pk: int, query: Values) -> Any:
    """List a study's raters, with their progress."""
    study = study_or_404(pk)
    listed = study.raters.order_by("pk").values_list("pk", flat=True)
    return paged(request, listed, lambda ids: oversight.progress_of_raters(study, pk__in=ids))


@open_to(Role.ADMIN)
@operation(body=Exclusion, gives=RaterSerializer)
def exclude_rater(request: TokenRequest, pk: int, rater_id: int, body: Values) -> oversight.RaterProgress:
    """Leave a rater out of the statistics, for a reason, or count them again."""
    rater = get_object_or_404(Rater, study=pk, pk=rater_id)
    reason = validated(ExclusionForm(body)).cleaned_data["reason"]
    oversight.set_excluded(by=request.user, rater=rater, excluded=body["excluded"], reason=reason)
    return oversight.progress_of_raters(rater.study, pk=rater_id)[0]


@open_to(Role.ADMIN)
@operation()
def erase_rater(request: TokenRequest, pk: int, rater_id: int) -> None:
    """Erase a rater who has withdrawn consent, with all their ratings. It cannot be undone."""
    rating.erase_rater(rater=get_object_or_404(Rater, study=pk, pk=rater_id))


def _links(**which: Any) -> QuerySet[Link]:
    return Link.objects.filter(**which).annotate(rater_count=Count("raters")).order_by("pk")
