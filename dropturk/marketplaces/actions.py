"""What a manager does with a crowd. The service hears of it in the next round of `syncing`."""

import uuid
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.validators import require_valid
from dropturk.base.work import UNFINISHED, Status
from dropturk.datasets.models import Dataset
from dropturk.jobs import actions as job_actions
from dropturk.jobs.actions import require_manager_of, resume_job, steer_job
from dropturk.jobs.models import Hold, Job
from dropturk.marketplaces import audited, money
from dropturk.marketplaces.crowds import service_of
from dropturk.marketplaces.models import Campaign, Crowd, Visit

LONGEST_REASON = 1000


def plan(actor: User, job: Job, *, budget: Decimal | None, **terms: Any) -> money.Quote:
    """Price a campaign without saving or posting anything. `terms` are fields of `Campaign`."""
    require_manager_of(actor, job)
    if not (crowd := Crowd.objects.filter(pool__jobs=job).first()):
        raise Refused("This job is not for an outside crowd.")
    job = Job.objects.get(pk=job.pk)
    job.budget = budget
    campaign = Campaign(job=job, crowd=crowd, **terms)
    service = service_of(campaign)
    _require_launchable(campaign)
    require_valid(campaign, "site", "title", "description", "size", "minutes", "reward", *terms)
    if not service.is_configured():
        raise Refused(f"{service.label} is not set up on this server.")
    if service.is_marketplace and not campaign.reward:
        raise Refused(f"Work on {service.label} has to be paid.")
    campaign.cost = service.price(campaign)
    quote = money.quote(campaign)
    if campaign.cost and budget is None:
        raise Refused(f"Paid work needs a budget cap. This job may cost about {quote.total:,.2f}.")
    if not quote.affordable:
        raise Refused(f"The budget does not cover one more batch, at {campaign.cost:,.2f}.")
    return quote


def _require_launchable(campaign: Campaign) -> None:
    if campaign.must_withdraw:
        raise Refused("Outside crowds get only public data that has not expired.")
    if campaign.job.campaigns.live().exists():
        raise Refused("This job is on offer already.")
    if not campaign.job.progress.open:
        raise Refused("This job has nothing open to offer.")


def launch(actor: User, job: Job, *, budget: Decimal | None, **terms: Any) -> Campaign:
    # Priced first, so that no transaction waits on the service.
    campaign = plan(actor, job, budget=budget, **terms).campaign
    with transaction.atomic():
        Dataset.objects.select_for_update(no_key=True).get(pk=job.dataset_id)
        campaign.job = job = Job.objects.get(pk=job.pk)
        _require_launchable(campaign)
        steer_job(actor, job, priority=job.priority, budget=budget)
        if job.is_paused:
            resume_job(actor, job)
        campaign.save()
        campaign.enqueue()
        record(actor, audited.LAUNCHED, campaign, job=job.pk, cost=str(campaign.cost))
    return campaign


def nudge(campaign: Campaign) -> None:
    """Ask for another round. One that is under way keeps its claim, so two never run at once."""
    resting = Campaign.objects.filter(pk=campaign.pk).exclude(status__in=UNFINISHED)
    if resting.update(status=Status.WAITING, attempts=0, due_at=timezone.now()):
        campaign.enqueue()


def stop(actor: User, campaign: Campaign) -> None:
    require_manager_of(actor, campaign.job)
    end_campaign(actor, campaign)


@transaction.atomic
def end_campaign(actor: User, campaign: Campaign) -> None:
    """No more words are served from now on. Work that was done is still collected and paid."""
    if Campaign.objects.filter(pk=campaign.pk, stopped_at=None).update(stopped_at=timezone.now()):
        record(actor, audited.STOPPED, campaign, job=campaign.job_id)
        nudge(campaign)


@transaction.atomic
def replace_link(actor: User, campaign: Campaign) -> None:
    """The old link starts no more batches. Those begun with it can be finished."""
    require_manager_of(actor, campaign.job)
    if service_of(campaign).is_marketplace:
        raise Refused("Only an open link can be replaced.")
    campaign.key = uuid.uuid4()
    campaign.save(update_fields=["key"])
    record(actor, audited.REPLACED_LINK, campaign)


@transaction.atomic
def decide(actor: User, visit: Visit, decision: str, reason: str = "") -> None:
    """Approve or reject a batch that was handed in. Neither can be undone."""
    require_manager_of(actor, visit.campaign.job)
    service = service_of(visit.campaign)
    reason = " ".join("".join(c if c.isprintable() else " " for c in reason).split())
    if decision not in (Visit.Status.APPROVED, Visit.Status.REJECTED):
        raise Refused("Choose to approve or to reject.")
    is_explained = service.shortest_reason <= len(reason) <= LONGEST_REASON
    if decision == Visit.Status.REJECTED and not is_explained:
        raise Refused(f"Say why, in {service.shortest_reason} to {LONGEST_REASON:,} characters.")
    if not Visit.objects.undecided().filter(pk=visit.pk).update(decision=decision, reason=reason):
        raise Refused("This batch is not waiting for a decision.")
    record(actor, audited.DECIDED_BATCH, visit, decision=decision)
    if service.is_marketplace:
        nudge(visit.campaign)
    else:
        money.set_status(visit, decision)


def release(actor: User, job: Job, holds: QuerySet[Hold]) -> int:
    require_manager_of(actor, job)
    return job_actions.release_holds(actor, job, holds)


@transaction.atomic
def give_back(actor: User, job: Job, *, only_held: bool = False) -> int:
    """Free a crowd job's unfinished words for another job, and say how many."""
    require_manager_of(actor, job)
    if not job.is_outside:
        raise Refused("This job is not for an outside crowd.")
    return job_actions.give_back(actor, job, only_held=only_held)


@transaction.atomic
def withdraw_outside_work(actor: User, dataset: Dataset) -> None:
    """For a data set that is no longer public, or has expired. The caller checks rights."""
    for job in dataset.jobs.filter(pool__is_outside=True).order_by("pk"):
        for campaign in job.campaigns.live():
            end_campaign(actor, campaign)
        # Afterwards, since a large job must not delay the change of class.
        transaction.on_commit(partial(job_actions.give_back, actor, job))
