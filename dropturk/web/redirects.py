from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def origin_of(request: HttpRequest) -> str | None:
    """The page that a button was on, if it is one of ours."""
    origin = request.headers.get("Referer")
    return origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else None


def go_back(request: HttpRequest, otherwise: str, *args: object) -> HttpResponse:
    return redirect(origin) if (origin := origin_of(request)) else redirect(otherwise, *args)
