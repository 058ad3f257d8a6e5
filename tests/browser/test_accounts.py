import re

from allauth.mfa.totp.internal.auth import (
    format_hotp_value,
    hotp_value,
    yield_hotp_counters_from_time,
)
from playwright.sync_api import expect

from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import Privacy, barrier

PASSWORD = "a password for tests"


def join(page, link, name, email=None):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    if email:
        page.get_by_label("E-mail address").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("navigation", name="Main")).to_contain_text(name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def test_from_an_empty_home_to_an_annotator_cleared_for_confidential_work(
    empty_server, open_page, check_page
):
    admin = open_page(empty_server)
    admin.goto(empty_server.first_admin_link)
    check_page(admin, "join")
    join(admin, empty_server.first_admin_link, "First admin", "admin@example.com")
    check_page(admin, "home")
    follow(admin, "NDA")
    follow(admin, "Publish the NDA")
    press(admin, "Publish")
    follow(admin, "Pools")
    follow(admin, "New pool")
    admin.get_by_label("Name").fill("Contractors")
    check_page(admin, "new-pool")
    press(admin, "Create pool")
    follow(admin, "Invite someone")
    admin.get_by_label("E-mail address").fill("Annotator@Example.com")
    press(admin, "Make the invitation")
    link = admin.get_by_label("Invitation link").input_value()

    annotator = open_page(empty_server)
    join(annotator, link, "Annotator")
    follow(annotator, "NDA")
    check_page(annotator, "nda")
    annotator.get_by_label("Your full name").fill("Annotator")
    annotator.get_by_label("I have read").check()
    press(annotator, "Sign")
    person, pool = (
        User.objects.get(email="annotator@example.com"),
        Pool.objects.get(name="Contractors"),
    )
    assert "two-factor" in barrier(Privacy.CONFIDENTIAL, user=person, pool=pool)

    annotator.goto("/accounts/2fa/totp/activate/")
    annotator.get_by_label("Password").fill(PASSWORD)
    press(annotator, "Confirm")
    secret = annotator.get_by_label("Authenticator secret").input_value().strip()
    check_page(annotator, "two-factor")
    counter = sorted(yield_hotp_counters_from_time())[1]
    annotator.get_by_label("Authenticator code").fill(
        format_hotp_value(hotp_value(secret, counter))
    )
    press(annotator, "Activate")
    expect(annotator.get_by_label("Unused codes")).to_have_value(re.compile(r"\d{8}"))
    assert barrier(Privacy.CONFIDENTIAL, user=person, pool=pool) is None

    admin.goto(f"/pools/{pool.pk}/")
    check_page(admin, "pool")
    follow(admin, "Annotator")
    check_page(admin, "person")
    press(admin, "Make a password reset link")
    visitor = open_page(empty_server)
    visitor.goto(admin.get_by_label("Password reset link").input_value())
    for field in visitor.locator("[type=password]").all():
        field.fill("another long password")
    press(visitor, "Change Password")
    visitor.goto("/")
    check_page(visitor, "sign-in")
    visitor.get_by_label("Email").fill("annotator@example.com")
    visitor.get_by_label("Password").fill("another long password")
    press(visitor, "Sign in")
    expect(visitor.get_by_role("heading")).to_contain_text(["Two-Factor"])
    assert "Traceback" not in empty_server.output
