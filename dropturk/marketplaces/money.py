"""What a campaign may cost and has cost. The budget is the job's own."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from statistics import median

from django.db import transaction
from django.db.models import Sum

from dropturk.jobs.models import AnswerSlot, Job
from dropturk.jobs.outcomes import charge_for_batch, lock_outcomes
from dropturk.marketplaces.crowds import service_of
from dropturk.marketplaces.models import Campaign, Visit

UNLIMITED = 10**9
# Planning figures, until a job has figures of its own: the gold mixed in, and second opinions.
ANSWERS_A_PLACE = Decimal("1.1")
OPINIONS_AS_NEEDED = 2


@dataclass(frozen=True, slots=True)
class Quote:
    campaign: Campaign
    batches: int
    affordable: int

    @property
    def fee(self) -> Decimal:
        return self.campaign.cost - self.campaign.reward

    @property
    def total(self) -> Decimal:
        return self.campaign.cost * self.batches

    @property
    def seal(self) -> str:
        """The figures that a manager agrees to by launching."""
        terms = self.campaign
        return f"{terms.size}/{terms.minutes}/{terms.reward}/{terms.cost}/{terms.job.budget}"

    @property
    def is_short(self) -> bool:
        return self.affordable < self.batches


def quote(campaign: Campaign) -> Quote:
    job = campaign.job
    answers = answers_wanted(job) * (1 if job.overlap else OPINIONS_AS_NEEDED)
    gold = ANSWERS_A_PLACE if job.gold.exists() else 1
    batches = max(ceil(answers * gold / campaign.size), job.answers_at_first)
    return Quote(campaign, batches, affordable(campaign))


def answers_wanted(job: Job) -> int:
    return AnswerSlot.objects.filter(
        job=job, lane__in=AnswerSlot.QUEUED_LANES, is_wanted=True
    ).count()


def committed(campaign: Campaign) -> int:
    """How many batches have been paid for, or could yet have to be."""
    if service_of(campaign).is_marketplace:
        return campaign.postings.aggregate(places=Sum("places", default=0))["places"]
    return campaign.visits.filter(status__in=[Visit.Status.WORKING, *Visit.OWED]).count()


def committed_cost(campaigns: Iterable[Campaign]) -> Decimal:
    return sum((each.cost * committed(each) for each in campaigns), Decimal())


def affordable(campaign: Campaign) -> int:
    """How many batches the budget covers after earlier campaigns. Without a budget, none paid."""
    if not campaign.cost:
        return UNLIMITED
    job = campaign.job
    earlier = committed_cost(job.campaigns.exclude(pk=campaign.pk))
    return max(0, int(((job.budget or 0) - earlier) // campaign.cost))


def set_status(visit: Visit, status: str) -> None:
    """Move a visit on. Its cost is in the job's totals for just as long as it is owed."""
    job = visit.campaign.job
    with transaction.atomic():
        lock_outcomes(job.dataset_id)
        before = Visit.objects.values_list("status", flat=True).get(pk=visit.pk)
        Visit.objects.filter(pk=visit.pk).update(status=status)
        if times := (status in Visit.OWED) - (before in Visit.OWED):
            charge_for_batch(job, visit.worker_id, times * visit.campaign.cost)
    visit.status = status


def measured_hourly_pay(campaign: Campaign) -> Decimal | None:
    """At the median time of the latest full batches."""
    full = campaign.visits.filter(answers__gte=campaign.size).order_by("-pk")[:200]
    seconds = [visit.duration.total_seconds() for visit in full if visit.duration]
    return campaign.reward * Decimal(3600 / median(seconds)) if seconds else None
