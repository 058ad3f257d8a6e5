import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from dropturk.jobs.actions.guidelines import revise_instructions
from dropturk.jobs.actions.workers import pause_worker
from dropturk.jobs.models import Answer, Template
from dropturk.marketplaces import actions
from tests.jobs.crew import add_gold, words
from tests.marketplaces.helpers import Visitor, crowd_job, fresh, launch, reply_to, sync


def start(campaign, client=None):
    return Visitor(campaign.url, client, post=True)


def test_following_the_link_begins_nothing(manager):
    campaign = launch(crowd_job(manager, "link"))
    assert "Start a batch" in Visitor(campaign.url).entry.text
    assert not campaign.visits.exists()


def test_each_batch_ends_in_its_own_code_which_is_good_once(manager, client):
    campaign = launch(crowd_job(manager, "link"))
    first, second = start(campaign), start(campaign)
    assert 'id="code"' not in first.last_page
    assert len(first.work()) == len(second.work()) == 2
    assert first.code != second.code

    client.force_login(manager)
    page = client.get("/crowds/", {"code": f" {first.code.lower()} "}, follow=True)
    assert "2 of 2" in page.text
    page = client.post(page.request["PATH_INFO"], {"approve": "1"}, follow=True)
    assert "approved already" in page.text
    assert "No batch" in client.get("/crowds/", {"code": "ABCDEFGHJK"}).text
    assert fresh(campaign.job).progress.spent == 2


def test_a_returning_browser_does_not_second_its_own_answers(manager):
    campaign, browser = launch(crowd_job(manager, "link", 2, overlap=2)), Client()
    seen = start(campaign, browser).work()

    assert start(campaign, browser).entry.status_code == 403
    assert sorted(start(campaign).work()) == sorted(seen)
    assert fresh(campaign.job).progress.done == 2


def test_a_crowd_gets_the_same_gold_and_qualification(manager):
    dataset = crowd_job(manager, "link").dataset
    actions.give_back(manager, dataset.jobs.get())
    add_gold(dataset, words(3, "gold"))
    job = crowd_job(manager, "link", dataset=dataset, qualification=2)

    seen = start(launch(job, size=4)).work()

    assert [word[:4] for word in seen[:2]] == ["gold", "gold"]
    assert job.worker_records.get().gold_right >= 2


def test_answers_sent_twice_count_once(manager):
    campaign = launch(crowd_job(manager, "link"))
    visitor = start(campaign)
    replies = [reply_to(visitor.take(1)[0])]
    for _ in range(2):
        assert visitor.sync(replies=replies)["receipts"][0]["refusal"] == ""
    assert campaign.visits.get().answers == Answer.objects.count() == 1


def test_a_replaced_or_stopped_link_admits_nobody(manager):
    campaign = launch(crowd_job(manager, "link"))
    old_url, working = campaign.url, start(campaign)
    actions.replace_link(manager, campaign)
    assert "no longer on offer" in Visitor(old_url, post=True).entry.text
    assert start(campaign).path

    actions.stop(manager, campaign)
    assert start(campaign).entry.status_code == 403
    assert working.take() == []


def test_starts_from_one_address_are_limited(manager):
    campaign = launch(crowd_job(manager, "link"), starts_an_hour=2)
    assert [start(campaign).entry.status_code for _ in range(3)] == [302, 302, 429]
    assert start(campaign, Client(REMOTE_ADDR="127.0.0.2")).path


def test_skipping_cannot_page_through_a_job(manager):
    campaign = launch(crowd_job(manager, "link", 130), size=5)
    visitor, items, shown = start(campaign), [], 0
    while items := visitor.sync(want=20, skip=[item["lease"] for item in items])["items"]:
        shown += len(items)
    assert shown == 115
    assert not campaign.visits.get().is_complete


def test_the_budget_counts_batches_under_way_until_they_are_abandoned(manager):
    campaign = launch(crowd_job(manager, "link"), budget=Decimal(1))
    idler = start(campaign)
    assert start(campaign).entry.status_code == 403

    campaign.visits.update(started_at=timezone.now() - timedelta(hours=1))
    sync(campaign)
    assert len(start(campaign).work()) == 2
    assert idler.take() == []
    assert fresh(campaign.job).progress.spent == 1


