"""How allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_added, authenticator_removed
from django.db import transaction
from django.dispatch import Signal, receiver
from django.http import HttpRequest

from dropturk.accounts import audited
from dropturk.accounts.actions import end_tokens_of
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
        end_tokens_of(user)
        record(user, audited.CHANGED_PASSWORD, user)

    def is_reauthentication_required(self, **context: Any) -> bool:
        # Someone who came by single sign-on has nothing to be asked for until they add a factor.
        has_a_way = bool(self.get_reauthentication_methods(self.request.user))
        return has_a_way and super().is_reauthentication_required(**context)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if User.objects.people().contains(user):
            super().send_password_reset_mail(user, email, context)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any
    ) -> None:
        if message_template not in UNSAID:
            super().add_message(request, level, message_template, *args, **kw)


@receiver([authenticator_added, authenticator_removed])
def audit_mfa(signal: Signal, user: User, authenticator: Authenticator, **_: Any) -> None:
    """allauth tells of these changes by signal alone."""
    if authenticator.type == Authenticator.Type.TOTP:
        is_on = signal is authenticator_added
        record(user, audited.TURNED_ON_TWO_FACTOR if is_on else audited.TURNED_OFF_TWO_FACTOR, user)
