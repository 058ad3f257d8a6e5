"""Ordinary accounts for simulated people, which pass all that confidential work asks for."""

from functools import cache
from typing import Any

import httpx
import msgspec
import urllib3
from allauth.mfa.totp.internal import auth as totp
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from django.urls import reverse

from benchmarks.load.installation import browser, post_form
from benchmarks.load.people import Annotator
from dropturk.accounts.models import Nda, Role, User
from dropturk.jobs.models import Job
from tests.factories import make_user

PASSWORD = "a password for the benchmark"


class Contractor(Annotator):
    """Sends by urllib3. The clients share the server's cores, and httpx would use much of them."""

    def __init__(self, http: httpx.Client, user: User, job: Job) -> None:
        super().__init__(http, user, job)
        self.requests = 0
        headers = {
            "Content-Type": "application/json",
            "Cookie": "; ".join(f"{name}={value}" for name, value in http.cookies.items()),
            "X-CSRFToken": http.cookies["csrftoken"],
        }
        self.link = urllib3.connection_from_url(str(http.base_url), headers=headers, retries=False)

    def post(self, asked: dict[str, Any]) -> dict[str, Any]:
        self.requests += 1
        response = self.link.urlopen("POST", self.path, msgspec.json.encode(asked))
        if response.status != httpx.codes.OK:
            raise urllib3.exceptions.HTTPError(f"The server answered {response.status}.")
        return msgspec.json.decode(response.data)


def sign_in_and_sign_nda(url: str) -> tuple[User, httpx.Client]:
    """A new annotator and their browser, after a password, a one-time code and the NDA's page."""
    user, http = make_user(Role.ANNOTATOR, password=hashed_password()), browser(url)
    totp.TOTP.activate(user, secret := totp.generate_totp_secret())
    post_form(http, reverse("account_login"), {"login": user.email, "password": PASSWORD})
    post_form(http, reverse("mfa_authenticate"), {"code": current_code(secret)})
    signature = {"nda": Nda.objects.get().pk, "signed_name": user.name, "agreed": True}
    post_form(http, reverse("people:nda"), signature)
    return user, http


@cache
def hashed_password() -> str:
    """By the server's own hasher. This process has the tests' settings, which name another."""
    return make_password(PASSWORD, hasher=PBKDF2PasswordHasher())


def current_code(secret: str) -> str:
    _, now, _ = sorted(totp.yield_hotp_counters_from_time())
    return totp.format_hotp_value(totp.hotp_value(secret, now))
