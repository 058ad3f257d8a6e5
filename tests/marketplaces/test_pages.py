"""A manager's way from a new job to a paid batch."""

import re

import pytest

from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Hold
from dropturk.marketplaces.models import Campaign
from dropturk.web.crowds.forms import BATCHES
from tests.factories import make_dataset, make_page
from tests.marketplaces.helpers import TERMS, Visitor, crowd_job, fresh, launch
from tests.web.managing import downloaded, url

FORM = TERMS | {"reward": "1.00", "budget": "20", "starts_an_hour": 50}
DETAILS = ["Mail", "someone@example.com", "or", "202-555-0143", "item", "9556001234567"]


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


def test_only_configured_services_are_offered(client, manager, settings):
    page = url("jobs:new", make_dataset(manager, privacy=Privacy.PUBLIC))
    settings.PROLIFIC_TOKEN = "dummy-token"
    assert "Prolific" in client.get(page).text
    settings.PROLIFIC_TOKEN = ""
    offered = client.get(page).text
    assert "Open link" in offered
    assert "Prolific" not in offered
    assert "Mechanical Turk" not in offered
    assert "2026-09-30" in client.get(url("crowds:index")).text


def test_launching_takes_terms_whose_cost_has_been_shown(client, manager):
    job = crowd_job(manager, "link")
    page = url("crowds:campaign", job)
    assert "not on offer" in client.get(url("jobs:detail", job)).text

    quoted = client.post(page, FORM).text
    assert "12.00" in quoted
    assert "Anyone may read the job’s instructions" in quoted
    seal = re.search(r'name="launch" value="(.+?)"', quoted)[1]
    assert "60.00" in client.post(page, FORM | {"reward": "5.00", "launch": seal}).text
    assert not Campaign.objects.exists()

    launched = client.post(page, FORM | {"launch": seal}, follow=True).text
    assert Campaign.objects.get().url in launched
    assert "not on offer" not in client.get(url("jobs:detail", job)).text


def test_crowd_workers_appear_in_the_jobs_figures_and_the_list_of_batches(client, manager):
    job = crowd_job(manager, "link")
    campaign = launch(job)
    visitor = Visitor(campaign.url, post=True)
    visitor.work()
    worker = campaign.visits.get().worker

    [row] = downloaded(client.get(url("crowds:campaign", job) + "?csv"))
    assert (row["reference"], row["answers"], row["pay"]) == (visitor.code, "2", "1.00")
    for page in (url("jobs:detail", job), url("workers:list"), url("workers:detail", worker)):
        assert worker.name in client.get(page).text


def test_a_batch_that_waits_for_a_decision_needs_attention_even_in_a_finished_job(client, manager):
    job = crowd_job(manager, "link", readings=2)
    campaign = launch(job)
    Visitor(campaign.url, post=True).work()
    pages, notice = [url("jobs:overview"), url("jobs:detail", job)], "1 batch to approve or reject"
    assert [notice in client.get(page).text for page in pages] == [True, True]

    client.post(url("crowds:batch", campaign.visits.get()), {"approve": "1"})
    assert [notice in client.get(page).text for page in pages] == [False, False]


def test_a_worker_is_told_where_each_of_their_batches_ends(manager):
    campaign = launch(crowd_job(manager, "link"))
    first = Visitor(campaign.url, post=True)
    assert first.sync()["standing"]["goal"] == 2
    first.work()
    standing = Visitor(campaign.url, first.client, post=True).sync()["standing"]
    assert (standing["answers"], standing["goal"]) == (2, 4)


def test_every_kind_of_task_has_a_batch_to_propose():
    assert BATCHES.keys() == KINDS.keys()


def test_held_words_are_released_by_tick_or_by_kind_or_left_to_another_job(client, manager):
    job = crowd_job(manager, "link", DETAILS)
    page = url("crowds:held", job)
    assert "someone@example.com" in client.get(page).text
    assert Event.objects.filter(action="saw", actor=manager).exists()
    assert client.post(page, {"all": ""}).status_code == 400

    client.post(page, {"word": Hold.objects.get(looks_like="email").pk})
    client.post(f"{page}?kind=number", {"all": ""})
    assert (fresh(job).progress.held, fresh(job).progress.open) == (1, 5)

    moved = client.post(url("crowds:give_back", job), {"held": "1"}, follow=True)
    assert "has 1 word with no label" in moved.text
    assert fresh(job).progress.tasks == 5


@pytest.mark.privacy
def test_a_manager_cannot_release_words_of_a_data_set_not_given_to_them(client, manager):
    dataset = make_dataset(manager, privacy=Privacy.PUBLIC)
    make_page(dataset, DETAILS)
    job = crowd_job(manager, "link", dataset=dataset)
    dataset.staff.clear()

    assert client.post(url("crowds:held", job) + "?kind=email", {"all": ""}).status_code == 404
    assert not Hold.objects.filter(is_released=True).exists()
