"""The schema and its browsable form, for anyone with a token or a session."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from dropturk.api.access import BearerToken
from dropturk.api.resource import Routes
from dropturk.tokens.models import TOKEN_ROLES


@cache
def openapi() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


class SchemaDocument(Routes):
    roles = TOKEN_ROLES
    authentication_classes = [BearerToken, SessionAuthentication]
    schema = None

    def list(self, request: Request) -> Response:
        return Response(openapi())


def reference(request: HttpRequest) -> HttpResponse:
    request.user.require(*TOKEN_ROLES)  # type: ignore[union-attr]
    return render(request, "api/reference.html")


reference.roles = TOKEN_ROLES  # type: ignore[attr-defined]
