"""The OpenAPI schema, written from each route's `Operation`."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.helpers import forced_singular_serializer
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import get_lib_doc_excludes
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from dropturk.api.errors import CODES, REFUSED
from dropturk.api.fields import Input, ModelInput
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged

ROW_ID = OpenApiParameter("id", {"type": "integer", "minimum": 1}, OpenApiParameter.PATH)


def base_classes() -> list[type]:
    """Their docstrings are for programmers here, and must not describe their subclasses."""
    return [*get_lib_doc_excludes(), Input, ModelInput, ModelOutput, Paged]


class Error(serializers.Serializer):
    code = serializers.ChoiceField([REFUSED, *CODES.values()])
    error = serializers.CharField(help_text="For a person to read.")
    fields = serializers.DictField(child=serializers.CharField(), help_text="Faults by field.")  # type: ignore[assignment]


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "dropturk.api.access.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    view: Any

    @property
    def operation(self) -> Any:
        return self.view.operation_of(self.view.action)

    def map_parsers(self) -> list[str]:
        return ["multipart/form-data" if self.operation.is_upload else "application/json"]

    def get_operation_id(self) -> str:
        return f"{self.view.basename}_{self.view.action}".replace("-", "_")

    def get_summary(self) -> str:
        is_fetch = self.view.action == "retrieve"
        return "One of them" if is_fetch else super().get_description().split(". ")[0].rstrip(".")

    def get_description(self) -> str:  # type: ignore[override]
        roles = " or ".join(role.label.lower() for role in self.view.roles_for(self.view.action))
        return f"{super().get_description()}\n\nRole: {roles}."

    def get_override_parameters(self) -> list[Any]:
        takes = self.get_request_serializer()
        in_query = [takes] if takes and self.method == "GET" else []
        return [*in_query, ROW_ID] if self.view.detail else in_query

    def get_request_serializer(self) -> Any:
        return None if self.operation.takes is Input else self.operation.takes

    def get_response_serializers(self) -> Any:
        gives, status = self.operation.gives, self.operation.status
        # A list that is not paged is a bare array.
        if not issubclass(self.operation.takes, Paged):
            self.view.pagination_class = None
        answers: dict[Any, Any] = {"4XX": Error}
        if isinstance(gives, str):
            return {(200, gives): OpenApiTypes.BINARY} | answers
        if gives is None:
            return {204: None} | answers
        if self.view.action == "list" and not self.operation.many:
            gives = forced_singular_serializer(gives)
        statuses = [200, status] if self.operation.may_exist else [status]
        return dict.fromkeys(statuses, gives(many=self.operation.many)) | answers
