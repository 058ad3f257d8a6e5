from playwright.sync_api import expect

from dropturk.accounts.models import Role
from tests.factories import make_user


def test_a_token_is_made_tried_in_the_reference_and_revoked(server, open_page, check_page):
    engineer = make_user(Role.ENGINEER, Role.MANAGER, password="!")
    page, asked = open_page(server, engineer), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/tokens/")
    page.get_by_label("Name").fill("Nightly export")
    page.get_by_role("button", name="Make the token").click()
    secret = page.get_by_role("textbox", name="Token").input_value()
    check_page(page, "token")

    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize").click()
    page.get_by_role("textbox").fill(secret)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").click()
    page.get_by_role("link", name="me", exact=True).click()
    page.get_by_role("link", name="/api/v1/me").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.get_by_text(engineer.email)).to_be_visible()
    assert [url for url in asked if not url.startswith((server.url, "data:", "blob:"))] == []

    page.goto("/tokens/")
    check_page(page, "tokens")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
