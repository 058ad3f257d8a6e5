"""What every page shares."""

import re

import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.web.navigation import items_for
from tests.access.table import ROUTES
from tests.access.world import World
from tests.factories import make_user

pytestmark = pytest.mark.django_db

SCRIPT = {"Sec-Fetch-Dest": "empty"}


@pytest.mark.parametrize("role", Role)
def test_every_item_of_a_roles_menu_opens_and_is_marked(client, role):
    person = make_user(role)
    client.force_login(person)
    for item in items_for(person):
        response = client.get(item.url)
        assert f'<a href="{item.url}" aria-current="page">' in response.text
        assert "no-store" in response["Cache-Control"]
        assert "unsafe" not in response["Content-Security-Policy"]


def test_the_menu_marks_the_place_where_a_pages_breadcrumbs_begin(client):
    world = World(Privacy.INTERNAL)
    client.force_login(world.owner)
    marked, first_crumbs = {}, {}
    for route in ROUTES:
        if "get" in route.methods and route.roles != "open" and not route.is_api:
            html = getattr(client.get(route.url(world)), "content", b"").decode(errors="replace")
            if crumb := re.search(r'class="crumbs">\s*<a href="(.+?)"', html):
                menu = html.partition("<main")[0]
                marked[route.name] = re.findall(r'href="([^"]+)" aria-current', menu)
                first_crumbs[route.name] = [crumb[1]]
    assert marked["review:queue"] == marked["review:gold"] == ["/jobs/"]
    assert marked == first_crumbs


def test_signed_out_a_page_leads_to_the_form_and_a_script_is_told(client):
    assert client.get("/people/").url == "/accounts/login/?next=/people/"
    assert client.get("/people/", headers=SCRIPT).status_code == 401


def test_a_missing_role_is_named(client, annotator):
    client.force_login(annotator)
    response = client.get("/audit/")
    assert (response.status_code, "needs the admin role" in response.text) == (403, True)


def test_a_refusal_reaches_whoever_asked(client, admin):
    client.force_login(admin)

    def refused(**headers):
        url = f"/people/{admin.pk}/change/"
        return client.post(url, {"change": "switch_off"}, headers=headers, follow=True)

    page = refused(Referer="http://testserver/people/")
    assert (page.request["PATH_INFO"], "only admin" in page.text) == ("/people/", True)
    assert "only admin" in refused(**SCRIPT).json()["error"]
    assert refused(Referer="http://elsewhere.example/").status_code == 400


def test_a_stale_form_is_explained(client):
    response = type(client)(enforce_csrf_checks=True).post("/accounts/login/")
    assert (response.status_code, "has expired" in response.text) == (403, True)
