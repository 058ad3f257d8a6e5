"""A crowd worker's batch, from the door to the hand-in."""

from collections.abc import Mapping
from datetime import timedelta

from django.core import signing
from django.core.cache import cache
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.jobs.answers import Receipt, submit
from dropturk.jobs.dispatch import Supply, outlook
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import AnswerSlot, WorkerRecord
from dropturk.jobs.outcomes import lock_outcomes
from dropturk.jobs.workers import own_figures
from dropturk.marketplaces import money
from dropturk.marketplaces.crowds import address_of, service_of, worker_for
from dropturk.marketplaces.models import Campaign, Visit
from dropturk.marketplaces.services.interface import Claim

# Long enough to come back for a completion code.
TOKEN_LIFE = timedelta(days=30)
ENDED = "This work is no longer on offer."
NOTHING_LEFT = "There is no work for you here just now."


class TooManyStarts(Refused):
    pass


def signer() -> signing.Signer:
    return signing.Signer(salt="visit", sep=".")


def token_for(visit: Visit) -> str:
    """All that a worker's browser holds, since a cross-site frame gets no cookies."""
    return signer().sign(str(visit.pk))


def visit_of(token: str) -> Visit | None:
    try:
        pk = signer().unsign(token)
    except signing.BadSignature:
        return None
    job = "campaign__job__"
    visits = Visit.objects.select_related("worker", f"{job}dataset", f"{job}template", f"{job}pool")
    return visits.filter(pk=pk, started_at__gt=timezone.now() - TOKEN_LIFE).first()


def admit(campaign: Campaign, query: Mapping[str, str], address: str) -> Visit | None:
    """Begin or carry on the visitor's batch. None means that they are only previewing."""
    _count_start(campaign, address)
    claim = service_of(campaign).identify(campaign, query)
    return _begin(campaign, claim) if claim else None


def _count_start(campaign: Campaign, address: str) -> None:
    hour = f"{timezone.now():%j%H}"
    key = f"starts:{campaign.pk}:{salted_hmac(hour, address, algorithm='sha256').hexdigest()}"
    with transaction.atomic():
        Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
        if (starts := cache.get(key, 0)) >= campaign.starts_an_hour:
            raise TooManyStarts("Too many batches were begun from your network this hour.")
        cache.set(key, starts + 1, timeout=3600)


@transaction.atomic
def _begin(campaign: Campaign, claim: Claim) -> Visit:
    # Locked, so that two visitors cannot both take the last batch of the budget.
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    is_marketplace = service_of(campaign).is_marketplace
    worker = worker_for(campaign.crowd, claim.person)
    theirs = campaign.visits.filter(worker=worker)
    if is_marketplace:
        begun = theirs.filter(reference=claim.reference).first()
    else:
        begun = next(filter(is_open, theirs.filter(status=Visit.Status.WORKING)), None)
    if begun:
        return begun
    if campaign.is_over:
        raise Refused(ENDED)
    is_paid_for = is_marketplace or money.committed(campaign) < money.affordable(campaign)
    if not is_paid_for or outlook(worker, campaign.job).supply != Supply.MORE:
        raise Refused(NOTHING_LEFT)
    return campaign.visits.create(worker=worker, reference=claim.reference)


def is_open(visit: Visit) -> bool:
    is_in_time = timezone.now() < visit.started_at + visit.campaign.time_allowed
    return visit.status == Visit.Status.WORKING and not visit.finished_at and is_in_time


@transaction.atomic
def take_answers(visit: Visit, replies: list[Reply]) -> list[Receipt]:
    """Store them as any other worker's, and count the new ones towards this batch."""
    if not replies:
        return []
    worker, job = visit.worker, visit.campaign.job
    # Locked, since one person may have several batches open.
    User.objects.select_for_update(no_key=True).get(pk=worker.pk)
    before = own_figures(worker, job)[0]
    receipts = submit(worker, job, replies)
    _add(visit, answers=own_figures(worker, job)[0] - before)
    if visit.status == Visit.Status.ABANDONED:  # Their browser was offline as the time ran out.
        _hand_in(visit)
    return receipts


def room_in(visit: Visit, in_hand: int) -> int:
    """How many more tasks the batch takes. Skipping or reloading cannot page through a job."""
    size = visit.campaign.size
    return max(0, min(size - visit.answers - in_hand, 3 * size + 100 - visit.shown))


def count_shown(visit: Visit, shown: int, skipped: int) -> None:
    if shown or skipped:
        _add(visit, shown=shown, skipped=skipped)


def _add(visit: Visit, **amounts: int) -> None:
    Visit.objects.filter(pk=visit.pk).update(**{n: F(n) + more for n, more in amounts.items()})
    visit.refresh_from_db(fields=list(amounts))


def has_tasks_elsewhere(visit: Visit) -> bool:
    """Whether another tab of theirs, or the page before a reload, still holds some."""
    return AnswerSlot.objects.held_by(visit.worker_id, visit.campaign.job, timezone.now()).exists()


@transaction.atomic
def finish(visit: Visit, *, ran_dry: bool) -> None:
    """End the batch. One cut short by the job, not by the worker, counts as whole."""
    campaign = visit.campaign
    is_whole = visit.answers >= campaign.size or (ran_dry and visit.answers > visit.skipped)
    # The data set's lock comes before the visit's, as it does when answers arrive.
    lock_outcomes(campaign.job.dataset_id)
    unfinished = Visit.objects.filter(pk=visit.pk, finished_at=None)
    unfinished.update(finished_at=timezone.now(), is_complete=is_whole)
    visit.refresh_from_db(fields=["finished_at", "is_complete", "status"])
    _hand_in(visit)


def end_overdue(visit: Visit) -> None:
    """Their time is up. On an open link, what they answered still earns a code."""
    with transaction.atomic():
        lock_outcomes(visit.campaign.job.dataset_id)
        Visit.objects.filter(pk=visit.pk, status=Visit.Status.WORKING).update(
            status=Visit.Status.ABANDONED
        )
        visit.refresh_from_db(fields=["status", "answers"])
        _hand_in(visit)


def _hand_in(visit: Visit) -> None:
    """On an open link a batch with any answer goes to a manager. A marketplace reports its own."""
    if visit.status not in Visit.HANDED_IN and not service_of(visit.campaign).is_marketplace:
        money.set_status(visit, Visit.Status.SUBMITTED if visit.answers else Visit.Status.ABANDONED)


def is_worker_paused(visit: Visit) -> bool:
    """A pause for poor work can hold in all of a crowd's jobs."""
    records = WorkerRecord.objects.filter(worker=visit.worker, job__pool=visit.campaign.job.pool)
    return records.exclude(paused_at=None).exists()


def earlier_batches(person: str) -> QuerySet[Visit]:
    """What this browser has answered by open links, so that it can come back for its codes."""
    theirs = Visit.objects.filter(worker__email=address_of("link", person), answers__gt=0)
    return theirs.filter(started_at__gt=timezone.now() - TOKEN_LIFE).order_by("-pk")
