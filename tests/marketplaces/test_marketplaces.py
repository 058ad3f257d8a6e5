"""What holds for both marketplaces, through their real clients."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from importlib import import_module

import pytest
from django.utils import timezone

from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.jobs.actions import (
    create_job,
    pause_job,
    pause_worker,
    resume_job,
    resume_worker,
    steer_job,
)
from dropturk.jobs.models import Job
from dropturk.jobs.reports.stages import Stage, stage
from dropturk.marketplaces import actions
from dropturk.marketplaces.models import Campaign
from dropturk.marketplaces.services import SERVICES
from dropturk.marketplaces.services.interface import ServiceError
from dropturk.workflows.reclassify import reclassify
from dropturk.workflows.retention import set_expiry
from tests.factories import make_pool
from tests.jobs.crew import assert_consistent
from tests.marketplaces.helpers import (
    SITE,
    TERMS,
    Visitor,
    crowd_job,
    do_batch,
    fresh,
    launch,
    reply_to,
    sync,
)

COST = {"mturk": Decimal("1.2"), "prolific": Decimal("1.428")}
only_mturk = pytest.mark.parametrize("market", ["mturk"], indirect=True)
only_prolific = pytest.mark.parametrize("market", ["prolific"], indirect=True)


@pytest.fixture
def job(manager, market):
    """Six words, which make three batches."""
    return crowd_job(manager, market.service)


def test_a_job_is_posted_worked_paid_and_taken_down(market, job):
    campaign = sync(launch(job))
    assert market.on_offer == 3

    references = [do_batch(market, person) for person in ("A1", "A2", "A1")]
    assert market.payments == []
    campaign = sync(sync(campaign))

    progress = fresh(job).progress
    assert sorted(market.payments) == references
    assert (progress.done, progress.spent) == (6, 3 * COST[market.service])
    assert sum(shift.pay for shift in job.hourly_work.all()) == progress.spent
    assert job.worker_records.filter(worker__is_outside=True).count() == 2
    assert campaign.is_settled
    assert (market.posted, market.on_offer) == (3, 0)
    assert_consistent(job)


def test_the_quote_has_fees_and_hourly_pay_and_posts_nothing(market, job):
    quote = actions.plan(job.owner, job, **TERMS, site=SITE, reward=Decimal(1), budget=Decimal(3))

    assert (quote.total, quote.campaign.hourly_pay) == (3 * COST[market.service], 12)
    assert quote.is_short
    assert (market.posted, Campaign.objects.count()) == (0, 0)


@pytest.mark.parametrize(
    ("terms", "message"),
    [({"budget": None}, "needs a budget"), ({"budget": 1}, "not cover"), ({"reward": 0}, "paid")],
)
def test_unsound_terms_are_refused(job, terms, message):
    with pytest.raises(Refused, match=message):
        launch(job, **terms)


def test_launching_twice_is_refused(job):
    launch(job)
    with pytest.raises(Refused, match="on offer already"):
        launch(job)


def test_the_budget_holds_until_it_is_raised(market, job):
    campaign = sync(launch(job, budget=Decimal(3)))
    assert market.on_offer == 2
    for person in ("A1", "A2"):
        do_batch(market, person)

    sync(sync(campaign))
    assert (market.posted, market.on_offer) == (2, 0)
    assert job.alerts.get().kind == "budget"

    steer_job(job.owner, fresh(job), priority=0, budget=Decimal(5))
    sync(campaign)
    assert (market.posted, market.on_offer) == (3, 1)


def test_a_lowered_budget_takes_the_offer_down(market, job):
    campaign = sync(launch(job))
    steer_job(job.owner, fresh(job), priority=0, budget=Decimal(2))
    assert sync(sync(campaign)).message == ""
    assert market.on_offer <= 1


def test_a_second_campaign_gets_only_what_the_first_left(market, job):
    first = sync(launch(job, budget=Decimal(3)))
    do_batch(market, "A1")
    actions.stop(job.owner, first)
    assert sync(sync(first)).is_settled

    sync(launch(job, budget=Decimal(3)))
    assert market.on_offer == 1


def test_pausing_the_job_pauses_the_offer(market, job):
    campaign = sync(launch(job))
    pause_job(job.owner, job)
    sync(campaign)
    assert market.on_offer == 0

    resume_job(job.owner, job)
    sync(campaign)
    assert market.on_offer == 3


@pytest.mark.parametrize(
    ("trouble", "message"),
    [("throttled", "limiting how often"), ("dead", "not answering"), ("broke", "Add funds")],
)
def test_trouble_pauses_the_job_with_a_plain_message(market, job, trouble, message):
    campaign = launch(job)
    market.trouble = trouble
    market.balance = 2 if trouble == "broke" else 1000
    sync(campaign)
    assert fresh(job).is_paused
    assert message in fresh(job).pause_reason

    market.trouble, market.balance = None, 1000
    resume_job(job.owner, job)
    assert sync(campaign).message == ""
    assert (market.posted, market.on_offer) == (3, 3)


class Crash(Exception):
    pass


@pytest.fixture
def crash_at_every_call(market, monkeypatch):
    """The process dies just before each new call, and then once more just after it."""
    adapter = import_module(f"dropturk.marketplaces.services.{market.service}")
    call, tries = adapter.call, []

    def crashing(*what, **how):
        tries.append((what, dict(how)))
        if tries.count((what, how)) == 1:
            raise Crash
        result = call(*what, **how)
        if tries.count((what, how)) == 2:
            getattr(market, "tokens", {}).clear()  # It stays down for over a day.
            raise Crash
        return result

    return lambda is_on: monkeypatch.setattr(adapter, "call", crashing if is_on else call)


def sync_through_trouble(campaign):
    for _ in range(100):
        Campaign.objects.update(attempts=0)
        with suppress(Crash):
            if not sync(campaign).message:
                return
        resume_job(campaign.job.owner, campaign.job)
    pytest.fail("No round got through.")


@pytest.mark.parametrize("trouble", ["crashes", "lost replies"])
def test_nothing_is_posted_or_paid_twice(market, manager, crash_at_every_call, trouble):
    def rough_round():
        crash_at_every_call(trouble == "crashes")
        market.trouble = "flaky" if trouble == "lost replies" else None
        sync_through_trouble(campaign)
        crash_at_every_call(False)
        market.trouble = None

    job = crowd_job(manager, market.service)
    campaign = launch(job, budget=Decimal(3))
    rough_round()
    assert (market.posted, market.on_offer) == (2, 2)

    references = [do_batch(market, person) for person in ("A1", "A2")]
    steer_job(manager, fresh(job), priority=0, budget=Decimal(10))
    rough_round()
    assert (market.posted, market.on_offer) == (3, 1)

    actions.stop(manager, campaign)
    rough_round()
    assert (market.posted, market.on_offer) == (3, 0)
    assert sorted(market.payments) == references
    assert fresh(job).progress.spent == 2 * COST[market.service]


def test_work_that_is_short_or_doubted_waits_for_a_manager(market, job):
    campaign = sync(launch(job))
    idle, _ = market.accept("IDLE")
    market.hand_in(idle)
    doubted = do_batch(market, "DOUBTED")
    pause_worker(job.owner, job.worker_records.get())

    sync(sync(campaign))
    waiting = {visit.reference: visit for visit in campaign.visits.undecided()}
    assert (waiting.keys(), market.payments) == ({idle, doubted}, [])

    with pytest.raises(Refused, match="Say why"):
        actions.decide(job.owner, waiting[idle], "rejected", "\0")
    actions.decide(job.owner, waiting[idle], "rejected", "No word was answered. " * 5)
    actions.decide(job.owner, waiting[doubted], "approved")
    with pytest.raises(Refused, match="not waiting"):
        actions.decide(job.owner, waiting[doubted], "approved")
    sync(campaign)
    assert market.payments == [doubted]
    assert campaign.visits.get(reference=idle).status == "rejected"
    assert fresh(job).progress.spent == COST[market.service]


def test_a_rejection_that_fails_goes_back_to_the_manager(market, job, monkeypatch):
    def refuse(visit):
        raise ServiceError("You have reached your limit of rejections.")

    campaign = sync(launch(job))
    market.hand_in(market.accept("IDLE")[0])
    actions.decide(job.owner, sync(campaign).visits.get(), "rejected", "Nothing was done. " * 6)
    monkeypatch.setattr(SERVICES[market.service], "carry_out", refuse)

    assert "limit of rejections" in sync(campaign).message
    assert campaign.visits.undecided().exists()


@pytest.mark.privacy
@pytest.mark.parametrize("cause", ["tightened", "expired"])
def test_outside_work_ends_with_the_data_sets_openness(market, job, background, cause):
    campaign = sync(launch(job))
    reference, url = market.accept("A1")
    late_url = market.accept("A2")[1]
    visitor = Visitor(url)
    first, second = visitor.take()
    visitor.sync(replies=[reply_to(first)])

    with background():
        if cause == "tightened":
            reclassify(job.owner, job.dataset, Privacy.INTERNAL)
        else:
            set_expiry(job.owner, job.dataset, timezone.now() - timedelta(seconds=1))
    answer = visitor.sync(want=20, renew=[second["lease"]], resume=[second["lease"]])
    assert (answer["items"], answer["held"], answer["supply"]) == ([], [], "barred")
    assert Visitor(late_url).entry.status_code == 403
    if cause == "expired":
        sync(campaign)
    assert market.on_offer == 0

    market.hand_in(reference)
    sync(campaign)
    assert market.payments == [reference]
    assert_consistent(job)


def test_withdrawn_words_can_go_to_an_inside_pool(market, job, annotator, background):
    sync(launch(job))
    do_batch(market, "A1")
    with background():
        reclassify(job.owner, job.dataset, Privacy.INTERNAL)

    inside = create_job(job.owner, job.dataset, job.template, make_pool(annotator), name="Inside")
    assert (inside.progress.tasks, job.answers.count()) == (4, 2)
    assert stage(Job.objects.get(pk=job.pk)) == Stage.WITHDRAWN


def test_a_visitor_cannot_be_checked_while_the_service_is_down(market, job):
    sync(launch(job))
    _, url = market.accept("A1")
    market.trouble = "dead"
    assert Visitor(url).entry.status_code == 503
    market.trouble = None
    assert Visitor(url).path == Visitor(url).path is not None


@only_prolific
def test_only_the_participant_of_a_live_submission_gets_work(market, job):
    sync(launch(job))
    reference, url = market.accept("A1")
    forged = [url.replace("=A1", "=A2"), url.replace(reference, "f" * 24), f"{url}/../../studies"]
    assert [Visitor(url).entry.status_code for url in forged] == [403] * 3

    market.submissions[reference]["study_id"], ours = (
        "another",
        market.submissions[reference].copy(),
    )
    assert Visitor(url).entry.status_code == 403
    market.submissions[reference] = ours | {"status": "RETURNED"}
    assert Visitor(url).entry.status_code == 403


@only_prolific
def test_a_participant_leaves_with_the_studys_code(market, job):
    sync(launch(job))
    visitor = Visitor(market.accept("A1")[1])
    visitor.work()

    [study] = market.studies.values()
    assert f"/submissions/complete?cc={study['completion_codes'][0]['code']}" in visitor.last_page
    assert study["description"] == "<p>Type &lt;b&gt;them&lt;/b&gt;.</p>"
    assert visitor.entry["X-Frame-Options"] == "DENY"


@only_prolific
def test_pay_under_prolifics_minimum_is_refused(job):
    with pytest.raises(Refused, match="minimum pay is 8 USD"):
        launch(job, reward=Decimal("0.66"))


def test_prolific_is_not_sent_to_a_site_that_nobody_can_reach(manager, settings, monkeypatch):
    settings.PROLIFIC_TOKEN = "dummy-token"
    monkeypatch.delattr("dropturk.marketplaces.services.prolific.call")
    with pytest.raises(Refused, match="could not reach"):
        launch(crowd_job(manager, "prolific"), site="http://localhost:8000")


@only_mturk
def test_mturk_needs_an_https_site(job):
    with pytest.raises(Refused, match="https"):
        launch(job, site="http://localhost")


@only_mturk
def test_a_preview_or_an_unheld_hit_leases_nothing(market, job):
    campaign = sync(launch(job))
    hit = next(iter(market.hits))

    preview = Visitor(f"{campaign.url}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId={hit}").entry
    forged = Visitor(f"{campaign.url}?assignmentId=X&hitId={hit}&workerId=A1").entry

    assert "Accept the task" in preview.text
    assert (forged.status_code, campaign.visits.count()) == (403, 0)
    for response in (preview, forged):
        assert "X-Frame-Options" not in response
        assert "frame-ancestors https://*.mturk.com" in response["Content-Security-Policy"]


@only_mturk
def test_garbled_parameters_and_a_foreign_submit_address_do_no_harm(market, job, settings):
    sync(launch(job))
    url = market.accept("A1")[1].replace("&hitId", "&amp;hitId").replace("=A1", "=A1,A1")
    visitor = Visitor(f"{url}&turkSubmitTo=https://elsewhere.example")
    visitor.work()
    assert f'action="{settings.MTURK_WORKER_URL}/mturk/externalSubmit"' in visitor.last_page
    assert not visitor.client.cookies


@only_mturk
def test_a_paused_worker_is_kept_out_by_a_qualification(market, job):
    campaign = sync(launch(job))
    do_batch(market, "A1")
    pause_worker(job.owner, job.worker_records.get())
    sync(campaign)
    assert market.accept("A1") is None

    resume_worker(job.owner, job.worker_records.get())
    sync(campaign)
    assert market.accept("A1")


@only_mturk
def test_hits_that_expire_untaken_are_replaced(market, job):
    campaign = sync(launch(job, budget=Decimal(4)))
    for hit in market.hits.values():
        hit["Expiration"] = 1
    sync(campaign)
    assert market.on_offer == 3
