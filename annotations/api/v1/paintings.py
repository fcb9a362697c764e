from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotations.api.access import TokenRequest
from annotations.api.errors import all_or_nothing
from annotations.api.inputs import Input, ListOf, Moment, Posted, Query, Text, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import MAX_PAGE_SIZE, Paging, Ready, Texts, paged, pages_of
from annotations.api.v1.history import at_version
from annotations.collection import services
from annotations.collection.history import locked_at_version
from annotations.collection.models import Painting, PaintingTag
from annotations.collection.prepared import prepared
from annotations.collection.provenance import Origin, Provenance
from annotations.review.filters import PaintingFilter
from annotations.review.forms.painting import PaintingForm
from annotations.review.views.painting import SIMILAR_SHOWN, painting_or_404
from annotations.suggestions.offers import offer_for
from annotations.suggestions.ranking import similar_paintings

MAX_EDITS = 200  # other writers wait for them all
RENDITIONS = ("thumbnail", "display", "original")

_AS_STORED = (
    *("id", "version", "museum_id", "accession_number", "date", "style", "description", "medium", "dimensions"),
    *("credit_line", "rights", "file_name", "other_columns", "split", "restricted", "reviewed", "deleted"),
    "updated_at",
)
_OF_IMAGE = ("sha256", "format", "width", "height")
_EXACT = {"museum_id": "museum_id", "accession_number": "accession_number", "changed_since": "updated_at__gte"}


class ProvenanceSerializer(serializers.Serializer):
    origin = serializers.ChoiceField(Origin.values)
    person = serializers.CharField()
    model_version = serializers.CharField()


class ImageSerializer(serializers.Serializer):
    sha256 = serializers.CharField()
    format = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    thumbnail = serializers.CharField(help_text="Its path on this site, which needs the token too.")
    display = serializers.CharField()
    original = serializers.CharField()


class PaintingSerializer(Ready, serializers.ModelSerializer):
    title = serializers.CharField()
    alternative_titles = Texts()
    artist = serializers.CharField()
    tags = Texts()
    image = ImageSerializer(allow_null=True)
    titles_provenance = serializers.DictField(child=ProvenanceSerializer(), help_text="By the title.")
    tags_provenance = serializers.DictField(child=ProvenanceSerializer(), help_text="By the label.")
    other_columns = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Painting
        fields = [*_AS_STORED, "title", "alternative_titles", "artist", "tags", "image"]
        fields += ["titles_provenance", "tags_provenance"]


class PaintingsSerializer(serializers.Serializer):
    results = PaintingSerializer(many=True)


class MeaningSerializer(serializers.Serializer):
    is_ready = serializers.BooleanField(help_text="If not, the results are those of a search by words. Ask again.")
    trouble = serializers.CharField(help_text="Why the model could not be loaded. It is tried again after a minute.")


class FoundSerializer(pages_of(PaintingSerializer)):  # type: ignore[misc]
    meaning = MeaningSerializer(allow_null=True, help_text="Null unless you search by meaning.")


class Filters(Input):
    form_fields = {name: chosen.field for name, chosen in PaintingFilter.base_filters.items() if name != "order"}
    q = Text(required=False, help_text="Each word must begin one of the painting’s. Quotes keep a phrase together.")
    style = Text(required=False, help_text="One that some painting has.")  # type: ignore[assignment]


class PaintingQuery(Filters, Paging):
    form_fields = {**Filters.form_fields, "order": PaintingFilter.base_filters["order"].field}
    museum_id = Text(required=False)
    accession_number = Text(required=False)
    changed_since = Moment(required=False)


class PaintingEdit(Input):
    form_fields = PaintingForm.base_fields
    version = Whole(help_text="The one that you read.")


class BulkEdit(PaintingEdit):
    id = Whole()


class BulkEdits(Input):
    paintings = ListOf(BulkEdit(), max_length=MAX_EDITS)


class DeletionQuery(Query):
    version = Whole(required=False, help_text="If given, it is deleted only if nobody has changed it since.")


class SimilarQuery(Query):
    count = Whole(default=SIMILAR_SHOWN, max_value=MAX_PAGE_SIZE)


@operation(query=PaintingQuery, gives=FoundSerializer)
def list_paintings(request: TokenRequest, query: Values) -> Any:
    """List, filter and search the paintings.

    The filters are the gallery's. Deleted paintings come only with `show=deleted`. `meaning`, a phrase in any
    language, keeps the 240 closest pictures, or the `top` so many, of those that the other filters find.
    """
    paintings = Painting.objects.filter(**{lookup: query[name] for name, lookup in _EXACT.items() if name in query})
    filters = PaintingFilter(query, paintings)
    validated(filters.form)
    page = paged(request, filters.qs.values_list("pk", flat=True), paintings_by_id)
    return page | {"meaning": filters.filters["meaning"].reading}


