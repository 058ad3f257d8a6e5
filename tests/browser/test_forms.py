from django.urls import reverse
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.jobs.models import Template
from tests.browser import journey
from tests.browser.clock import stop_clock
from tests.factories import make_dataset, make_page, make_user, picture
from tests.jobs.crew import start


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


def test_the_browser_asks_before_leaving_an_upload_unfinished(server, open_page):
    manager, questions = make_user(Role.MANAGER), []
    page, dataset = open_page(server, manager), make_dataset(manager)
    page.goto(f"/datasets/{dataset.pk}/")
    upload = reverse("datasets:upload", args=[dataset.pk])
    page.route(f"**{upload}", lambda _: None)  # It never arrives.
    page.on("dialog", lambda asked: (questions.append(asked.type), asked.accept()))
    files = journey.as_uploads({"total.png": picture("Total")})
    page.get_by_label("Files", exact=True).set_input_files(files)
    journey.press(page, "Upload")
    expect(page.get_by_text("Uploading")).to_be_visible()

    journey.follow(page, "Home")

    expect(page.get_by_role("heading", level=1)).to_contain_text("Welcome")
    assert questions == ["beforeunload"]
    assert not dataset.documents.exists()


def test_a_refresh_does_not_take_a_button_from_under_the_pointer(server, open_page):
    manager = make_user(Role.MANAGER)
    make_page(dataset := make_dataset(manager))
    job, _ = start(dataset)
    page = open_page(server, manager)
    stop_clock(page)
    page.goto(f"/jobs/{job.pk}/")
    page.get_by_role("button", name="Pause").hover()

    def press_meanwhile(refresh):
        page.mouse.down()
        refresh.continue_()

    with page.expect_response(f"**/jobs/{job.pk}/"):
        page.route(f"**/jobs/{job.pk}/", press_meanwhile, times=1)
        page.clock.fast_forward(5000)
    expect(page.locator("#live.htmx-request")).to_have_count(0)
    page.mouse.up()

    expect(page.get_by_role("button", name="Resume")).to_be_visible()
