from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.links import site_of
from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, ModelInput, given_dataset
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, creates
from dropturk.api.resources.models import any_model
from dropturk.datasets.models import BROWSING_ROLES, Document
from dropturk.predictions import actions
from dropturk.predictions.models import LONGEST_KEY, Endpoint, Prediction, Prereading
from dropturk.predictions.protocols import PROTOCOLS

SETTINGS = ["url", "served_name", "prompt", "options", "highest_privacy", "budget", "concurrency"]


class EndpointSerializer(ModelOutput):
    id = serializers.IntegerField(source="pk", help_text="Also the id of its model.")
    name = serializers.CharField(source="model.name")
    protocol = serializers.CharField(source="model.engine")

    class Meta:
        model = Endpoint
        fields = ["id", "name", "protocol", *SETTINGS, "requests", "is_on"]


class WithKey(ModelInput):
    key = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_KEY)


class NewEndpoint(WithKey):
    name = serializers.CharField()
    protocol = serializers.ChoiceField(list(PROTOCOLS))

    class Meta:
        model = Endpoint
        fields = ["name", "protocol", "key", *SETTINGS]


class EndpointChange(WithKey):
    class Meta:
        model = Endpoint
        fields = actions.CHANGEABLE


class Endpoints(Resource):
    """Models that answer at an address. A key is never given back."""

    roles = [Role.ADMIN]
    queryset = Endpoint.objects.all()
    serializer_class = EndpointSerializer

    def get_queryset(self) -> QuerySet[Endpoint]:
        return Endpoint.objects.select_related("model")

    @creates(NewEndpoint, EndpointSerializer)
    def create(self, **fields: Any) -> Endpoint:
        """Register one, if it answers about a made-up image."""
        return actions.register_endpoint(self.user, site=site_of(self.request), **fields)[0]

    @Operation(EndpointChange)
    def partial_update(self, endpoint: Endpoint, **changes: Any) -> None:
        """Change its limits or its key. That counts from the next request."""
        actions.change_endpoint(self.user, endpoint, **changes)


class PrereadingSerializer(ModelOutput):
    class Meta:
        model = Prereading
        fields = [*WORK_FIELDS, "dataset", "first", "second", "second_accuracy", "second_judged"]


class PrereadingQuery(Paged):
    dataset = Id()


class PrereadingChoice(Input):
    dataset = given_dataset()
    first = any_model(allow_null=True, help_text="An outside model, or null for our own.")
    second = any_model(allow_null=True, help_text="Any other model, or null for none.")


class Prereadings(Resource):
    """The further models that read a data set's words. A data set has at most one of these."""

    roles = [Role.ENGINEER]
    queryset = Prereading.objects.all()
    serializer_class = PrereadingSerializer
    filters = PrereadingQuery

    @creates(PrereadingChoice, PrereadingSerializer)
    def create(self, **choice: Any) -> Prereading:
        """Choose them, in place of any before. They read in the background."""
        return actions.choose_models(self.user, **choice)


class PredictionSerializer(ModelOutput):
    class Meta:
        model = Prediction
        fields = ["id", "crop", "model", "text", "confidence"]


class PredictionQuery(Paged):
    dataset = Id(source="crop__document__dataset")
    crop = Id()
    model = Id()


class Predictions(Resource):
    """What further models have read in crops, and our own readings that theirs displaced."""

    roles = BROWSING_ROLES
    queryset = Prediction.objects.all()
    serializer_class = PredictionSerializer
    filters = PredictionQuery
    document_id = "crop.document_id"

    def get_queryset(self) -> QuerySet[Prediction]:
        visible = Prediction.objects.filter(
            crop__document__in=Document.objects.visible_to(self.user)
        )
        return visible.select_related("crop")
