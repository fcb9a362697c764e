"""The OpenAPI schema, from the operations' own marks."""

import inspect
from functools import cache
from http import HTTPStatus
from typing import Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework import serializers

from annotations.accounts.models import Role
from annotations.api.access import BearerToken
from annotations.api.inputs import Input
from annotations.api.middleware import CODES
from annotations.api.operations import Operation, Resource
from annotations.api.outputs import Texts
from annotations.api.v1.history import RevisionSerializer
from annotations.api.v1.rating import KEY_HEADER
from annotations.studies.models import SECRET_PATTERN


class ProblemSerializer(serializers.Serializer):
    code = serializers.ChoiceField(list(CODES.values()))
    message = serializers.CharField()
    fields = serializers.DictField(child=Texts(), required=False, help_text="What is wrong with each.")  # type: ignore[assignment]
    item = serializers.IntegerField(required=False, help_text="In a bulk call, the one that failed, from 0.")
    version = serializers.IntegerField(required=False, help_text="In a conflict, the record’s version now.")
    revisions = RevisionSerializer(many=True, required=False, help_text="In a conflict, what changed meanwhile.")


class ErrorSerializer(serializers.Serializer):
    error = ProblemSerializer()


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make one under “API tokens”."}


class OperationSchema(AutoSchema):
    @property
    def _operation(self) -> Operation:
        return cast(Resource, self.view).operations[self.method.lower()]

    def get_operation_id(self) -> str:
        return self._operation.handler.__name__

    def get_tags(self) -> list[str]:
        return [self._operation.handler.__module__.rpartition(".")[2]]

    def get_summary(self) -> str:
        return self._docstring()[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        roles = ", ".join(role for role in Role.values if role in self._operation.roles)
        who = f"Roles: {roles}." if self._operation.login_required else "It needs no token."
        return f"{self._docstring()[1]}\n\n{who}".strip()

    def get_override_parameters(self) -> list[Any]:
        parameters: list[Any] = [self._operation.query] if self._operation.query else []
        if "{link}" in self.path:
            about = "As joining gave it. A personal link needs none."
            parameters.append(
                OpenApiParameter(KEY_HEADER, str, "header", pattern=f"^{SECRET_PATTERN}$", description=about)
            )
        return parameters

    def get_request_serializer(self) -> Any:
        return self._operation.body and {self._operation.parser.media_type: self._operation.body}

    def get_response_serializers(self) -> Any:
        status, gives = self._operation.status, self._operation.gives
        phrase = HTTPStatus(status).phrase
        error = OpenApiResponse(ErrorSerializer, "An error. Its `code` tells which.")
        if isinstance(gives, str):
            return {(status, gives): OpenApiResponse(OpenApiTypes.BINARY, phrase), "4XX": error, "5XX": error}
        return {status: OpenApiResponse(gives, phrase), "4XX": error, "5XX": error}

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        schema.pop("description", None)  # a docstring, which may be a base class's
        if isinstance(serializer, Input):
            schema["additionalProperties"] = False
        elif not isinstance(serializer, ProblemSerializer):
            schema["required"] = list(schema["properties"])  # DRF leaves out what a model has a default for
        return schema

    def _docstring(self) -> tuple[str, str]:
        summary, _newline, rest = (inspect.getdoc(self._operation.handler) or "").partition("\n")
        return summary, rest.strip()


@cache
def openapi() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)
