from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from dropturk.accounts.models import Role, User

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """For annotations: a request that has passed the sign-in middleware."""

    user: User


def requires(*roles: Role) -> Callable[[View], View]:
    """Answer 403 unless the person has one of these roles, which stay readable as `view.roles`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
            request.user.require(*roles)
            return view(request, *args, **kwargs)

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return decorate
