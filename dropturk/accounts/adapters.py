"""How allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_added, authenticator_removed
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest

from dropturk.accounts import audited, credentials
from dropturk.accounts.actions import new_reset_path
from dropturk.accounts.links import site_of
from dropturk.accounts.models import User
from dropturk.audit.actions import record

# The page that follows says as much.
UNSAID = {"account/messages/logged_in.txt", "account/messages/logged_out.txt"}


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        record(user, audited.SIGNED_IN, user)

    @transaction.atomic
    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        credentials.end_all(user)
        record(user, audited.CHANGED_PASSWORD, user)

    def is_reauthentication_required(self, **context: Any) -> bool:
        # Someone who came by single sign-on has nothing to be asked for until they add a factor.
        has_a_way = bool(self.get_reauthentication_methods(self.request.user))
        return has_a_way and super().is_reauthentication_required(**context)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if settings.HAS_MAIL and User.objects.people().contains(user):
            link = site_of(self.request) + new_reset_path(user, user)
            super().send_password_reset_mail(user, email, context | {"password_reset_url": link})

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any
    ) -> None:
        if message_template not in UNSAID:
            super().add_message(request, level, message_template, *args, **kw)


# allauth tells of these two changes by signal alone.
@receiver(authenticator_added)
def two_factor_turned_on(
    request: HttpRequest, user: User, authenticator: Authenticator, **_: Any
) -> None:
    """Every other session began with a password alone, so it has to sign in again with a code."""
    if authenticator.type == Authenticator.Type.TOTP:
        credentials.end_sessions(user)
        update_session_auth_hash(request, user)
        record(user, audited.TURNED_ON_TWO_FACTOR, user)


@receiver(authenticator_removed)
def two_factor_turned_off(user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        record(user, audited.TURNED_OFF_TWO_FACTOR, user)
