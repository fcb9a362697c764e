from dataclasses import fields
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from annotations.accounts.access import open_to
from annotations.accounts.models import Role
from annotations.api.access import TokenRequest
from annotations.api.inputs import ByName, Flag, Input, Scalar, Text, Values
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.api.v1.jobs import JobId
from annotations.suggestions import versions
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.recipes import DEFAULT_ENGINE, DESCRIPTIONS, RECIPES
from annotations.training import reports, services
from annotations.training.forms import checked_settings
from annotations.training.models import Evaluation
from annotations.training.overview import answers_to
from annotations.training.trainer import GoesLive


class EvaluationSerializer(serializers.ModelSerializer):
    verdict = serializers.SerializerMethodField()
    score = serializers.FloatField(allow_null=True, help_text="CIDEr for titles, mean average precision for tags.")
    lead = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="Over the rival, and then its 95% interval."
    )
    results = serializers.DictField()
    notes = Texts()

    class Meta:
        model = Evaluation
        fields = ["made_at", "verdict", "paintings", "score", "rival", "lead", "results", "notes"]

    def get_verdict(self, evaluation: Evaluation) -> str:
        return reports.verdict(evaluation)


class ReceptionSerializer(serializers.Serializer):
    accepted = serializers.IntegerField()
    edited = serializers.IntegerField()
    rejected = serializers.IntegerField()


class ModelVersionSerializer(serializers.ModelSerializer):
    name = serializers.CharField()
    is_live = serializers.BooleanField()
    is_usable = serializers.BooleanField(help_text="Finished, and trained with the encoder that is in use.")
    engine_settings = serializers.DictField()
    requested_by = serializers.CharField(allow_null=True)
    job = JobId()
    score = serializers.FloatField(source="evaluation.score", allow_null=True)

    class Meta:
        model = ModelVersion
        fields = ["id", "name", "kind", "is_live", "is_usable", "engine", "engine_settings", "requested_by", "job"]
        fields += ["created_at", "finished_at", "encoder", "examples", "score"]


class ModelReportSerializer(ModelVersionSerializer):
    evaluation = EvaluationSerializer(allow_null=True)
    reception = ReceptionSerializer(help_text="What catalogers did with its suggestions.")
    curves = serializers.DictField(help_text="Each curve’s loss, epoch by epoch.")

    class Meta(ModelVersionSerializer.Meta):
        fields = [*ModelVersionSerializer.Meta.fields, "evaluation", "reception", "curves"]


class SettingSerializer(serializers.Serializer):
    name = serializers.CharField()
    default = serializers.JSONField()
    meaning = serializers.CharField(allow_null=True)
    least = serializers.FloatField(allow_null=True)
    most = serializers.FloatField(allow_null=True)


class EngineSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.values)
    name = serializers.CharField()
    description = serializers.CharField()
    settings = SettingSerializer(many=True)


class VersionQuery(Paging):
    kind = serializers.ChoiceField(Kind.values, required=False)


class Training(Input):
    kind = serializers.ChoiceField(Kind.values)
    engine = Text(default=DEFAULT_ENGINE)
    settings = ByName(Scalar(), default=dict, help_text="Those that are to differ from the engine’s defaults.")
    promote_if_no_worse = Flag(default=False)


@operation(query=VersionQuery, gives=pages_of(ModelVersionSerializer))
def list_model_versions(request: TokenRequest, query: Values) -> Any:
    """List the model versions, the latest first."""
    live = _live()  # first, since it stores the starters
    listed = ModelVersion.objects.filter(**query).select_related("requested_by", "job", "evaluation").order_by("-pk")
    light = listed.defer("curves", "evaluation__results")
    return paged(request, light, lambda page: [_with_state(version, live) for version in page])


@operation(gives=ModelReportSerializer)
def get_model_version(request: TokenRequest, pk: int) -> ModelVersion:
    """Get a version, with its evaluation."""
    return _reported(pk)


@open_to(Role.ADMIN)
@operation(body=Training, gives=ModelReportSerializer, status=202)
def retrain(request: TokenRequest, body: Values) -> ModelVersion:
    """Have a worker train and evaluate a new version."""
    kind, engine = body["kind"], body["engine"]
    if engine not in RECIPES[kind]:
        raise ValidationError({"engine": [_("Unknown. There are: %(names)s.") % {"names": ", ".join(RECIPES[kind])}]})
    version = services.start_training(
        by=request.user,
        kind=kind,
        engine=engine,
        settings=checked_settings(RECIPES[kind][engine], body["settings"]),
        goes_live=GoesLive.IF_NO_WORSE if body["promote_if_no_worse"] else GoesLive.ON_A_WORD,
    )
    return _reported(version.pk)


@open_to(Role.ADMIN)
@operation()
def cancel_training(request: TokenRequest, pk: int) -> None:
    """Stop a training, and discard its unfinished version."""
    services.discard(version=get_object_or_404(ModelVersion, pk=pk))


@open_to(Role.ADMIN)
@operation(gives=ModelReportSerializer)
def promote(request: TokenRequest, pk: int) -> ModelVersion:
    """Make a version live, a new one or an earlier one."""
    versions.promote(by=request.user, version=get_object_or_404(ModelVersion, pk=pk))
    return _reported(pk)


@open_to(Role.ADMIN)
@operation(gives=ModelReportSerializer, status=202)
def evaluate(request: TokenRequest, pk: int) -> ModelVersion:
    """Have a worker evaluate a version again, on today's held-out paintings."""
    services.start_evaluation(version=get_object_or_404(ModelVersion, pk=pk))
    return _reported(pk)


@operation(query=Paging, gives=pages_of(EngineSerializer))
def list_engines(request: TokenRequest, query: Values) -> Any:
    """List the engines that can be trained, with their settings."""
    engines = [
        {
            "kind": kind,
            "name": name,
            "description": DESCRIPTIONS[kind].get(name, ""),
            "settings": [{"name": f.name, "default": f.default, **f.metadata} for f in fields(recipe.settings)],
        }
        for kind, recipes in RECIPES.items()
        for name, recipe in recipes.items()
    ]
    return paged(request, engines)


def _live() -> list[ModelVersion]:
    return [versions.live_version(kind) for kind in Kind.values]


def _with_state(version: Any, live: list[ModelVersion]) -> Any:
    version.is_live, version.is_usable = version in live, versions.is_usable(version)
    return version


def _reported(pk: int) -> ModelVersion:
    version = _with_state(get_object_or_404(ModelVersion, pk=pk), _live())
    version.reception = answers_to(version.kind).receptions[version.name]
    return version
