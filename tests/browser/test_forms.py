from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.jobs.models import Template
from tests.factories import make_user, picture


def test_a_templates_examples_outlast_an_error(server, open_page, check_page):
    page = open_page(server, make_user(Role.MANAGER))
    page.goto("/templates/new/?kind=transcribe")
    page.get_by_label("Name").fill("Amounts with examples")
    page.get_by_label("Pattern").fill("(1")
    files = [{"name": f"{n}.png", "mimeType": "image/png", "buffer": picture(n)} for n in "12"]
    page.get_by_label("Add example images").set_input_files(files)
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_text("missing )")).to_be_visible()
    expect(page.get_by_label("Pattern")).to_be_focused()
    check_page(page, "template-error")
    page.get_by_label("Pattern").fill("1")
    page.get_by_role("button", name="Save").dblclick()

    expect(page.get_by_text("Saved version 1.")).to_be_visible()
    assert Template.objects.get(name="Amounts with examples").examples.count() == 2


def test_reloading_the_page_of_a_new_token_makes_no_other(server, open_page):
    manager = make_user(Role.MANAGER, password="!")
    page = open_page(server, manager)
    page.goto("/tokens/")
    page.get_by_label("Name").fill("Pipeline")
    page.get_by_role("button", name="Make the token").click()
    expect(page.get_by_role("button", name="Copy")).to_be_visible()
    page.reload()
    assert manager.tokens.count() == 1
