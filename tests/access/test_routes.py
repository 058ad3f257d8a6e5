"""Every route against every role and privacy class, by the table in `routes.txt`."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from tests.access.world import SECRET_OF_SCAN, World, secrets_in
from tests.factories import make_user

pytestmark = [pytest.mark.privacy, pytest.mark.django_db]

LETTERS = dict(zip("ameAs", Role, strict=True))
ALL_BUT_ADMIN = [role for role in Role if role != Role.ADMIN]


@dataclass(frozen=True)
class Route:
    name: str
    roles: str
    needs: str
    subjects: list[str]

    def admits(self, role):
        return self.roles in ("open", "any") or role in map(LETTERS.get, self.roles)


def read_table():
    lines = Path(__file__).with_name("routes.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return [Route(name, roles, needs, subjects) for name, roles, needs, *subjects in rows]


ROUTES = read_table()


def route_names(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from route_names(pattern.url_patterns, namespace + inner)
        else:
            yield f"{namespace}{pattern.name}"


class Visitor:
    def __init__(self, world, user=None):
        self.world, self.client = world, Client()
        if user:
            self.client.force_login(user)

    def tries(self, route):
        """The answers to each method that the route takes. Whatever they change is undone."""
        url = reverse(route.name, args=map(self.world.address_part, route.subjects))
        requests = [
            lambda: self.client.get(url, {"q": SECRET_OF_SCAN[:3]} if "scan" in url else {}),
            lambda: self.client.post(url, {"want": 5}, content_type="application/json"),
        ]
        answers = []
        for request in requests:
            with transaction.atomic():
                answer = request()
                answer.revealed = secrets_in(answer.getvalue())
                transaction.set_rollback(True)
            answers += [answer] * (answer.status_code != 405)
        assert answers, route.name
        return answers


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
        }