def run_out_the_time(campaign):
    campaign.visits.update(started_at=timezone.now() - timedelta(hours=1))
    sync(campaign)


def test_whoever_comes_back_late_gets_a_code_for_what_they_answered(manager):
    campaign, browser = launch(crowd_job(manager, "link")), Client()
    assert "You have 25 minutes" in Visitor(campaign.url).entry.text
    visitor = start(campaign, browser)
    visitor.sync(replies=[reply_to(visitor.take(1)[0])])
    run_out_the_time(campaign)

    batch = campaign.visits.undecided().get()
    assert (visitor.code, batch.is_complete) == (batch.reference, False)
    assert fresh(campaign.job).progress.spent == 1
    old_url = campaign.url
    actions.replace_link(manager, campaign)
    for url in (old_url, campaign.url):
        way_back = re.search(r'href="(\S+/done/)"', Visitor(url, browser).entry.text)[1]
        assert batch.reference in browser.get(way_back).text
    assert "/done/" not in Visitor(campaign.url).entry.text


def test_answers_that_arrive_after_the_time_earn_a_code_too(manager):
    campaign = launch(crowd_job(manager, "link"))
    visitor = start(campaign)
    unsent = reply_to(visitor.take(1)[0])
    run_out_the_time(campaign)
    visitor.sync(replies=[unsent])
    assert visitor.code == campaign.visits.undecided().get().reference


def test_a_paused_typists_half_batch_is_not_called_whole(manager, client):
    campaign = launch(crowd_job(manager, "link"))
    visitor = start(campaign)
    visitor.sync(replies=[reply_to(visitor.take(1)[0])])
    pause_worker(manager, campaign.job.worker_records.get())
    assert visitor.take() == []

    batch = campaign.visits.undecided().get()
    assert not batch.is_complete
    client.force_login(manager)
    page = client.get("/crowds/", {"code": visitor.code}, follow=True).text
    assert "1 of 2; they were paused" in page


def test_the_overview_counts_each_jobs_undecided_batches(manager, client):
    campaigns = [launch(crowd_job(manager, "link")) for _ in range(3)]
    for campaign, batches in zip(campaigns, (2, 1, 0), strict=True):
        for _ in range(batches):
            start(campaign).work()
    start(campaigns[1])  # This one is not handed in.
    client.force_login(manager)
    counted = client.get(reverse("jobs:overview")).context["undecided_batches"]
    assert counted == [(campaigns[0].job, 2), (campaigns[1].job, 1)]


def test_committed_counts_earlier_offers(manager, client):
    job = crowd_job(manager, "link")
    first = launch(job, reward=Decimal(3))
    start(first).work()
    actions.stop(manager, first)
    start(launch(job)).work()
    client.force_login(manager)
    assert client.get(reverse("crowds:campaign", args=[job.pk])).context["committed"] == 4


def test_volunteers_need_no_budget(manager):
    campaign = launch(crowd_job(manager, "link"), reward=Decimal(0), budget=None, size=9)
    assert len(start(campaign).work()) == 6
    assert campaign.visits.get().is_complete


@pytest.mark.privacy
def test_an_altered_token_opens_nothing(manager, client):
    campaign = launch(crowd_job(manager, "link"))
    path, other = start(campaign).path, start(campaign).path
    forged = f"{other.partition('.')[0]}.{path.partition('.')[2]}"
    assert client.get(forged).status_code == client.post(f"{forged}sync").status_code == 404


@pytest.mark.privacy
def test_a_crowd_never_gets_instructions_that_were_revised_away(manager):
    job = crowd_job(manager, "link")
    Template.objects.update(instructions="For our client Zqxj")
    revise_instructions(manager, job := fresh(job), "Type the word")
    campaign, browser = launch(job), Client()
    for shown in browser.get(campaign.url), browser.post(campaign.url, follow=True):
        assert ("Type the word" in shown.text, "Zqxj" in shown.text) == (True, False)
