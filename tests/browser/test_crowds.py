"""Crowd workers in a real browser. The marketplaces are fakes on loopback."""

from urllib.parse import urlencode

import pytest
from django.test import override_settings
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from tests.browser.server import Server
from tests.factories import make_dataset, make_page, make_user
from tests.marketplaces.fakes.mturk import FakeMTurk
from tests.marketplaces.fakes.prolific import FakeProlific
from tests.marketplaces.helpers import SITE, crowd_job, launch, sync
from tests.ops.services import wait_until


@pytest.fixture(scope="module")
def world(chromium, tmp_path_factory):
    with FakeMTurk() as mturk, FakeProlific() as prolific:
        names = mturk.environment | prolific.environment
        env = {f"DROPTURK_{name}": value for name, value in names.items()}
        home = tmp_path_factory.mktemp("crowds") / "home"
        with Server(home, no_proxy="127.0.0.1", **env) as running:
            yield running, mturk, prolific, names


@pytest.fixture
def site(world, django_db_blocker, monkeypatch):
    server, server.mturk, server.prolific, names = world
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with django_db_blocker.unblock(), server.database(), override_settings(**names):
        yield server


def type_words(bench, count):
    for done in range(count):
        expect(bench.locator("#bench[data-state=working]")).to_be_visible()
        expect(bench.locator("#count")).to_have_text(str(done))
        expect(bench.locator("#left")).to_have_text(str(count - done))
        bench.locator("#answer").fill("word")
        bench.locator("#answer").press("Enter")
    expect(bench.get_by_role("heading", name="Thank you")).to_be_visible()


def test_a_hit_is_previewed_and_done_inside_another_sites_frame(site, open_page):
    mturk = site.mturk
    campaign = launch(crowd_job(make_user(Role.MANAGER), "mturk", 2))
    wait_until(lambda: mturk.on_offer)
    mturk.site = (SITE, site.url)
    page = open_page(site)
    frame = page.frame_locator("iframe")

    def show(url):
        page.goto(f"{mturk.environment['MTURK_WORKER_URL']}/?{urlencode({'frame': url})}")

    show(f"{campaign.url}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    expect(frame.get_by_text("Accept the task to begin")).to_be_visible()
    reference, url = mturk.accept("A1")
    show(url)
    type_words(frame, 2)
    frame.get_by_role("button", name="Submit to Mechanical Turk").click()
    expect(frame.get_by_role("heading", name="HIT submitted")).to_be_visible()

    assert page.context.cookies() == []
    until_paid(campaign, mturk, reference)


def until_paid(campaign, market, reference):
    """The server's own scheduler may have the round in hand."""
    wait_until(lambda: sync(campaign) and market.payments)
    assert market.payments == [reference]


def test_a_participant_is_sent_back_to_prolific_with_the_code(site, open_page):
    job = crowd_job(make_user(Role.MANAGER), "prolific", 2)
    campaign = launch(job, site=site.url)
    wait_until(lambda: site.prolific.on_offer)
    reference, url = site.prolific.accept("P1")
    page = open_page(site)
    page.context.route("https://*.prolific.com/**", lambda route: route.fulfill(body="Back"))

    page.goto(url)
    type_words(page, 2)
    page.get_by_role("link", name="Finish on Prolific").click()

    expect(page).to_have_url(f"https://app.prolific.com/submissions/complete?cc={campaign.code}")
    site.prolific.hand_in(reference)
    until_paid(campaign, site.prolific, reference)


def test_from_a_new_job_to_a_checked_code(site, open_page, check_page):
    manager = make_user(Role.MANAGER)
    dataset = make_dataset(manager, privacy=Privacy.PUBLIC)
    make_page(dataset, ["Mail", "a@example.com", "Call", "202-555-0143"])
    page = open_page(site, manager)
    page.goto(f"/jobs/new/{dataset.pk}/")
    page.get_by_label("Open link").check()
    page.get_by_role("button", name="Start the job").click()

    page.get_by_role("link", name="Look at them").click()
    page.get_by_label("a@example.com").check()
    check_page(page, "crowds-held")
    page.get_by_role("button", name="Release the ticked words").click()

    page.get_by_role("link", name="Crowd", exact=True).click()
    page.get_by_label("Pay for a batch").fill("0.50")
    page.get_by_label("Budget cap").fill("10")
    page.get_by_role("button", name="See the cost").click()
    expect(page.get_by_text("15.00")).to_be_visible()
    check_page(page, "crowds-launch")
    page.get_by_role("button", name="Launch").click()

    volunteer = open_page(site)
    volunteer.goto(page.get_by_label("Link for workers").input_value())
    check_page(volunteer, "crowds-welcome")
    volunteer.get_by_role("button", name="Start a batch").click()
    type_words(volunteer, 3)
    code = volunteer.locator("#code").inner_text()
    check_page(volunteer, "crowds-done")

    page.reload()
    check_page(page, "crowds-campaign")
    page.get_by_role("link", name="Crowds").click()
    page.get_by_label("Completion code").fill(code)
    check_page(page, "crowds-index")
    page.get_by_role("button", name="Check").click()
    check_page(page, "crowds-batch")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("approved already")).to_be_visible()
