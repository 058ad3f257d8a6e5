from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import Split
from tests.factories import give_label, make_dataset, make_page, make_user
from tests.predictions.stand_in import StandIn


def test_an_endpoint_is_added_and_then_votes(server, open_page, check_page):
    owner = make_user(Role.ADMIN, Role.ENGINEER)
    dataset = make_dataset(owner, privacy=Privacy.PUBLIC)
    give_label(make_page(dataset, ["Total"], split=Split.TEST).crops.get(), "Total")
    page = open_page(server, owner)
    with StandIn() as stand_in:
        stand_in.teach({"Total": "Total"})
        page.goto("/endpoints/")
        page.get_by_role("link", name="OpenAI-compatible endpoint").click()
        page.get_by_label("Name", exact=True).fill("Vision in a browser")
        page.get_by_role("textbox", name="Address").fill(f"{stand_in.url}/v1")
        page.get_by_label("The model's name there").fill("vision-1")
        check_page(page, "endpoint-new")
        page.get_by_role("button", name="Try it and add it").click()
        expect(page.get_by_text("it read “Total 12.50”")).to_be_visible()
        check_page(page, "endpoint")

        page.goto("/models/pre-reading/")
        page.get_by_role("link", name=dataset.name).click()
        page.get_by_label("Second vote").select_option(label="Vision in a browser")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("100.0%")).to_be_visible()
        check_page(page, "prereading")

    page.goto("/models/pre-reading/")
    check_page(page, "prereadings")
    page.goto("/models/")
    page.get_by_role("link", name="Vision in a browser").click()
    check_page(page, "outside-model")
    page.goto("/endpoints/")
    check_page(page, "endpoints")
