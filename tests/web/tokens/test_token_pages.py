import re

import pytest
from django.test import Client

from dropturk.accounts.models import Role
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.tokens.actions import MOST_TOKENS, create_token
from dropturk.tokens.models import Token
from tests.factories import make_user

PASSWORD = "a long enough password"
WANTED = {"name": "Nightly", "roles": ["engineer"], "days": 90}


def status_with(secret):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"}).status_code


@pytest.mark.privacy
def test_a_token_takes_the_password_is_shown_once_and_can_be_revoked(client, engineer):
    engineer.set_password(PASSWORD)
    engineer.save()
    client.force_login(engineer)
    asked = client.post("/tokens/", WANTED)
    assert not Token.objects.exists()
    made = client.post(asked.url, {"password": PASSWORD})
    [secret] = set(re.findall(r"dropturk_[\w-]{43}", made.text))
    assert status_with(secret) == 200
    stored = [*Token.objects.values(), *Event.objects.values(), dict(client.session)]
    assert secret not in str(stored) + client.get("/tokens/").text

    client.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert status_with(secret) == 401
    audited = Event.objects.filter(subject_type="token").order_by("pk")
    assert [event.action for event in audited] == ["created", "revoked"]


@pytest.mark.privacy
def test_nobody_else_sees_or_revokes_a_token(client, engineer, manager):
    token, _ = create_token(engineer, "Nightly run", ["engineer"])
    client.force_login(manager)
    assert "Nightly run" not in client.get("/tokens/").text
    assert client.post(f"/tokens/{token.pk}/revoke/").status_code == 404


@pytest.mark.privacy
@pytest.mark.parametrize("roles", [[], ["admin"], ["annotator"], ["engineer", "manager"]])
def test_a_token_holds_only_its_owners_roles_and_never_an_annotators(db, roles):
    with pytest.raises(Refused, match="your own roles"):
        create_token(make_user(Role.ENGINEER, Role.ANNOTATOR), "Nightly", roles)


def test_more_tokens_do_not_multiply_the_rate_without_end(engineer):
    for _ in range(MOST_TOKENS):
        create_token(engineer, "Nightly", ["engineer"])
    with pytest.raises(Refused, match="Revoke one"):
        create_token(engineer, "Nightly", ["engineer"])