@operation(gives=PaintingSerializer)
def get_painting(request: TokenRequest, pk: int) -> Values:
    """Get a painting."""
    return painting_by_id(pk)


@operation(body=PaintingEdit, gives=PaintingSerializer)
def edit_painting(request: TokenRequest, pk: int, body: Values) -> Values:
    """Edit a painting.

    Fields that you leave out stay as they are. A list replaces the whole list.
    """
    return painting_by_id(_edit(request, {"id": pk, **body}))


@operation(body=BulkEdits, gives=PaintingsSerializer)
def edit_paintings(request: TokenRequest, body: Values) -> Values:
    """Edit many paintings, all or none."""
    return {"results": paintings_by_id(all_or_nothing(body["paintings"], lambda edit: _edit(request, edit)))}


@operation(query=DeletionQuery)
def delete_painting(request: TokenRequest, pk: int, query: Values) -> None:
    """Delete a painting, so that it can be restored."""
    painting = painting_or_404(pk)
    with at_version(painting, query.get("version", painting.version)), transaction.atomic():
        if "version" in query:
            locked_at_version(Painting, pk, query["version"])
        services.set_deleted(by=request.user, painting_id=pk, deleted=True)


@operation(gives=PaintingSerializer)
def restore_painting(request: TokenRequest, pk: int) -> Values:
    """Bring a deleted painting back."""
    services.set_deleted(by=request.user, painting_id=painting_or_404(pk).pk, deleted=False)
    return painting_by_id(pk)


@operation(query=SimilarQuery, gives=PaintingsSerializer)
def list_similar_paintings(request: TokenRequest, pk: int, query: Values) -> Values:
    """Find the paintings that look most like this one."""
    return {"results": paintings_by_id([each.pk for each in similar_paintings(painting_or_404(pk), query["count"])])}


def _edit(request: TokenRequest, edit: Values) -> int:
    painting = painting_or_404(edit["id"])
    form = PaintingForm(painting, Posted(), is_rebased=True)
    form.data = Posted({**form.initial, **edit})
    values = validated(form).changes()
    offer = offer_for(painting) if "titles" in values else None
    with at_version(painting, edit["version"]):
        services.edit_painting(
            by=request.user,
            painting_id=painting.pk,
            version=edit["version"],
            values=values,
            suggested=offer.as_accepted_titles(request.user) if offer else [],
        )
    return painting.pk


def painting_by_id(pk: int) -> Values:
    if found := paintings_by_id([pk]):
        return found[0]
    raise Http404(_("There is no such painting."))


def paintings_by_id(ids: Sequence[int]) -> list[Values]:
    """As `PaintingSerializer` describes them, in this order, and in two queries."""
    tags: dict[int, Values] = defaultdict(dict)
    for pk, label, origin, person, version in _links(ids):
        tags[pk][label] = {"origin": origin, "person": person, "model_version": version}
    found = {row["id"]: _finished(row, tags[row["id"]]) for row in _rows(ids)}
    return [found[pk] for pk in ids if pk in found]


@prepared
def _links(ids: Sequence[int]) -> QuerySet[Any, Any]:
    links = PaintingTag.objects.filter(painting__in=ids).order_by("tag__label")
    return links.values_list("painting", "tag__label", *Provenance.__annotations__)


@prepared
def _rows(ids: Sequence[int]) -> QuerySet[Any, Any]:
    stored = Painting.objects.filter(pk__in=ids, withdrawn=False)
    return stored.values(*_AS_STORED, "titles", "artist__name", *(f"image__{name}" for name in _OF_IMAGE))


def _finished(row: Any, tags: Values) -> Values:
    titles = {title.pop("text"): title for title in row.pop("titles")}
    image = {name: row.pop(f"image__{name}") for name in _OF_IMAGE}
    # Not by `reverse`, which is slow for the 150 of a page.
    paths = {name: f"/api/v1/images/{image['sha256']}/{name}/" for name in RENDITIONS}
    primary, *alternatives = titles or [""]
    named = {"title": primary, "alternative_titles": alternatives, "artist": row.pop("artist__name") or ""}
    return {
        "id": row["id"],
        **named,
        "tags": list(tags),
        **row,
        "image": image | paths if image["sha256"] else None,
        "titles_provenance": titles,
        "tags_provenance": tags,
    }
