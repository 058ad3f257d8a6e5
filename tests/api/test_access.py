"""Every route, walked by each kind of person who should not get through."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from dropturk.accounts.actions import revoke_signature, set_active, set_roles
from dropturk.accounts.models import Role, User
from dropturk.audit.models import Event
from dropturk.tokens.actions import revoke_token
from dropturk.tokens.models import TOKEN_ROLES, Token
from tests.api.client import Api, routes
from tests.api.world import SECRET, STAFF_ROLES, path_in
from tests.factories import make_user

pytestmark = pytest.mark.privacy

# Whoever has the role sees these rows, as on the pages.
SHARED = {"templates", "people", "pools", "models"}
SCANS = {"scans", "scan-pages"}


def reads():
    return [route for route in routes() if route.method == "get" and route.path != "schema"]


def read(api, world, route):
    query = {"q": SECRET} if "q" in route.operation.takes().fields else {}
    return api.send("get", path_in(world, route), query)


def shows_content(response):
    is_file = response["Content-Type"] != "application/json"
    return is_file or SECRET.lower() in response.getvalue().decode().lower()


def test_no_route_answers_without_a_token(owner):
    signed_in, forged = Client(), Client(headers={"Authorization": "Bearer dropturk_forged"})
    signed_in.force_login(owner)
    for route in routes():
        for client in (Client(), forged, signed_in):
            response = client.generic(route.method.upper(), f"/api/v1/{route.path.format(id=1)}")
            is_open = route.path == "schema" and client is signed_in
            assert response.status_code == (200 if is_open else 401), route


@pytest.mark.parametrize("role", TOKEN_ROLES)
def test_a_token_is_held_to_its_role_though_its_owner_has_them_all(db, role):
    api = Api(make_user(*Role), role)
    for route in routes():
        assert route.roles, route
        if role not in route.roles:
            assert api.send(route.method, route.path.format(id=1)).status_code == 403, route


def test_a_stranger_finds_nothing_and_changes_nothing(world):
    api = Api(make_user(*STAFF_ROLES, signed=True))
    events = Event.objects.count()
    for route in routes():
        if route.prefix in SHARED:
            continue
        if "{id}" in route.path:
            assert api.send(route.method, path_in(world, route)).status_code == 404, route
        elif route.operation.many:
            assert read(api, world, route).json()["results"] == [], route
    assert api.send("get", f"models/{world['models'].pk}/download").status_code == 403
    assert api.send("patch", f"pools/{world['pools'].pk}", {"mfa": "never"}).status_code == 403
    assert "dataset" in api.refusal("jobs", name="Mine", dataset=world["datasets"].pk, pool=None)
    assert "datasets" in api.refusal("exports", datasets=[world["datasets"].pk], format="csv")
    assert Event.objects.count() == events


def test_no_text_or_pixel_is_served_once_the_nda_is_revoked(world):
    colleague = make_user(*STAFF_ROLES, signed=True)
    world["datasets"].staff.add(colleague)
    api = Api(colleague)
    assert api.get(f"crops/{world['crops'].pk}")["reading"] == SECRET
    revoke_signature(User.objects.operator(), colleague)
    assert [route.path for route in reads() if shows_content(read(api, world, route))] == []
    crop = world["crops"].pk
    assert api.send("post", f"crops/{crop}/correct", {"text": "Mine"}).status_code == 404


def test_an_admin_sees_no_text_or_pixel(world, admin):
    api = Api(admin)
    showing = {route.prefix for route in reads() if shows_content(read(api, world, route))}
    assert showing == {"invitations"}


def test_what_shows_a_document_is_audited_and_nothing_may_be_cached(api, world, monkeypatch):
    hours = (timezone.now() + timedelta(hours=n) for n in range(1, 1000))
    for route in reads():
        # A sighting is logged once an hour.
        monkeypatch.setattr(timezone, "now", lambda now=next(hours): now)  # noqa: B008
        before = Event.objects.sightings().count()
        response = read(api, world, route)
        assert response.status_code == 200, route
        assert "no-store" in response["Cache-Control"]
        if route.prefix not in {*SCANS, "invitations", "models"} and shows_content(response):
            assert Event.objects.sightings().count() > before, route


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
