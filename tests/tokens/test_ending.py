import pytest
from django.contrib.auth.hashers import make_password

from dropturk.accounts.actions import password_reset_path, remove_mfa, set_active
from dropturk.tokens.actions import create_token, find_token
from dropturk.tokens.models import Token

pytestmark = pytest.mark.privacy

OLD, NEW = "a long enough password", "another long password"


@pytest.fixture
def secret(engineer):
    engineer.set_password(OLD)
    engineer.save()
    return create_token(engineer, "Nightly", ["engineer"])[1]


def change_password(client, admin, person):
    client.force_login(person)
    form = {"oldpassword": OLD, "password1": NEW, "password2": NEW}
    client.post("/accounts/password/change/", form)


def use_a_reset_link(client, admin, person):
    page = client.get(password_reset_path(admin, person)).url
    client.post(page, {"password1": NEW, "password2": NEW})


def lose_the_phone(client, admin, person):
    remove_mfa(admin, person)


def switch_off_and_on(client, admin, person):
    set_active(admin, person, False)
    set_active(admin, person, True)


@pytest.mark.parametrize(
    "secure", [change_password, use_a_reset_link, lose_the_phone, switch_off_and_on]
)
def test_securing_an_account_ends_its_tokens_but_not_later_ones(
    client, admin, engineer, secret, secure
):
    secure(client, admin, engineer)
    later, later_secret = create_token(engineer, "Afterwards", ["engineer"])
    assert find_token(secret) is None
    assert find_token(later_secret) == Token.objects.visible_to(engineer).get() == later


def test_a_password_that_is_only_hashed_anew_ends_none(engineer, secret):
    engineer.password = make_password(OLD)
    engineer.save()
    assert find_token(secret)
