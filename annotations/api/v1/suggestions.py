from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotations.api.access import TokenRequest
from annotations.api.inputs import Flag, Query, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import MAX_PAGE_SIZE, Paging, Texts, paged, pages_of
from annotations.api.v1.paintings import PaintingSerializer, paintings_by_id
from annotations.collection.models import Painting
from annotations.collection.names import find_tags
from annotations.review.forms.review import ReviewForm
from annotations.review.forms.tags import TagChoiceForm
from annotations.review.views.painting import painting_or_404
from annotations.review.views.tags import GRID_SIZE
from annotations.suggestions.models import Suggestions
from annotations.suggestions.offers import offer_for
from annotations.suggestions.pipeline import HAS_SUGGESTIONS
from annotations.suggestions.ranking import likeliest_for_tag


class OfferSerializer(serializers.Serializer):
    titles = Texts(source="offer.titles", help_text="The best first.")
    titles_it_has = Texts(source="offer.titles_it_has", help_text="Suggested too, and in the catalogue already.")
    tags = Texts(source="offer.tags")
    more_tags = Texts(source="offer.more_tags", help_text="Less likely.")
    hints = serializers.DictField(
        source="offer.hints", child=serializers.CharField(), help_text="By tag, the sentence that prompted it."
    )
    titles_version = serializers.CharField(source="offer.titles_version")
    tags_version = serializers.CharField(source="offer.tags_version")
    shown = serializers.CharField(help_text="All this and the painting’s version, signed. A decision sends it back.")


class ScoredTitleSerializer(serializers.Serializer):
    text = serializers.CharField()
    score = serializers.FloatField()


class ScoredTagSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    score = serializers.FloatField()
    suggested = serializers.BooleanField(help_text="Likely enough to show to a cataloger.")


class SuggestionsSerializer(serializers.ModelSerializer):
    titles = ScoredTitleSerializer(many=True)
    tags = ScoredTagSerializer(many=True)

    class Meta:
        model = Suggestions
        fields = ["painting", "titles", "tags", "titles_version", "tags_version", "certainty", "informativeness"]


class RankingSerializer(serializers.Serializer):
    is_ready = serializers.BooleanField(help_text="False until a worker has read the tag’s name. Ask again.")
    results = PaintingSerializer(many=True)


class SuggestionsQuery(Paging):
    painting = Whole(source="pk", required=False)
    reviewed = Flag(required=False)


class RankingQuery(Query):
    form_fields = TagChoiceForm.base_fields
    needs = ["tag"]
    count = Whole(default=GRID_SIZE, max_value=MAX_PAGE_SIZE)


@operation(gives=OfferSerializer)
def get_open_suggestions(request: TokenRequest, pk: int) -> ReviewForm:
    """Get what a cataloger would be offered for a painting, to decide on."""
    if form := offered(painting_or_404(pk)):
        return form
    raise Http404(_("It has no suggestions: it is deleted, or has no picture, or no worker has seen that yet."))


@operation(query=SuggestionsQuery, gives=pages_of(SuggestionsSerializer))
def list_suggestions(request: TokenRequest, query: Values) -> Any:
    """List all that the models suggest, with their scores, whether or not someone has answered it."""
    ids = Painting.objects.present().filter(HAS_SUGGESTIONS, **query).order_by("pk").values_list("pk", flat=True)
    # Counting them would take as long as listing them, and PostgreSQL lists them all to give one page.
    return paged(request, list(ids), lambda some: Suggestions.objects.filter(pk__in=some).order_by("pk"))


@operation(query=RankingQuery, gives=RankingSerializer)
def rank_paintings_for_tag(request: TokenRequest, query: Values) -> Values:
    """Find the paintings likeliest to show a tag or any phrase, of those with no answer on it yet."""
    label = validated(TagChoiceForm(query)).cleaned_data["tag"]
    paintings = likeliest_for_tag(label, find_tags([label]).get(label), query["count"])
    return {"is_ready": paintings is not None, "results": paintings_by_id([each.pk for each in paintings or ()])}


def offered(painting: Painting) -> ReviewForm | None:
    offer = None if painting.deleted else offer_for(painting)
    return ReviewForm(painting, offer) if offer else None
