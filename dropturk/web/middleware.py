from typing import Any

from django.contrib import messages
from django.contrib.auth import middleware as auth
from django.core.exceptions import ObjectDoesNotExist
from django.core.handlers.exception import response_for_exception
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin

from dropturk.base.errors import Refused
from dropturk.web.access import View
from dropturk.web.redirects import origin_of


def is_from_script(request: HttpRequest) -> bool:
    headers = request.headers
    return (
        "HX-Request" in headers
        or headers.get("Sec-Fetch-Dest") == "empty"
        or "application/json" in (request.content_type, headers.get("Accept"))
    )


class SignInRequired(auth.LoginRequiredMiddleware):
    """A script is told 401, since it would follow a redirect and take the form for an answer."""

    def process_view(
        self, request: HttpRequest, view_func: View, *rest: Any
    ) -> HttpResponseBase | None:
        if getattr(view_func, "login_required", True):
            # Django's lazy stand-in for the user would slow down every later use of it.
            request.user = auth.get_user(request)
        return super().process_view(request, view_func, *rest)

    def handle_no_permission(self, request: HttpRequest, view_func: View) -> HttpResponse:  # type: ignore[override]
        if is_from_script(request):
            error = {"error": "Sign in again."}
            return JsonResponse(error, status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


class ShowRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        # Somebody else deleted the row after the view had fetched it.
        if isinstance(exception, ObjectDoesNotExist) and request.method == "POST":
            return response_for_exception(request, Http404())
        if not isinstance(exception, Refused):
            return None
        if is_from_script(request):
            return JsonResponse({"error": str(exception)}, status=400)
        # Only after a POST: going back from a refused GET could be refused again, for ever.
        if request.method == "POST" and (back := origin_of(request)):
            messages.error(request, str(exception))
            return redirect(back)
        return render(request, "400.html", {"reason": exception}, status=400)


class NoStore(MiddlewareMixin):
    """Static files are answered before this. Nothing else may stay in a browser or a proxy."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        patch_cache_control(response, no_store=True)
        return response
