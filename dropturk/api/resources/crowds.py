from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from dropturk.accounts.links import site_of
from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, ModelInput, Row
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, creates, post
from dropturk.jobs.models import Job
from dropturk.marketplaces import actions, money
from dropturk.marketplaces.crowds import person_of
from dropturk.marketplaces.models import Campaign, Visit


class CampaignSerializer(ModelOutput):
    service = serializers.CharField(source="crowd_id")
    committed_batches = serializers.SerializerMethodField()
    measured_hourly_pay = serializers.SerializerMethodField()

    class Meta:
        model = Campaign
        fields = [
            "id",
            "job",
            "url",
            "title",
            "description",
            "size",
            "minutes",
            "reward",
            "cost",
            "starts_an_hour",
            "status",
            "message",
            "created_at",
            "stopped_at",
            "is_settled",
            "service",
            "committed_batches",
            "measured_hourly_pay",
        ]

    def get_committed_batches(self, campaign: Campaign) -> int:
        return money.committed(campaign)

    @extend_schema_field(serializers.DecimalField(None, decimal_places=6, allow_null=True))
    def get_measured_hourly_pay(self, campaign: Campaign) -> str | None:
        pay = money.measured_hourly_pay(campaign)
        return None if pay is None else f"{pay:.6f}"


class QuoteSerializer(serializers.Serializer):
    batches = serializers.IntegerField()
    affordable = serializers.IntegerField()
    fee = serializers.DecimalField(decimal_places=6, max_digits=None)
    total = serializers.DecimalField(decimal_places=6, max_digits=None)
    is_short = serializers.BooleanField()


class BatchSerializer(ModelOutput):
    person = serializers.SerializerMethodField()

    class Meta:
        model = Visit
        fields = [
            "id",
            "campaign",
            "worker",
            "reference",
            "status",
            "decision",
            "reason",
            "shown",
            "skipped",
            "answers",
            "is_complete",
            "started_at",
            "finished_at",
            "person",
        ]

    def get_person(self, visit: Visit) -> str:
        return person_of(visit.worker)


class CampaignQuery(Paged):
    job = Id()
    is_live = serializers.BooleanField(source="stopped_at__isnull")


class Budget(ModelInput):
    class Meta:
        model = Job
        fields = ["budget"]
        extra_kwargs = {
            "budget": {"required": True, "help_text": "For the whole job, fees included."}
        }


class Terms(ModelInput):
    job = Row(Job.objects.visible_to, help_text="One whose pool is an outside crowd.")

    class Meta:
        model = Campaign
        fields = ["job", "title", "description", "size", "minutes", "reward", "starts_an_hour"]
        extra_kwargs = {
            "title": {"help_text": "Anyone may read this and the description."},
            "size": {"help_text": "Answers in a batch."},
            "minutes": {"help_text": "For a batch."},
            "reward": {"help_text": "The pay for a batch."},
            "starts_an_hour": {"help_text": "From one network."},
        }

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | Budget().get_fields()


class Campaigns(Resource):
    """Jobs on offer to outside crowds. `status` is that of the last exchange with the service."""

    roles = [Role.MANAGER]
    queryset = Campaign.objects.all()
    serializer_class = CampaignSerializer
    filters = CampaignQuery

    @post(Terms, detail=False, gives=QuoteSerializer)
    def quote(self, **terms: Any) -> money.Quote:
        """What a launch on these terms would cost. Nothing is saved or posted."""
        return actions.plan(self.user, site=site_of(self.request), **terms)

    @creates(Terms, CampaignSerializer)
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
    serializer_class = BatchSerializer
    filters = BatchQuery

    @post()
    def approve(self, visit: Visit) -> None:
        """Pay for it. This cannot be undone."""
        actions.decide(self.user, visit, Visit.Status.APPROVED)

    @post(Rejection)
    def reject(self, visit: Visit, reason: str) -> None:
        """Refuse to pay for it. This cannot be undone, and harms the worker's record."""
        actions.decide(self.user, visit, Visit.Status.REJECTED, reason)
