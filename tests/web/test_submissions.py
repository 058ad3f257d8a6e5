"""A form that is sent twice, by a double click or a reload, acts once."""

import re
import threading
from datetime import timedelta
from urllib.parse import urljoin

import lxml.html
import pytest
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.models import Job
from dropturk.tokens import actions as token_actions
from dropturk.web.submissions import middleware, tasks
from dropturk.web.submissions.models import Submission
from tests.access.table import ROUTES
from tests.access.world import World
from tests.factories import make_dataset, make_page, make_user
from tests.marketplaces.helpers import SITE, crowd_job, launch
from tests.sql import recorded_sql

SECRET = re.compile(r"dropturk_[\w-]{40,}")


class Form:
    """A form of a page, as a browser would send it."""

    def __init__(self, client, url, element):
        self.client, self.element = client, element
        self.page, self.action = url, urljoin(url, element.get("action", ""))
        self.values = {}
        for name, value in element.form_values():
            self.values.setdefault(name, []).append(value)

    def send(self, **changes):
        return self.client.post(self.action, self.values | changes, headers={"Referer": self.page})


def forms_on(client, url):
    page = client.get(url)
    if page.status_code != 200 or "text/html" not in page["Content-Type"] or not page.text.strip():
        return []
    elements = lxml.html.document_fromstring(page.text).forms
    return [Form(client, url, each) for each in elements if each.method == "POST"]


def browser(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


@pytest.fixture
def manager(db):
    """Without a password, so that making a token does not ask for one."""
    return make_user(Role.MANAGER, password="!")


def token_form(client):
    form = forms_on(client, "/tokens/")[-1]
    form.values |= {"name": "Pipeline", "roles": ["manager"]}
    return form


def writes_of(send):
    with recorded_sql() as statements:
        response = send()
    writes = [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))]
    return response, [sql for sql in writes if Submission._meta.db_table not in sql]


def test_no_form_of_any_page_acts_twice_or_loses_its_files(db):
    world = World(Privacy.PUBLIC)
    User.objects.filter(pk=world.owner.pk).update(roles=Role.values, password="!")
    world.owner.refresh_from_db()
    pages = [r.url(world) for r in ROUTES if "get" in r.methods and not r.is_api]
    client, tried, acted = browser(world.owner), set(), 0
    for url in [*pages, "/templates/new/?kind=transcribe"]:
        for form in forms_on(client, url):
            if form.action in tried or form.action.startswith("https:") or "logout" in form.action:
                continue
            tried.add(form.action)
            assert "csrfmiddlewaretoken" in form.values, url
            if form.element.xpath(".//input[@type='file']"):
                assert form.element.get("hx-post") is not None, url
            with transaction.atomic():
                first, first_writes = writes_of(form.send)
                again, repeated_writes = writes_of(form.send)
                transaction.set_rollback(True)
            client.force_login(world.owner)
            acted += bool(first_writes)
            if first.status_code < 400 and not first.streaming:
                assert repeated_writes == [], form.action
                assert (again.status_code, again.content) == (first.status_code, first.content)
    assert acted > 15


def test_a_job_is_started_once_but_a_newly_loaded_form_starts_another(manager):
    dataset, client = make_dataset(manager), browser(manager)
    make_page(dataset, ["one", "two", "six"])
    url = f"/jobs/new/{dataset.pk}/"
    form = forms_on(client, url)[-1]
    first, again = form.send(limit=1), form.send(limit=1)
    assert (first.status_code, again["Location"], Job.objects.count()) == (
        302,
        first["Location"],
        1,
    )
    forms_on(client, url)[-1].send(limit=1)
    assert Job.objects.count() == 2


@pytest.mark.privacy
def test_a_double_click_shows_the_one_token_which_is_stored_nowhere(manager):
    form = token_form(browser(manager))
    first, again = (SECRET.search(form.send().text)[0] for _ in range(2))
    assert (first, manager.tokens.count()) == (again, 1)
    assert b"dropturk_" not in bytes(Submission.objects.get().response)

    form.client.logout()
    assert not SECRET.search(form.send().text)


def test_a_later_reload_says_so_and_does_nothing(manager):
    form = token_form(browser(manager))
    form.send()
    Submission.objects.update(finished_at=timezone.now() - timedelta(minutes=1))
    assert middleware.SENT_ALREADY in form.client.get(form.send().url).text
    tasks.forget_old_submissions()
    assert Submission.objects.get().response is None
    assert (form.send().status_code, manager.tokens.count()) == (302, 1)

    Submission.objects.update(started_at=timezone.now() - timedelta(days=15))
    tasks.forget_old_submissions()
    assert not Submission.objects.exists()


def test_a_crowd_worker_whose_first_response_never_came_is_one_person(manager):
    campaign = launch(crowd_job(manager, "link"))
    [form] = forms_on(browser(), campaign.url.removeprefix(SITE))
    first = form.send()
    del form.client.cookies["crowd_worker"]
    again = form.send()
    assert (again["Location"], campaign.visits.count()) == (first["Location"], 1)
    assert again.cookies["crowd_worker"].output() == first.cookies["crowd_worker"].output()


def test_a_double_click_on_sign_in_signs_in(manager):
    manager.set_password("a long password")
    manager.save()
    [form] = forms_on(browser(), "/accounts/login/")
    for _ in range(2):
        assert form.send(login=manager.email, password="a long password").status_code == 302
    assert form.client.get("/tokens/").status_code == 200


def test_a_form_that_crashed_can_be_sent_again(manager, monkeypatch):
    form = token_form(browser(manager))
    form.client.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr(token_actions, "create_token", None)
        assert form.send().status_code == 500
    assert SECRET.search(form.send().text)


def test_a_form_whose_server_died_is_not_tried_again_blindly(manager, monkeypatch):
    monkeypatch.setattr(middleware, "WAIT_SECONDS", 0.2)
    form = token_form(browser(manager))
    form.send()
    Submission.objects.update(finished_at=None, response=None)
    assert "has not finished" in form.client.get(form.send().url).text
    assert manager.tokens.count() == 1


@pytest.mark.django_db(transaction=True)
def test_requests_that_arrive_together_act_once():
    manager, shown = make_user(Role.MANAGER, password="!"), []
    form, together = token_form(browser(manager)), threading.Barrier(4)

    def send():
        together.wait()
        shown.append(SECRET.search(form.send().text)[0])
        connection.close()

    threads = [threading.Thread(target=send) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(shown), len(set(shown)), manager.tokens.count()) == (4, 1, 1)
