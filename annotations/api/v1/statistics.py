"""A study's ratings, and what is found in them."""

import math
from pathlib import Path
from typing import Any

from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from annotations.accounts.access import open_to
from annotations.accounts.models import Role
from annotations.api.access import TokenRequest
from annotations.api.inputs import Flag, Query, Text, Upload, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.api.v1.studies import study_or_404
from annotations.core.http import under_its_own_name
from annotations.core.text import one_line
from annotations.exchange.ratings import importing
from annotations.exchange.ratings.reading import RatingSheet, read_ratings
from annotations.exchange.ratings.views import RatingsForm
from annotations.studies.forms import ChoiceForm
from annotations.studies.models import Panel, Rating
from annotations.studies.results.observations import Observations, versions_of
from annotations.studies.results.sections import SECTIONS, methods
from annotations.studies.views.downloads import ratings_download
from ml.metrics.names import METRICS


class RatingSerializer(serializers.ModelSerializer):
    pseudonym = serializers.CharField(source="rater.pseudonym")
    panel = serializers.ChoiceField(Panel.values, source="rater.panel")
    excluded = serializers.BooleanField(source="rater.excluded")
    title = serializers.CharField(source="item.title")
    sources = Texts(source="item.sources")
    score = serializers.IntegerField(allow_null=True, help_text="From 1 to 5, or null for “cannot judge”.")

    class Meta:
        model = Rating
        fields = ["id", "rater", "pseudonym", "panel", "excluded", "item", "title", "sources", "score", "comment"]
        fields += ["seconds"]


class RatingsAddedSerializer(serializers.Serializer):
    study = serializers.IntegerField()
    added = serializers.IntegerField()
    notes = Texts()


class CellField(serializers.JSONField):
    def to_representation(self, value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value


class TableSerializer(serializers.Serializer):
    title = serializers.CharField()
    columns = Texts()
    rows = serializers.ListField(child=serializers.ListField(child=CellField(allow_null=True)), help_text="Unrounded.")
    note = serializers.CharField()


class FindingSerializer(serializers.Serializer):
    key = serializers.CharField()
    heading = serializers.CharField()
    sentences = Texts()
    table = TableSerializer(allow_null=True)


class StatisticsSerializer(serializers.Serializer):
    version = serializers.CharField(help_text="The one that `groups` and `metrics` are about.")
    paintings = serializers.IntegerField()
    items = serializers.IntegerField()
    ratings = serializers.IntegerField(help_text="Of the raters who are not excluded.")
    not_judged = serializers.IntegerField()
    experts = serializers.IntegerField()
    non_experts = serializers.IntegerField(source="others")
    findings = FindingSerializer(many=True)


class RatingQuery(Paging):
    rater = Whole(required=False)
    item = Whole(required=False)
    panel = serializers.ChoiceField(Panel.values, source="rater__panel", required=False)
    excluded = Flag(source="rater__excluded", required=False)


class StatisticsQuery(Query):
    section = serializers.ChoiceField(list(SECTIONS), required=False, help_text="All of them unless given.")
    version = Text(required=False, help_text="For `groups` and `metrics`. The study’s first unless given.")
    panel = serializers.ChoiceField(Panel.values, required=False, help_text="For `metrics` and `sources`.")
    metric = serializers.ChoiceField(list(METRICS), required=False, help_text="For `metrics`.")


class RatingsFile(Upload):
    form_fields = RatingsForm.base_fields
    needs = ["file"]


@open_to(Role.ADMIN)
@operation(query=RatingQuery, gives=pages_of(RatingSerializer))
def list_ratings(request: TokenRequest, pk: int, query: Values) -> Any:
    """List a study's ratings."""
    ratings = Rating.objects.filter(rater__study=study_or_404(pk), **query).order_by("pk")
    related = ratings.select_related("rater", "item").defer("rater__hand")
    return paged(request, ratings.values_list("pk", flat=True), lambda ids: related.filter(pk__in=ids))


@open_to(Role.ADMIN)
@operation(gives="text/csv")
def download_ratings(request: TokenRequest, pk: int) -> HttpResponseBase:
    """Download a study's ratings, with all that its statistics are made from."""
    return ratings_download(study_or_404(pk))


@open_to(Role.ADMIN)
@operation(body=RatingsFile, gives=RatingsAddedSerializer)
def add_ratings(request: TokenRequest, pk: int, body: Values) -> Values:
    """Add a sheet of ratings that were collected elsewhere, all or none."""
    study, sheet = study_or_404(pk), _read(body)
    return {
        "study": pk,
        "added": importing.add_ratings(by=request.user, study=study, sheet=sheet),
        "notes": sheet.notes,
    }


@open_to(Role.ADMIN)
@operation(body=RatingsFile, gives=RatingsAddedSerializer, status=201)
def import_study(request: TokenRequest, body: Values) -> Values:
    """Make a closed study of a sheet of ratings."""
    sheet = _read(body)
    study = importing.import_study(by=request.user, name=one_line(Path(sheet.name).stem), sheet=sheet)
    return {"study": study.pk, "added": len(sheet.answers), "notes": sheet.notes}


@open_to(Role.ADMIN)
@operation(query=StatisticsQuery, gives=StatisticsSerializer)
def get_statistics(request: TokenRequest, pk: int, query: Values) -> Values:
    """Get what the statistics pages find, in sentences and tables."""
    study = study_or_404(pk)
    sections = [SECTIONS[query.pop("section")]] if "section" in query else list(SECTIONS.values())
    if unheeded := query.keys() - {name for section in sections for name in section.choices}:
        raise ValidationError({name: [_("This section does not depend on it.")] for name in sorted(unheeded)})
    choice = ChoiceForm(query, study, ()).choice
    if choice.version != query.get("version", choice.version):
        names = ", ".join(versions_of(study))
        raise ValidationError({"version": [_("Unknown. There are: %(names)s.") % {"names": names}]})
    observations = Observations.of(study)
    findings = [finding for section in sections for finding in section.findings(observations, choice)]
    return methods(study) | {"version": choice.version, "findings": findings}


def _read(body: Any) -> RatingSheet:
    with under_its_own_name(validated(RatingsForm(body, body)).cleaned_data["file"]) as path:
        return read_ratings(path)
