from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from annotations.api.access import TokenRequest
from annotations.api.errors import Conflict
from annotations.api.inputs import Values, Whole
from annotations.api.operations import operation, shared
from annotations.api.outputs import Paging, paged, pages_of
from annotations.collection.differences import described
from annotations.collection.history import BOOKKEEPING, StaleEdit
from annotations.collection.models import Action, Change, Painting, Revision, Tag
from annotations.collection.undo import counted, undo


class DoneSerializer(serializers.Serializer):
    change = serializers.IntegerField(source="pk", allow_null=True, help_text="To undo it by. Null if nothing changed.")


class ChangeSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)
    size = serializers.IntegerField(help_text="Its number of revisions.")
    can_be_undone = serializers.BooleanField()
    was_undone = serializers.BooleanField()

    class Meta:
        model = Change
        fields = ["id", "action", "user", "note", "made_at", "size", "can_be_undone", "was_undone"]


class DifferenceSerializer(serializers.Serializer):
    field = serializers.CharField(help_text="As the pages name it.")
    before = serializers.CharField()
    after = serializers.CharField()


class RevisionSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="revision.pk")
    change = serializers.IntegerField(source="revision.change_id")
    action = serializers.ChoiceField(Action.values, source="revision.change.action")
    user = serializers.CharField(source="revision.change.user", allow_null=True)
    made_at = serializers.DateTimeField(source="revision.change.made_at")
    painting = serializers.IntegerField(source="revision.painting_id", allow_null=True)
    artist = serializers.IntegerField(source="revision.artist_id", allow_null=True)
    tag = serializers.IntegerField(source="revision.tag_id", allow_null=True)
    is_addition = serializers.BooleanField(source="revision.is_addition")
    undone = serializers.BooleanField(source="revision.undone")
    differences = DifferenceSerializer(many=True)


class RevisionQuery(Paging):
    change = Whole(required=False)
    painting = Whole(required=False)
    tag = Whole(required=False)


@operation(query=Paging, gives=pages_of(ChangeSerializer))
def list_changes(request: TokenRequest, query: Values) -> Any:
    """List what was done to the catalogue, the latest first."""
    changes = Change.objects.select_related("user").order_by("-pk")
    return paged(request, changes.values_list("pk", flat=True), lambda ids: counted(changes.filter(pk__in=ids)))


@operation(gives=ChangeSerializer)
def get_change(request: TokenRequest, pk: int) -> Change:
    """Get a change."""
    return get_object_or_404(counted(Change.objects.all()), pk=pk)


@operation()
def undo_change(request: TokenRequest, pk: int) -> None:
    """Undo a whole change.

    It is refused if a later change has touched the same fields.
    """
    undo(by=request.user, revisions=get_object_or_404(Change, pk=pk).revisions.all())


@operation(query=RevisionQuery, gives=pages_of(RevisionSerializer))
def list_revisions(request: TokenRequest, query: Values) -> Any:
    """List what changes did to single records, the latest first."""
    ids = Revision.objects.filter(**query).order_by("-pk").values_list("pk", flat=True)
    return paged(request, ids, _with_differences)


@operation()
def undo_revision(request: TokenRequest, pk: int) -> None:
    """Undo what a change did to one record."""
    undo(by=request.user, revisions=Revision.objects.filter(pk=get_object_or_404(Revision, pk=pk).pk))


@contextmanager
def at_version(record: Painting | Tag, version: int) -> Iterator[None]:
    """Around a service that is told this version. If it is an old one, the client learns what has changed since."""
    if version > record.version:
        raise ValidationError({"version": [_("Its latest version is %(version)s.") % {"version": record.version}]})
    try:
        yield
    except StaleEdit as stale:
        record.refresh_from_db(fields=["version"])
        edits = record.revisions.order_by("-pk").values_list("pk", "after")
        since = [pk for pk, after in edits if after.keys() - BOOKKEEPING][: record.version - version]
        message = _("%(who)s changed “%(record)s” after version %(version)s. Nothing was saved.")
        raise Conflict(
            message % {"who": stale.revision.change.user or _("An import"), "record": record, "version": version},
            version=record.version,
            revisions=list(map(shared(RevisionSerializer).to_representation, _with_differences(since))),
        ) from None


def _with_differences(ids: Iterable[int]) -> list[Values]:
    revisions = Revision.objects.filter(pk__in=ids).select_related("change__user", "painting", "artist", "tag")
    return [{"revision": each, "differences": found} for each, found in described(revisions.order_by("-pk"))]
