"""Single sign-on. The provider says who someone is; only an invitation gives them an account."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import redirect

from dropturk.accounts import audited, invitations
from dropturk.accounts.actions import end_tokens_of
from dropturk.accounts.models import Invitation, User
from dropturk.audit.actions import record


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.state.get("process", "login") != "login":
            turn_away(request, "Single sign-on can only be used to sign in.")
        if sociallogin.is_existing:
            return
        verified = [each.email.lower() for each in sociallogin.email_addresses if each.verified]
        if not verified:
            turn_away(request, "Your provider has not confirmed your e-mail address.")
        with transaction.atomic():
            if person := account_for(verified[0]):
                link(request, sociallogin, person)
                return
        turn_away(request, f"{verified[0]} has not been invited. Ask a manager or an admin.")

    def populate_user(
        self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]
    ) -> User:
        sociallogin.user.name = (data.get("name") or "")[:100]
        return sociallogin.user

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        turn_away(request, "Single sign-on did not finish. Try again.")


def account_for(email: str) -> User | None:
    if invitation := Invitation.objects.pending().filter(email=email).first():
        return invitations.accept(invitation, invitation.name, password=None)
    return User.objects.people().filter(email=email).first()


def link(request: HttpRequest, sociallogin: SocialLogin, person: User) -> None:
    if SocialAccount.objects.filter(user=person).exists():
        turn_away(request, "This address is tied to another identity at your provider.")
    # Whoever held the invitation chose the password, and that need not be the address's owner.
    person.set_unusable_password()
    person.name = person.name or sociallogin.user.name
    sociallogin.connect(request, person)
    end_tokens_of(person)
    record(person, audited.LINKED_SINGLE_SIGN_ON, person)


def turn_away(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("account_login"))
