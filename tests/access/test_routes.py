"""Every route against every role and privacy class, by the tables in `routes/`."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.tokens.actions import create_token, roles_on_offer
from tests.access.table import ROUTES
from tests.access.world import SECRET, SECRET_OF_SCAN, World, secrets_in
from tests.factories import make_user

pytestmark = [pytest.mark.privacy, pytest.mark.django_db]

SEARCHES = {"scans:search", "scans:detail", "api:scans-search"}
ALL_BUT_ADMIN = [role for role in Role if role != Role.ADMIN]


def route_names(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from route_names(pattern.url_patterns, namespace + inner)
        else:
            yield f"{namespace}{pattern.name}"


class Visitor:
    """Someone with a session for the pages, and for the API a token that has all their roles."""

    def __init__(self, world, user=None):
        self.world, self.browser, self.script = world, Client(), Client()
        if user:
            self.browser.force_login(user)
        if user and (roles := roles_on_offer(user)):
            _, secret = create_token(user, "Visit", roles)
            self.script = Client(headers={"Authorization": f"Bearer {secret}"})

    def tries(self, route):
        """The answers to each method that the route takes. Whatever they change is undone."""
        url, answers = route.url(self.world), []
        for method in methods_of(route, url):
            with transaction.atomic():
                answer = self.send(route, method, url)
                answer.revealed = secrets_in(answer.getvalue())
                transaction.set_rollback(True)
            answers += [answer] * (answer.status_code != 405)
        assert answers, route.name
        return answers

    def send(self, route, method, url):
        client, body = (self.script, {}) if route.is_api else (self.browser, {"want": 5})
        if method == "get":
            return client.get(url, {"q": SECRET_OF_SCAN[:3]} if route.name in SEARCHES else {})
        return getattr(client, method)(url, body, content_type="application/json")


def methods_of(route, url):
    taken = getattr(resolve(url).func, "actions", route.methods)
    return [method for method in route.methods if method in taken]


def is_refused(answer):
    return answer.status_code in (401, 403, 404)


def signed_in_routes():
    return [route for route in ROUTES if route.roles != "open"]


def test_the_table_names_every_route():
    assert set(route_names(get_resolver().url_patterns)) == {route.name for route in ROUTES}


def test_without_signing_in_only_the_open_routes_answer():
    visitor = Visitor(World(Privacy.PUBLIC))
    for route in ROUTES:
        for answer in visitor.tries(route):
            is_turned_away = is_refused(answer) or "/login/" in answer.get("Location", "")
            assert is_turned_away or route.roles == "open", route.name
            assert not answer.revealed, route.name


@pytest.mark.parametrize("role", Role)
def test_a_role_opens_its_own_routes_and_no_others(role):
    world = World(Privacy.CONFIDENTIAL)
    world.owner.roles = [role]
    world.owner.save()
    visitor = Visitor(world, world.owner)
    for route in signed_in_routes():
        answers = visitor.tries(route)
        if route.admits(role):
            assert any(answer.status_code not in (401, 403) for answer in answers), route.name
        else:
            assert all(map(is_refused, answers)), route.name


@pytest.mark.parametrize("privacy", Privacy)
def test_a_stranger_with_every_role_is_refused_and_sees_nothing(privacy):
    visitor = Visitor(World(privacy), make_user(*ALL_BUT_ADMIN, signed=True))
    for route in signed_in_routes():
        for answer in visitor.tries(route):
            assert is_refused(answer) or route.needs == "-", route.name
            assert not answer.revealed, route.name


@pytest.mark.parametrize("privacy", Privacy)
def test_an_admin_sees_no_document_that_was_not_given_to_them(privacy):
    visitor = Visitor(World(privacy), make_user(*Role, signed=True))
    for route in signed_in_routes():
        for answer in visitor.tries(route):
            assert is_refused(answer) or route.needs in ("-", "given"), route.name
            assert not answer.revealed, route.name


@pytest.mark.parametrize("privacy", Privacy)
def test_staff_without_the_nda_see_all_but_confidential_data_and_scans(privacy):
    world, colleague = World(privacy), make_user(*ALL_BUT_ADMIN)
    for group in (world.dataset.staff, world.pool.members, world.pool.managers):
        group.add(colleague)
    visitor = Visitor(world, colleague)
    barred = {"own", "cleared"} if privacy == Privacy.CONFIDENTIAL else {"own"}
    revealing = set()
    for route in signed_in_routes():
        for answer in visitor.tries(route):
            assert is_refused(answer) or route.needs not in barred, route.name
            assert SECRET_OF_SCAN not in answer.revealed, route.name
            if answer.revealed:
                assert "no-store" in answer["Cache-Control"], route.name
                revealing.add(route.name)

    if privacy == Privacy.CONFIDENTIAL:
        assert revealing == set()
    else:
        # These show that a leak by text, inline pixels, an image or a zip would be noticed.
        assert revealing >= {
            "review:search",
            "workbench:sync",
            "datasets:image",
            "exports:download",
            "api:labels-list",
            "api:jobs-disputes",
            "api:jobs-holds",
            "api:workers-mistakes",
            "api:crops-image",
        }


def test_the_api_audits_whatever_shows_a_document(monkeypatch):
    world, now = World(Privacy.CONFIDENTIAL), timezone.now()
    visitor = Visitor(world, world.owner)
    monkeypatch.setattr(timezone, "now", lambda: now)
    unaudited = set()
    for route in ROUTES:
        if route.is_api and "get" in methods_of(route, url := route.url(world)):
            now += timedelta(hours=1)  # A sighting is logged once an hour.
            before = Event.objects.sightings().count()
            is_shown = SECRET in secrets_in(visitor.send(route, "get", url).getvalue())
            if is_shown and Event.objects.sightings().count() == before:
                unaudited.add(route.name)
    # As on the pages, a file's name is no sighting, and a model's download is logged as that.
    assert unaudited == {"api:documents-list", "api:documents-detail", "api:models-download"}
