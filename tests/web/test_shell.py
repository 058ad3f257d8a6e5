"""What every page shares."""

from unittest.mock import Mock

import pytest
from django.template import engines

from dropturk.accounts.models import Role
from dropturk.web.home import monitoring
from dropturk.web.navigation import items_for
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


def render(source, **context):
    return engines["django"].from_string(source).render(context)


def test_components_keep_peoples_text_as_text():
    source = (
        "{% badge text %}{% stat text text text %}{% crop text text %}{% copy_field text text %}"
        "{% chart spec text %}{% table text %}{% endtable %}{% progress 1 2 text %}"
        "{% empty_state text %}{% endempty_state %}{% post_button text text confirm=text x=text %}"
    )
    text = '"><script>'
    assert "<script" not in render(source, text=text, spec={"label": text})


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("{{ 0.9876|percent }}", "98.8%"),
        ("{{ None|percent }}", "–"),
        ("{{ 1234.5|money }}", "1,234.50\xa0USD"),
        ("{{ 2.46|duration }}", "2.5 s"),
        ("{{ 3599|duration }}", "1 h 0 min"),
        ("{% progress 999 1000 %}", ">99%<"),
        ("{% progress 0 0 %}", ">0%<"),
    ],
)
def test_figures_read_well(source, shown):
    assert shown in render(source)


@pytest.mark.parametrize(("broken", "status"), [("database", 503), ("broker", 200)])
def test_readiness_names_the_service_that_is_down(client, monkeypatch, broken, status):
    assert all(client.get("/readyz").json().values())
    monkeypatch.setitem(monitoring.PROBES, broken, Mock(side_effect=OSError, __name__=broken))
    response = client.get("/readyz")
    assert (response.status_code, response.json()[broken]) == (status, False)


@pytest.mark.privacy
def test_metrics_need_the_token_or_an_admin(client, admin, manager, settings):
    def status(token=""):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    assert status() == 401
    settings.METRICS_TOKEN = "a token for the tests"
    assert (status("a guess, é"), status(settings.METRICS_TOKEN)) == (401, 200)
    client.force_login(manager)
    assert status() == 401
    client.force_login(admin)
    assert 'dropturk_up{service="database"} 1' in client.get("/metrics").text
