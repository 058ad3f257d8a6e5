import re

import pytest
from django.core.cache import cache
from django.db import connection

from dropturk.accounts import invitations
from dropturk.accounts.models import Role, User
from dropturk.audit.models import Event
from tests.factories import make_dataset, make_page, make_user

pytestmark = [pytest.mark.privacy, pytest.mark.django_db]

PASSWORD = "a password for tests"


@pytest.fixture
def person(annotator):
    annotator.set_password(PASSWORD)
    annotator.save()
    return annotator


def sign_in(client, email, password=PASSWORD):
    client.post("/accounts/login/", {"login": email, "password": password})
    return client.get("/account/").status_code == 200


def choose_password(client, link, password):
    form = client.get(link, follow=True)
    client.post(form.request["PATH_INFO"], {"password1": password, "password2": password})


def test_signing_in_ignores_the_addresss_case_and_is_audited(client, person):
    assert sign_in(client, person.email.upper())
    assert Event.objects.get(actor=person).action == "signed in"


@pytest.mark.parametrize("path", ["/accounts/signup/", "/accounts/email/"])
def test_nobody_chooses_their_own_address(client, person, path):
    assert client.get(path).status_code == 404


def test_guessing_is_stopped_by_a_count_that_every_process_shares(client, person):
    for _ in range(5):
        assert not sign_in(client, person.email, "a guess")
    assert not sign_in(client, person.email)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {cache._table}")
    assert sign_in(client, person.email)


def test_switching_off_ends_a_session(client, admin, person):
    assert sign_in(client, person.email)
    other = type(client)()
    other.force_login(admin)
    other.post(f"/people/{person.pk}/change/", {"change": "switch_off"})
    assert client.get("/account/").status_code == 302
    assert not sign_in(client, person.email)


def test_an_admins_reset_link_works_once(client, admin, person):
    client.force_login(admin)
    link = client.post(f"/people/{person.pk}/reset-link/").context["link"]
    client.logout()
    choose_password(client, link, "the first new password")
    choose_password(client, link, "the second new password")
    assert sign_in(client, person.email, "the first new password")


def test_with_a_mail_server_people_reset_their_own_password(client, person, settings, mailoutbox):
    assert "Ask an admin" in client.get("/accounts/password/reset/").text
    settings.HAS_MAIL = True
    for email in (person.email, "stranger@example.com", User.objects.operator().email):
        client.post("/accounts/password/reset/", {"email": email})
    (letter,) = mailoutbox
    choose_password(client, re.search(r"http\S+/key/\S+", letter.body)[0], "a brand new password")
    assert sign_in(client, person.email, "a brand new password")


def test_the_first_admin_gets_every_role_and_what_was_imported_before(client):
    document = make_page(make_dataset(), uploader=User.objects.operator()).document
    link = invitations.first_admin_invitation().path
    fields = {"name": "Admin", "email": "admin@example.com"}
    assert "too common" in client.post(link, {**fields, "password": "1234567890"}).text
    assert client.post(link, {**fields, "password": PASSWORD}).url == "/"
    document.refresh_from_db()
    assert (document.uploader.email, document.uploader.roles) == ("admin@example.com", Role.values)
    assert client.get(link).status_code == 404


@pytest.mark.parametrize(("password", "status"), [("!", 200), ("a hash", 302)])
def test_turning_two_factor_on_asks_for_the_password_of_those_who_have_one(
    db, client, password, status
):
    client.force_login(make_user(Role.ANNOTATOR, password=password))
    assert client.get("/accounts/2fa/totp/activate/").status_code == status
