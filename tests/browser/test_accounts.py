import re

from allauth.mfa.totp.internal import auth as totp
from playwright.sync_api import expect

from dropturk.accounts import actions, pools
from dropturk.accounts.models import Nda, Role, User
from dropturk.accounts.privacy import Privacy, barrier
from tests.browser.journey import PASSWORD, follow, invite, join, press, sign_nda
from tests.factories import make_user


def code_for(secret):
    _, now, _ = sorted(totp.yield_hotp_counters_from_time())
    return totp.format_hotp_value(totp.hotp_value(secret, now))


def test_an_annotator_is_cleared_for_confidential_work_and_recovers_a_lost_password(
    server, open_page, check_page
):
    boss = make_user(Role.ADMIN)
    pool = pools.create_pool(boss, "Two-factor contractors")
    if not Nda.current():
        actions.publish_nda(boss, "Tell nobody.")
    admin = open_page(server, boss)
    admin.goto("/")
    link = invite(admin, "Careful@Example.com", pool=pool.name)
    annotator = join(open_page(server), link, "Careful annotator")
    check_page(annotator, "home")
    sign_nda(annotator, "Careful annotator")
    person = User.objects.get(email="careful@example.com")
    assert "two-factor" in barrier(Privacy.CONFIDENTIAL, user=person, pool=pool)

    follow(annotator, "Careful annotator", "Two-factor sign-in", "Activate")
    annotator.get_by_label("Password").fill(PASSWORD)
    press(annotator, "Confirm")
    secret = annotator.get_by_label("Authenticator secret").input_value().strip()
    annotator.get_by_label("Authenticator code").fill(code_for(secret))
    press(annotator, "Activate")
    expect(annotator.get_by_label("Unused codes")).to_have_value(re.compile(r"\d{8}"))
    recovery_code = annotator.get_by_label("Unused codes").input_value().split()[0]
    assert barrier(Privacy.CONFIDENTIAL, user=person, pool=pool) is None

    follow(admin, "Pools", pool.name, "Careful annotator")
    check_page(admin, "person")
    press(admin, "Make a password reset link")
    visitor = open_page(server)
    visitor.goto(admin.get_by_label("Password reset link").input_value())
    for field in visitor.locator("[type=password]").all():
        field.fill("another long password")
    press(visitor, "Change Password")
    visitor.goto("/")
    check_page(visitor, "sign-in")
    visitor.get_by_label("E-mail address").fill("careful@example.com")
    visitor.get_by_label("Password").fill("another long password")
    press(visitor, "Sign in")
    visitor.get_by_label("Code").fill(recovery_code)
    press(visitor, "Sign In")
    expect(visitor.get_by_role("heading", level=1)).to_contain_text("Welcome")
