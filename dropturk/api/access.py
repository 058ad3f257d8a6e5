"""Who is asking, whether their role lets them, and how often they may."""

from typing import Any

from django.conf import settings
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from dropturk.accounts.models import User
from dropturk.tokens.actions import count_request, find_token
from dropturk.tokens.models import Token


class BearerToken(BaseAuthentication):
    """A session is never enough, so no other site can make a browser act here."""

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if not (token := find_token(secret.strip())):
            raise AuthenticationFailed(
                "This token is unknown, revoked or expired, or its account is switched off."
            )
        return token.bearer(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasRole(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        request.user.require(*view.roles_for(view.action))
        return True


class RequestsAMinute(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        self.now = timezone.now()
        token = request.auth
        return not isinstance(token, Token) or count_request(token, self.now, settings.API_RATE)

    def wait(self) -> int:
        return 60 - self.now.second
