"""What a token may do. Each route's own rules are checked by the table in `tests/access`."""

import pytest
from django.test import Client
from django.utils import timezone

from dropturk.accounts.actions import revoke_signature, set_active, set_roles
from dropturk.accounts.models import Role, User
from dropturk.tokens.actions import revoke_token
from dropturk.tokens.models import Token
from tests.access.world import SECRET
from tests.api.client import Api, operations
from tests.factories import make_user

pytestmark = pytest.mark.privacy


def test_neither_a_session_nor_a_made_up_token_opens_any_route(world):
    signed_in, forged = Client(), Client(headers={"Authorization": "Bearer dropturk_forged"})
    signed_in.force_login(world.owner)
    for method, path, _ in operations(world):
        for client in (forged, signed_in):
            is_open = path == "schema" and client is signed_in
            response = getattr(client, method)(f"/api/v1/{path}")
            assert response.status_code == (200 if is_open else 401), path


def test_a_stranger_lists_nothing_and_cannot_name_what_is_hidden(world):
    api = Api(make_user(Role.MANAGER, Role.ENGINEER, Role.SCAN_USER, signed=True))
    lists = [path for _, path, operation in operations(world) if operation.many and "/" not in path]
    lists.remove("endpoints")  # It is for admins alone.
    assert {path for path in lists if api.list(path)} == {
        "templates",
        "field-templates",
        "people",
        "pools",
        "models",
        "allowed-origins",
    }
    dataset = world.dataset.pk
    assert "dataset: " in api.refusal("jobs", name="Mine", dataset=dataset, pool=None)
    assert "dataset: " in api.refusal("labels/set-gold", dataset=dataset, is_gold=False)
    assert "datasets.0" in api.refusal("exports", datasets=[dataset], format="csv")
    assert "datasets.0" in api.refusal("runs", datasets=[dataset])
    assert "pools.0" in api.refusal("invitations", email="mine@example.com", pools=[world.pool.pk])


def test_a_revoked_nda_counts_from_the_tokens_next_request(world):
    colleague = make_user(Role.ENGINEER, signed=True)
    world.dataset.staff.add(colleague)
    api, path = Api(colleague), f"crops/{world.crop.pk}"
    assert api.get(path)["reading"] == SECRET
    revoke_signature(User.objects.operator(), colleague)
    assert api.send("get", path).status_code == 404
    assert api.get("me")["cleared_for"] == ["public", "internal"]


def test_a_token_stops_when_revoked_or_expired_or_its_account_is_switched_off(manager):
    revoked, expired, other = Api(manager), Api(manager), Api(manager)
    revoke_token(manager, revoked.token)
    Token.objects.filter(pk=expired.token.pk).update(expires_at=timezone.now())
    statuses = [api.send("get", "me").status_code for api in (revoked, expired, other)]
    assert statuses == [401, 401, 200]
    set_active(User.objects.operator(), manager, False)
    assert other.send("get", "me").status_code == 401


def test_a_token_loses_roles_with_its_owner_and_never_gains_any(owner, api):
    set_roles(User.objects.operator(), owner, [Role.ENGINEER, Role.ADMIN])
    assert api.get("me")["roles"] == ["engineer"]
    assert api.send("get", "jobs").status_code == 403
    owner.refresh_from_db()
    assert owner.roles == ["engineer", "admin"]


def test_actions_heed_the_tokens_roles_too(db):
    person = make_user(Role.MANAGER, Role.ADMIN)
    api = Api(person, Role.MANAGER)
    path = f"datasets/{api.post('datasets', name='Letters')['id']}/reclassify"
    assert "Only an admin" in api.refusal(path, privacy="public", reason="They are published.")
    invited = api.send("post", "invitations", {"email": "new@example.com", "roles": ["admin"]})
    assert invited.status_code == 403
    Api(person).post(path, privacy="public", reason="They are published.")
    assert api.list("datasets")[0]["privacy"] == "public"
