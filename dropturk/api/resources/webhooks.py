from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, ModelInput, choices
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, creates, post
from dropturk.base.work import Status
from dropturk.tokens.models import TOKEN_ROLES
from dropturk.webhooks import actions
from dropturk.webhooks.models import AllowedOrigin, Delivery, Topic, Webhook


class WebhookSerializer(ModelOutput):
    is_active = serializers.BooleanField()

    class Meta:
        model = Webhook
        fields = ["id", "url", "topics", "is_active", "created_at"]


class CreatedWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField()

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class DeliverySerializer(ModelOutput):
    class Meta:
        model = Delivery
        fields = [
            "id",
            "webhook",
            "type",
            "data",
            "occurred_at",
            "status",
            "attempts",
            "attempted_at",
            "outcome",
            "due_at",
        ]


class AllowedOriginSerializer(ModelOutput):
    class Meta:
        model = AllowedOrigin
        fields = ["id", "origin", "created_at"]


class NewWebhook(ModelInput):
    topics = choices(Topic.values)

    class Meta:
        model = Webhook
        fields = ["url", "topics"]


class Webhooks(Resource):
    """Your addresses that are told when an import, job, export, run or scan ends."""

    roles = TOKEN_ROLES
    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer

    def get_queryset(self) -> QuerySet[Webhook]:
        return Webhook.objects.visible_to(self.user).with_state()

    @creates(NewWebhook, CreatedWebhookSerializer)
    def create(self, url: str, topics: list[str]) -> Webhook:
        """Add one, at an allowed origin. The API gives its signing secret only this once."""
        return self.get_queryset().get(pk=actions.create_webhook(self.user, url, topics).pk)

    @post(gives=DeliverySerializer, status=201)
    def test(self, webhook: Webhook) -> Delivery:
        """Send it a `webhook.test` event."""
        return actions.send_test(self.user, webhook)

    @post()
    def switch_off(self, webhook: Webhook) -> None:
        """Send it nothing more."""
        actions.switch_off(self.user, webhook)

    @post()
    def switch_on(self, webhook: Webhook) -> None:
        """Send it what happens from now on."""
        actions.switch_on(self.user, webhook)

    @Operation()
    def destroy(self, webhook: Webhook) -> None:
        """Delete it, with its deliveries."""
        actions.delete_webhook(self.user, webhook)


class DeliveryQuery(Paged):
    webhook = Id()
    status = serializers.ChoiceField(Status.values)


class Deliveries(Resource):
    """The events of the last 30 days for your webhooks, and how sending each has gone."""

    roles = TOKEN_ROLES
    queryset = Delivery.objects.all()
    serializer_class = DeliverySerializer
    filters = DeliveryQuery

    @post()
    def resend(self, delivery: Delivery) -> None:
        """Send it again now, under the same `webhook-id`."""
        actions.resend(self.user, delivery)


class NewOrigin(Input):
    origin = serializers.CharField(help_text="Such as https://ci.example.com:8443")


class AllowedOrigins(Resource):
    """The schemes, hosts and ports that webhooks may go to."""

    roles = TOKEN_ROLES
    queryset = AllowedOrigin.objects.all()
    serializer_class = AllowedOriginSerializer

    def get_queryset(self) -> QuerySet[AllowedOrigin]:
        return AllowedOrigin.objects.all()

    @creates(NewOrigin, AllowedOriginSerializer, roles=[Role.ADMIN])
    def create(self, origin: str) -> AllowedOrigin:
        """Allow one, with every path there."""
        return actions.allow_origin(self.user, origin)

    @Operation(roles=[Role.ADMIN])
    def destroy(self, allowed: AllowedOrigin) -> None:
        """Remove it, which switches its webhooks off."""
        actions.remove_origin(self.user, allowed)
