"""One round with a campaign's service: collect, pay, then offer as much as is wanted.

A round goes only by how things now stand, here and there, so it can be cut off anywhere.
"""

from math import ceil

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import Action, record
from dropturk.jobs.actions import pause_job
from dropturk.jobs.models import Alert, Job
from dropturk.jobs.outcomes import raise_alert
from dropturk.marketplaces import audited, money, visits
from dropturk.marketplaces.actions import end_campaign, withdraw_outside_work
from dropturk.marketplaces.crowds import person_of, service_of, worker_for
from dropturk.marketplaces.models import Campaign, Visit
from dropturk.marketplaces.services.interface import Service, ServiceError

VERDICTS: dict[str, Action] = {
    Visit.Status.APPROVED: audited.APPROVED_BATCH,
    Visit.Status.REJECTED: audited.REJECTED_BATCH,
}


def sync(campaign: Campaign) -> None:
    service, job, operator = service_of(campaign), campaign.job, User.objects.operator()
    if not campaign.stopped_at:
        if campaign.must_withdraw:
            withdraw_outside_work(operator, job.dataset)
        elif job.progress.done == job.progress.tasks:
            end_campaign(operator, campaign)
        campaign.refresh_from_db()
    try:
        if not service.is_configured():
            raise ServiceError(f"{service.label} is no longer set up on this server.")
        _talk(service, campaign)
    except ServiceError as trouble:
        if not (campaign.stopped_at or campaign.job.is_paused):
            pause_job(operator, job, str(trouble))
        raise
    is_awaited = campaign.visits.filter(status=Visit.Status.WORKING).exists()
    is_posted = campaign.postings.filter(is_closed=False).exists()
    is_settled = bool(campaign.stopped_at) and not (is_awaited or is_posted)
    Campaign.objects.filter(pk=campaign.pk).update(is_settled=is_settled, message="")


def _talk(service: Service, campaign: Campaign) -> None:
    # Taking down comes first, so that no trouble with paying can keep an offer up.
    if not _is_open(campaign):
        service.withdraw(campaign)
    _collect(service, campaign)
    _pay(service, campaign)
    campaign.refresh_from_db()
    if _is_open(campaign):
        paused = campaign.job.worker_records.exclude(paused_at=None).select_related("worker")
        service.keep_out(campaign, [person_of(standing.worker) for standing in paused])
        _offer(service, campaign)


def _is_open(campaign: Campaign) -> bool:
    return not (campaign.is_over or campaign.job.is_paused)


def _collect(service: Service, campaign: Campaign) -> None:
    known = {
        (visit.reference, person_of(visit.worker)): visit
        for visit in campaign.visits.select_related("worker")
    }
    reported = set()
    for claim in service.collect(campaign):
        visit = known.get((claim.reference, claim.person))
        if visit is None and claim.status in Visit.OWED:  # Handed in without coming here.
            worker = worker_for(campaign.crowd, claim.person)
            visit, _ = campaign.visits.get_or_create(reference=claim.reference, worker=worker)
        if visit:
            reported.add(visit.pk)
            _note(visit, claim.status)
    late = campaign.visits.filter(
        status=Visit.Status.WORKING, started_at__lt=timezone.now() - campaign.time_allowed
    )
    for visit in late:
        if visit.pk not in reported:
            visits.end_overdue(visit)


def _pay(service: Service, campaign: Campaign) -> None:
    """Approve whole batches. Anything else waits for a manager: nobody is rejected unseen."""
    if service.is_marketplace:
        doubted = campaign.job.alerts.filter(closed_at=None).exclude(worker=None).values("worker")
        paused = campaign.job.worker_records.exclude(paused_at=None).values("worker")
        earned = campaign.visits.undecided().filter(is_complete=True)
        earned = earned.exclude(worker__in=paused).exclude(worker__in=doubted)
        earned.update(decision=Visit.Status.APPROVED)
    for visit in campaign.visits.filter(status=Visit.Status.SUBMITTED).exclude(decision=""):
        try:
            _note(visit, service.carry_out(visit))
        except ServiceError:
            # A service may refuse a rejection for good, so the manager gets to choose again.
            Visit.objects.filter(pk=visit.pk, decision=Visit.Status.REJECTED).update(decision="")
            raise


def _note(visit: Visit, status: str) -> None:
    if status != visit.status:
        with transaction.atomic():
            money.set_status(visit, status)
            if verdict := VERDICTS.get(status):
                record(User.objects.operator(), verdict, visit, cost=str(visit.campaign.cost))


def _offer(service: Service, campaign: Campaign) -> None:
    taken, most = campaign.visits.owed().count(), money.affordable(campaign)
    needed = ceil(money.answers_wanted(campaign.job) / campaign.size)
    # A cap that has been lowered can be under what is posted already.
    is_overdrawn = money.committed(campaign) > most
    if needed and (taken >= most or (is_overdrawn and service.is_marketplace)):
        _report_budget(campaign.job)
    if needed and taken < most and not is_overdrawn:
        service.offer(campaign, min(taken + needed, most))
    else:
        service.withdraw(campaign)


def _report_budget(job: Job) -> None:
    raise_alert(job, Alert.Kind.BUDGET, "The budget covers no more batches. Raise it to go on.")
