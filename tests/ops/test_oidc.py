"""Single sign-on through the real server, against a small provider on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
import pytest

from dropturk.accounts import invitations
from dropturk.accounts.models import Role, User
from tests.browser.server import Server
from tests.factories import make_user

pytestmark = pytest.mark.privacy


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url, origin = urlsplit(self.path), f"http://127.0.0.1:{self.server.server_port}"
        query = dict(parse_qsl(url.query))
        if url.path == "/authorize":
            assert query["code_challenge_method"] == "S256"
            back = urlencode({"code": "granted", "state": query["state"]})
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{back}")
            return self.end_headers()
        if url.path == "/userinfo":
            return self.answer(self.server.identity)
        if self.requestline.split()[1] != "/.well-known/openid-configuration":
            return self.send_error(404)
        if self.server.is_down:
            return self.send_error(503)
        endpoints = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
        found = {f"{name}_endpoint": f"{origin}/{path}" for name, path in endpoints.items()}
        return self.answer({"issuer": f"{origin}/", "jwks_uri": f"{origin}/keys", **found})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        issuer = f"http://127.0.0.1:{self.server.server_port}/"
        claims = {"iss": issuer, "aud": "dropturk", "exp": time.time() + 60} | self.server.identity
        id_token = jwt.encode(claims, "the signature is not checked over TLS")
        self.answer({"access_token": "granted", "token_type": "Bearer", "id_token": id_token})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture(scope="module")
def sign_in(tmp_path_factory, django_db_blocker):
    with HTTPServer(("127.0.0.1", 0), Provider) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        server = Server(
            tmp_path_factory.mktemp("oidc") / "home",
            DROPTURK_OIDC_URL=f"http://127.0.0.1:{provider.server_port}/",
            DROPTURK_OIDC_TRUSTED_DOMAINS="staff.example.com, Example.org",
            DROPTURK_OIDC_CLIENT_ID="dropturk",
            DROPTURK_OIDC_CLIENT_SECRET="shared",
        )

        def as_(email, is_down=False, **claims):
            claims = {"sub": email, "email": email, "email_verified": True} | claims
            provider.identity = {name: it for name, it in claims.items() if it is not None}
            provider.is_down = is_down
            with httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as browser:
                assert "/accounts/oidc/sso/login/" in browser.get("/").text
                return browser.get("/accounts/oidc/sso/login/")

        with server, django_db_blocker.unblock(), server.database():
            yield as_
        provider.shutdown()


def test_an_invitation_is_accepted_by_signing_in(sign_in):
    invitations.invite(User.objects.operator(), "engineer@example.com", [Role.ENGINEER])
    for _ in range(2):
        assert sign_in("Engineer@example.com", name="Engineer").url.path == "/"
    person = User.objects.get(email="engineer@example.com")
    assert (person.name, person.roles) == ("Engineer", ["engineer"])


def test_a_stranger_gets_no_account(sign_in):
    assert "has not been invited" in sign_in("stranger@example.com").text
    assert not User.objects.filter(email="stranger@example.com").exists()


def test_an_account_is_linked_only_to_a_confirmed_address_and_only_once(sign_in):
    person = make_user(Role.MANAGER, password="chosen by whoever held the link")
    assert "has not confirmed" in sign_in(person.email, email_verified=False).text
    assert sign_in(person.email).url.path == "/"
    assert not User.objects.get(pk=person.pk).has_usable_password()
    assert "another identity" in sign_in(person.email, sub="a successor").text


def test_a_switched_off_account_stays_out(sign_in):
    person = make_user(Role.MANAGER, is_active=False)
    assert sign_in(person.email).url.path == "/accounts/inactive/"


def test_an_issuer_that_confirms_no_address_is_trusted_for_the_listed_domains_alone(sign_in):
    colleague = make_user(Role.MANAGER, email="manager@example.org")
    unlisted = make_user(Role.MANAGER)
    guest = {"email_verified": None, "idp": "https://another-tenant.example/"}
    for refused in (
        sign_in(unlisted.email, email_verified=None),
        sign_in(colleague.email, email_verified=False),
        sign_in(colleague.email, **guest),
    ):
        assert "has not confirmed" in refused.text
    assert sign_in(colleague.email, email_verified=None).url.path == "/"


def test_a_provider_that_is_down_gives_a_message(sign_in):
    assert "could not be reached" in sign_in("anyone@example.com", is_down=True).text
