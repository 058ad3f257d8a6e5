from decimal import Decimal
from typing import Any

from rest_framework import serializers

from dropturk.accounts.links import site_of
from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, Row, column
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, creates, post
from dropturk.api.shapes import Derived, field_for, shape
from dropturk.jobs.models import Job
from dropturk.marketplaces import actions, money
from dropturk.marketplaces.crowds import person_of
from dropturk.marketplaces.models import Campaign, Visit

CAMPAIGN = shape(
    Campaign,
    "id job url title description size minutes reward cost starts_an_hour status message "
    "created_at stopped_at is_settled",
    service=serializers.CharField(source="crowd_id"),
    committed_batches=Derived(money.committed, serializers.IntegerField()),
    measured_hourly_pay=Derived(money.measured_hourly_pay, field_for(Decimal | None)),
)
QUOTE = shape(money.Quote, "batches affordable fee total is_short")
BATCH = shape(
    Visit,
    "id campaign worker reference status decision reason shown skipped answers is_complete "
    "started_at finished_at",
    called="Batch",
    person=Derived(lambda visit: person_of(visit.worker), serializers.CharField()),
)


class CampaignQuery(Paged):
    job = Id()
    is_live = serializers.BooleanField(source="stopped_at__isnull")


class Terms(Input):
    job = Row(Job.objects.visible_to, help_text="One whose pool is an outside crowd.")
    title = column(Campaign, "title", help_text="Anyone may read this and the description.")
    description = column(Campaign, "description")
    size = column(Campaign, "size", help_text="Answers in a batch.")
    minutes = column(Campaign, "minutes", help_text="For a batch.")
    reward = column(Campaign, "reward", help_text="The pay for a batch.")
    budget = column(Job, "budget", required=True, help_text="For the whole job, fees included.")
    starts_an_hour = column(Campaign, "starts_an_hour", help_text="From one network.")


class Campaigns(Resource):
    """Jobs on offer to outside crowds. `status` is that of the last exchange with the service."""

    roles = [Role.MANAGER]
    queryset = Campaign.objects.all()
    shape, filters = CAMPAIGN, CampaignQuery

    @post(Terms, detail=False, gives=QUOTE)
    def quote(self, **terms: Any) -> money.Quote:
        """What a launch on these terms would cost. Nothing is saved or posted."""
        return actions.plan(self.user, site=site_of(self.request), **terms)

    @creates(Terms, CAMPAIGN)
    def create(self, **terms: Any) -> Campaign:
        """Launch. On a marketplace this spends money, up to the budget."""
        return actions.launch(self.user, site=site_of(self.request), **terms)

    @post()
    def stop(self, campaign: Campaign) -> None:
        """Serve no more words. Work that was done is still collected and paid."""
        actions.stop(self.user, campaign)

    @post()
    def replace_link(self, campaign: Campaign) -> None:
        """Give an open link a new `url`. The old one starts no more batches."""
        actions.replace_link(self.user, campaign)


class BatchQuery(Paged):
    job = Id(source="campaign__job")
    campaign = Id()
    status = serializers.ChoiceField(Visit.Status.values)
    reference = serializers.CharField(
        source="reference__iexact", max_length=64, help_text="Such as a completion code."
    )


class Rejection(Input):
    reason = serializers.CharField(help_text="A marketplace shows it to the worker.")


class Batches(Resource):
    """One crowd worker's go at one batch."""

    roles = [Role.MANAGER]
    queryset = Visit.objects.select_related("worker")
    shape, filters = BATCH, BatchQuery

    @post()
    def approve(self, visit: Visit) -> None:
        """Pay for it. This cannot be undone."""
        actions.decide(self.user, visit, Visit.Status.APPROVED)

    @post(Rejection)
    def reject(self, visit: Visit, reason: str) -> None:
        """Refuse to pay for it. This cannot be undone, and harms the worker's record."""
        actions.decide(self.user, visit, Visit.Status.REJECTED, reason)
