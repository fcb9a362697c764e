from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.api.access import TokenRequest
from annotations.api.inputs import Input, ListOf, Values, Whole
from annotations.api.operations import operation
from annotations.api.outputs import Paging, paged, pages_of
from annotations.api.v1.paintings import PaintingSerializer, paintings_by_id
from annotations.duplicates import services
from annotations.duplicates.groups import duplicate_groups
from annotations.duplicates.models import Distinction
from annotations.duplicates.overview import Search
from annotations.review.views.duplicates import SHOWN_OF_A_GROUP

MAX_GROUP = 100_000


class Ids(serializers.ListField):
    child = serializers.IntegerField()


class DuplicateGroupSerializer(serializers.Serializer):
    ids = Ids(help_text="Of all its paintings.")
    paintings = PaintingSerializer(many=True, help_text=f"The first {SHOWN_OF_A_GROUP}.")


class DuplicatesSerializer(pages_of(DuplicateGroupSerializer)):  # type: ignore[misc]
    is_finished = serializers.BooleanField(source="search.is_finished", help_text="If not, more may come.")
    compared = serializers.IntegerField(source="search.compared", help_text="The number of pictures so far.")


class DistinctionSerializer(serializers.ModelSerializer):
    among = Ids()
    apart = Ids(help_text="Each of these is a different work from all the others.")
    user = serializers.CharField()

    class Meta:
        model = Distinction
        fields = ["id", "among", "apart", "user", "made_at"]


class NewDistinction(Input):
    among = ListOf(Whole(), max_length=MAX_GROUP, help_text="The ids of a group.")
    apart = ListOf(Whole(), required=False, help_text="Those that differ from all the others. Every one, unless given.")


@operation(query=Paging, gives=DuplicatesSerializer)
def list_duplicates(request: TokenRequest, query: Values) -> Values:
    """List the groups of paintings whose pictures are one file or copies of one another, the newest first.

    Deleting a painting takes it out of its group, and so does a distinction.
    """
    search = Search.now()
    return paged(request, duplicate_groups(), _with_paintings) | {"search": search}


@operation(body=NewDistinction, gives=DistinctionSerializer, status=201)
def tell_apart(request: TokenRequest, body: Values) -> Distinction:
    """Say that paintings are different works, though their pictures look alike."""
    return services.tell_apart(by=request.user, **body)


@operation(query=Paging, gives=pages_of(DistinctionSerializer))
def list_distinctions(request: TokenRequest, query: Values) -> Any:
    """List what was told apart, the latest first."""
    return paged(request, Distinction.objects.select_related("user").order_by("-pk"))


@operation()
def take_back_distinction(request: TokenRequest, pk: int) -> None:
    """Return paintings that were told apart to the list of duplicates."""
    services.take_back(distinction_id=get_object_or_404(Distinction, pk=pk).pk)


def _with_paintings(groups: list[list[int]]) -> list[Values]:
    shown = [pk for ids in groups for pk in ids[:SHOWN_OF_A_GROUP]]
    found = {painting["id"]: painting for painting in paintings_by_id(shown)}
    return [{"ids": ids, "paintings": [found[pk] for pk in ids[:SHOWN_OF_A_GROUP] if pk in found]} for ids in groups]
