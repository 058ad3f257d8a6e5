import re

import pytest
from allauth.mfa.totp.internal import auth as totp
from django.core.cache import cache
from django.db import connection
from django.test import Client

from dropturk.accounts import actions, invitations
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


def test_switching_on_again_brings_no_session_or_reset_link_back(client, admin, person):
    assert sign_in(client, person.email)
    link = actions.password_reset_path(admin, person)
    actions.set_active(admin, person, False)
    actions.set_active(admin, person, True)
    assert client.get("/account/").status_code == 302
    choose_password(client, link, "the password of an intruder")
    assert sign_in(client, person.email)


@pytest.mark.django_db(transaction=True)
def test_turning_two_factor_on_makes_other_browsers_give_a_code(client, person):
    elsewhere = Client()
    assert sign_in(elsewhere, person.email)
    assert sign_in(client, person.email)
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    _, now, _ = sorted(totp.yield_hotp_counters_from_time())
    code = totp.format_hotp_value(totp.hotp_value(secret, now))
    client.post("/accounts/2fa/totp/activate/", {"code": code})

    assert client.get("/account/").status_code == 200
    assert elsewhere.get("/account/").status_code == 302
    again = elsewhere.post("/accounts/login/", {"login": person.email, "password": PASSWORD})
    assert again.url == "/accounts/2fa/authenticate/"


@pytest.mark.parametrize("second", ["by an admin", "by mail"])
def test_a_second_reset_link_ends_the_first(client, admin, person, settings, second):
    settings.HAS_MAIL = True
    first = actions.password_reset_path(admin, person)
    if second == "by mail":
        client.post("/accounts/password/reset/", {"email": person.email})
    else:
        actions.password_reset_path(admin, person)
    choose_password(client, first, "the first new password")
    assert sign_in(client, person.email)


def test_without_mail_a_stranger_cannot_end_an_admins_link(client, admin, person):
    link = actions.password_reset_path(admin, person)
    client.post("/accounts/password/reset/", {"email": person.email})
    choose_password(client, link, "the first new password")
    assert sign_in(client, person.email, "the first new password")


def test_a_former_admin_cannot_use_the_reset_link_that_they_made(client, admin, person):
    link = actions.password_reset_path(admin, person)
    actions.set_roles(make_user(Role.ADMIN), admin, [Role.MANAGER])
    choose_password(client, link, "the former admin's password")
    assert sign_in(client, person.email)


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
