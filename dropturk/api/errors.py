"""The one shape of every error."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ObjectDoesNotExist
from django.core.handlers.exception import response_for_exception
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import NotAuthenticated, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from dropturk.base.errors import Refused

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
}
REFUSED = "refused"
PLAINER: dict[type[Exception], str] = {
    Http404: "There is no such thing, or you may not see it.",
    NotAuthenticated: "Send a token, as “Authorization: Bearer TOKEN”.",
}


def body(code: str, message: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"code": code, "error": message, "fields": fields or {}}


def error_response(error: Exception, context: dict[str, Any]) -> Response:
    # Somebody else deleted the row after the view had fetched it.
    if isinstance(error, ObjectDoesNotExist) and context["request"].method != "GET":
        error = Http404()
    if isinstance(error, Refused):
        return Response(body(REFUSED, str(error)), 400)
    if isinstance(error, ValidationError):
        fields = dict(faults(error.detail))
        message = " ".join(f"{name}: {fault}" for name, fault in fields.items())
        return Response(body(CODES[400], message, fields), 400)
    if response := exception_handler(error, context):
        message = PLAINER.get(type(error)) or response.data["detail"]
        response.data = body(CODES[response.status_code], message)
        return response
    # Django logs it, and knows which errors are the client's, such as too many files.
    if response_for_exception(context["request"]._request, error).status_code == 400:
        return Response(body(CODES[400], "The request is malformed or too large."), 400)
    return Response(body(CODES[500], "Something went wrong. The server log says what."), 500)


def faults(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each field's fault, under a name such as `examples.0.caption`."""
    if isinstance(detail, str):
        yield ".".join(path).replace("non_field_errors", "body"), detail
    elif isinstance(detail, dict):
        for key, inner in detail.items():
            yield from faults(inner, (*path, str(key)))
    else:
        for inner in detail:
            yield from faults(inner, path)


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> JsonResponse:
    message = "There is no such route. See /api/v1/reference; no path ends in a slash."
    return JsonResponse(body(CODES[404], message), status=404)
