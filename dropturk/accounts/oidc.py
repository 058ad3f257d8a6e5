"""Single sign-on. The provider says who someone is; only an invitation gives them an account."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from requests import RequestException

from dropturk.accounts import audited, credentials, invitations
from dropturk.accounts.models import Invitation, User
from dropturk.audit.actions import record

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.state.get("process", "login") != "login":
            turn_away(request, "Single sign-on can only be used to sign in.")
        if sociallogin.is_existing:
            return
        verified = [
            each.email.lower()
            for each in sociallogin.email_addresses
            if each.verified or is_vouched_for(each.email, sociallogin.account.extra_data)
        ]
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


class ProviderOutage(MiddlewareMixin):
    """allauth fetches the provider's configuration outside its own handling of errors."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, RequestException) or "/oidc/" not in request.path:
            return None
        logger.warning("The single sign-on provider did not answer: %s", exception)
        messages.error(request, "The single sign-on provider could not be reached. Try again.")
        return redirect("account_login")


def is_vouched_for(email: str, answers: dict[str, dict[str, Any]]) -> bool:
    """Whether the operator trusts this issuer with an address that it does not say it checked.

    Microsoft Entra never says so. Any tenant can claim any address, so the token must come from
    the one issuer that is configured, and not be a guest's, whose `idp` names their own tenant.
    """
    token = answers.get("id_token", {})
    issuers = {str(token.get("iss")), str(token.get("idp", token.get("iss")))}
    return (
        email.lower().rpartition("@")[2] in settings.OIDC_TRUSTED_DOMAINS
        and {issuer.rstrip("/") for issuer in issuers} == {settings.OIDC_URL}
        and not any("email_verified" in claims for claims in answers.values())
    )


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
    credentials.end_all(person)
    record(person, audited.LINKED_SINGLE_SIGN_ON, person)


def turn_away(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("account_login"))
