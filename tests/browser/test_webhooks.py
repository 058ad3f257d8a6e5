from playwright.sync_api import expect

from dropturk.accounts.models import Role
from tests.factories import make_user
from tests.webhooks.receiver import Receiver


def test_an_address_is_allowed_and_a_test_event_reaches_it(server, open_page, check_page):
    page = open_page(server, make_user(Role.ADMIN, Role.MANAGER, Role.ENGINEER))
    page.on("dialog", lambda dialog: dialog.accept())
    with Receiver() as receiver:
        page.goto("/webhooks/")
        check_page(page, "webhooks-none")
        page.get_by_role("link", name="Allow an address").click()
        page.get_by_role("textbox", name="Address").fill(receiver.origin)
        page.get_by_role("button", name="Allow").click()
        check_page(page, "webhook-addresses")

        page.goto("/webhooks/")
        page.get_by_role("textbox", name="Address").fill(f"{receiver.origin}/hook")
        page.get_by_role("button", name="Add the webhook").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("204 No Content")).to_be_visible()
        check_page(page, "webhook")

    page.get_by_role("button", name="Switch off").click()
    page.get_by_role("button", name="Switch on").click()
    page.goto("/webhooks/")
    check_page(page, "webhooks")
    page.get_by_role("link", name="/hook").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("The webhook is deleted.")).to_be_visible()
