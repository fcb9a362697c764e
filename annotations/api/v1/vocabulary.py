from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.api.access import TokenRequest
from annotations.api.inputs import Input, ListOf, Posted, Text, Upload, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.api.v1.history import DoneSerializer, at_version
from annotations.collection import artists, services, vocabulary
from annotations.collection.completion import tags_matching
from annotations.collection.models import Change, PaintingTag, Tag
from annotations.collection.names import find_tags
from annotations.collection.outcomes import Outcome
from annotations.core.http import under_its_own_name
from annotations.exchange.vocabulary import loading
from annotations.exchange.vocabulary.views import LoadForm
from annotations.review.forms.artists import MergeForm
from annotations.review.forms.tags import NewTagForm, TagForm
from annotations.review.forms.vocabulary import ListingForm


class TagSerializer(serializers.ModelSerializer):
    synonyms = Texts()
    uri = serializers.CharField()
    other_uris = Texts()
    painting_count = serializers.IntegerField()

    class Meta:
        model = Tag
        fields = ["id", "version", "label", "synonyms", "uri", "other_uris", "listed", "merged_into", "painting_count"]


class EntrySerializer(serializers.Serializer):
    place = serializers.CharField()
    term = serializers.CharField(source="entry.term.label")
    outcome = serializers.ChoiceField(Outcome.values, source="entry.outcome")
    tag = serializers.IntegerField(source="entry.tag.pk", allow_null=True)
    remarks = Texts(source="entry.remarks")


class LoadedSerializer(serializers.Serializer):
    change = serializers.IntegerField(allow_null=True, help_text="To undo it all by. Null if nothing changed.")
    notes = Texts()
    results = EntrySerializer(many=True)


class ArtistSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    spellings = Texts(source="spellings.all", help_text="Those that were merged into it.")
    painting_count = serializers.IntegerField()


class TagQuery(Paging):
    form_fields = ListingForm.base_fields


class NewTag(Input):
    form_fields = NewTagForm.base_fields
    needs = ["label"]


class TagEdit(Input):
    form_fields = TagForm.base_fields
    version = Whole(help_text="The one that you read.")


class TagMerge(Input):
    tags = ListOf(Whole(), max_length=vocabulary.MAX_MERGED, help_text="Their ids.")


class VocabularyFile(Upload):
    form_fields = LoadForm.base_fields
    needs = ["file"]


class ArtistQuery(Paging):
    q = Text(default="")


class ArtistMerge(Input):
    form_fields = MergeForm.base_fields
    needs = ["artists", "name"]


@operation(query=TagQuery, gives=pages_of(TagSerializer))
def list_tags(request: TokenRequest, query: Values) -> Any:
    """List the vocabulary, the commonest tags first."""
    form, counts = validated(ListingForm(query)), vocabulary.painting_counts(PaintingTag.objects.all())
    return paged(request, form.ordered(tags_matching(form.cleaned_data["q"]), counts), _tags_by_id)


@operation(body=NewTag, gives=TagSerializer, status=201)
def add_tag(request: TokenRequest, body: Values) -> Tag:
    """Add a tag to the vocabulary."""
    values = validated(NewTagForm(body)).cleaned_data
    vocabulary.add_tag(by=request.user, **values)
    return _tags_by_id([find_tags([values["label"]])[values["label"]].pk])[0]


@operation(gives=TagSerializer)
def get_tag(request: TokenRequest, pk: int) -> Tag:
    """Get a tag, even one that was merged or has left the vocabulary."""
    return _tags_by_id([get_object_or_404(Tag, pk=pk).pk])[0]


@operation(body=TagEdit, gives=TagSerializer)
def edit_tag(request: TokenRequest, pk: int, body: Values) -> Tag:
    """Rename a tag, or change its synonyms and URIs.

    The old label stays as a synonym.
    """
    tag = get_object_or_404(Tag, pk=pk)
    form = validated(TagForm(tag, Posted(TagForm.values_of(tag) | body), is_rebased=True))
    with at_version(tag, body["version"]):
        services.edit_tag(by=request.user, tag_id=pk, version=body["version"], values=form.changes())
    return _tags_by_id([pk])[0]


@operation()
def remove_tag(request: TokenRequest, pk: int) -> None:
    """Remove a tag that no painting has."""
    vocabulary.remove_tag(by=request.user, tag_id=get_object_or_404(Tag, pk=pk).pk)


@operation(body=TagMerge, gives=DoneSerializer)
def merge_tags(request: TokenRequest, pk: int, body: Values) -> Change:
    """Merge other tags into this one, which takes their paintings, names and URIs."""
    return vocabulary.merge_tags(by=request.user, into_id=get_object_or_404(Tag, pk=pk).pk, tag_ids=body["tags"])


@operation(body=VocabularyFile, gives=LoadedSerializer)
def load_vocabulary(request: TokenRequest, body: Values) -> Values:
    """Add the terms of a sheet or a SKOS file, each reported on its own."""
    values = validated(LoadForm(body, body)).cleaned_data  # type: ignore[arg-type]
    with under_its_own_name(values["file"]) as path:
        report = loading.load_vocabulary(by=request.user, path=path, language=values["language"])
    results = [{"place": place, "entry": entry} for place, entry in report.entries]
    return {"change": report.change.pk, "notes": report.notes, "results": results}


@operation(query=ArtistQuery, gives=pages_of(ArtistSerializer))
def list_artists(request: TokenRequest, query: Values) -> Any:
    """List the artists who have paintings, by name."""
    return paged(request, artists.artists_matching(query["q"]).prefetch_related("spellings"), artists.with_counts)


@operation(body=ArtistMerge, gives=DoneSerializer)
def merge_artists(request: TokenRequest, body: Values) -> Change:
    """Merge the spellings of one artist under a name, which may be new."""
    values = validated(MergeForm(Posted(body))).cleaned_data
    return artists.merge_artists(by=request.user, artist_pks=values["artists"], name=values["name"])


def _tags_by_id(ids: Sequence[int]) -> list[Tag]:
    tags, counts = Tag.objects.in_bulk(ids), vocabulary.painting_counts(PaintingTag.objects.filter(tag__in=ids))
    for pk, tag in tags.items():
        tag.painting_count = counts[pk]  # type: ignore[attr-defined]
    return [tags[pk] for pk in ids]
