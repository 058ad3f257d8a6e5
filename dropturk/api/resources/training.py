from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, ModelInput, given_dataset, ids
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, creates, get, post
from dropturk.api.resources.models import CheckSerializer, any_model
from dropturk.audit.actions import record_seen
from dropturk.base.work import Status
from dropturk.datasets.models import Document
from dropturk.registry.serving import live_model
from dropturk.training import actions, automation
from dropturk.training.comparing import confusions
from dropturk.training.models import Comparison, Misreading, Rule, Run

REREADS = (
    "If the new model reads the held-out words better, it becomes the specialist of these data "
    "sets, and reads again the words that still wait in their jobs."
)


class RunSerializer(ModelOutput):
    class Meta:
        model = Run
        fields = [
            *WORK_FIELDS,
            "owner",
            "goal",
            "datasets",
            "parent",
            "minutes",
            "seed",
            "uses_readings",
            "ignores_case",
            "rereads",
            "minutes_wanted",
            "privacy",
            "rule",
            "repeat_of",
            "snapshot",
            "snapshot_sha256",
            "curve",
            "report",
            "model",
        ]


class RuleSerializer(ModelOutput):
    new_labels = serializers.SerializerMethodField()

    class Meta:
        model = Rule
        fields = [
            "id",
            "owner",
            "datasets",
            "every_labels",
            "minutes",
            "promotes",
            "trial_hours",
            "rereads",
            "message",
            "created_at",
            "new_labels",
        ]

    def get_new_labels(self, rule: Rule) -> int:
        return automation.new_labels(rule)


class ScoresSerializer(serializers.Serializer):
    words = serializers.IntegerField()
    right = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField())
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    cer = serializers.FloatField()
    crops_per_second = serializers.FloatField(allow_null=True)
    page_f1 = serializers.FloatField(allow_null=True)
    general_f1 = serializers.FloatField(allow_null=True)
    languages_f1 = serializers.FloatField(allow_null=True)
    seconds_per_page = serializers.FloatField(allow_null=True)


class ResultSerializer(serializers.Serializer):
    gain = serializers.FloatField()
    noise = serializers.FloatField()
    passed = serializers.BooleanField()
    challenger = ScoresSerializer()
    incumbent = ScoresSerializer()
    checks = CheckSerializer(many=True)


class ComparisonSerializer(ModelOutput):
    result = ResultSerializer(allow_null=True)

    class Meta:
        model = Comparison
        fields = [
            *WORK_FIELDS,
            "owner",
            "datasets",
            "challenger",
            "incumbent",
            "ignores_case",
            "result",
        ]


class MisreadingSerializer(ModelOutput):
    class Meta:
        model = Misreading
        fields = ["crop", "label", "challenger", "incumbent"]


class OnDatasets(Input):
    datasets = ids(given_dataset())


class NewRun(OnDatasets, ModelInput):
    parent = any_model(required=False, help_text="The model to start from.")  # type: ignore[assignment]
    ignores_case = serializers.BooleanField(
        allow_null=True, default=None, help_text="By default, if the labels are all in one case."
    )

    class Meta:
        model = Run
        fields = [
            "datasets",
            "minutes",
            "goal",
            "parent",
            "seed",
            "uses_readings",
            "ignores_case",
            "rereads",
        ]
        extra_kwargs = {
            "minutes": {"help_text": "10 by default."},
            "uses_readings": {
                "help_text": "Also learn from confident readings of unlabelled words."
            },
            "rereads": {"help_text": REREADS},
        }


class WorkQuery(Paged):
    dataset = Id(source="datasets")
    status = serializers.ChoiceField(Status.values)


class Runs(Resource):
    """Training runs. One that is done has a `model`, and queues its comparison."""

    roles = [Role.ENGINEER]
    queryset = Run.objects.prefetch_related("datasets")
    serializer_class = RunSerializer
    filters = WorkQuery

    @creates(NewRun, RunSerializer)
    def create(self, **settings: Any) -> Run:
        """Train on the labels of these data sets."""
        return actions.start_run(self.user, **settings)

    @post()
    def cancel(self, run: Run) -> None:
        """Stop it."""
        actions.cancel_run(self.user, run)

    @post(gives=RunSerializer, status=201)
    def repeat(self, run: Run) -> Run:
        """Train again on the same snapshot, with the same settings and seed."""
        return actions.repeat_run(self.user, run)


class NewRule(OnDatasets, ModelInput):
    class Meta:
        model = Rule
        fields = ["datasets", "every_labels", "minutes", "promotes", "trial_hours", "rereads"]
        extra_kwargs = {
            "promotes": {
                "help_text": "A model that passes the gate goes to shadow, canary and live."
            },
            "trial_hours": {"help_text": "At each stage, 24 by default."},
            "rereads": {"help_text": REREADS},
        }


class Rules(Resource):
    """Each starts a run whenever its data sets have gained enough labels."""

    roles = [Role.ENGINEER]
    queryset = Rule.objects.prefetch_related("datasets")
    serializer_class = RuleSerializer

    @creates(NewRule, RuleSerializer)
    def create(self, **settings: Any) -> Rule:
        """Switch on a rule."""
        return actions.create_rule(self.user, **settings)

    @Operation()
    def destroy(self, rule: Rule) -> None:
        """Delete it. Its runs stay."""
        actions.delete_rule(self.user, rule)


class NewComparison(OnDatasets):
    challenger = any_model()
    incumbent = any_model(required=False, help_text="The live model by default.")


class ComparisonQuery(WorkQuery):
    challenger = Id()
    incumbent = Id()


class CharacterConfusion(serializers.Serializer):
    right = serializers.CharField(help_text="Empty where a character was added.")
    read = serializers.CharField(help_text="Empty where one was missed.")
    challenger = serializers.IntegerField()
    incumbent = serializers.IntegerField()


class Comparisons(Resource):
    """Two models on the same held-out labels, with the gate's verdict."""

    roles = [Role.ENGINEER]
    queryset = Comparison.objects.prefetch_related("datasets")
    serializer_class = ComparisonSerializer
    filters = ComparisonQuery

    @creates(NewComparison, ComparisonSerializer)
    def create(self, **chosen: Any) -> Comparison:
        """Compare two models in the background."""
        chosen.setdefault("incumbent", live_model())
        return actions.start_comparison(self.user, **chosen)

    @get(MisreadingSerializer, Paged, many=True)
    def misreadings(self, comparison: Comparison, **paging: int) -> list[Misreading]:
        """The crops that either model read wrongly, of those that you may see."""
        rows = self.page(self.misread(comparison).select_related("crop"), **paging)
        record_seen(self.user, (row.crop.document_id for row in rows))
        return rows

    @get(CharacterConfusion, many=True)
    def confusions(self, comparison: Comparison) -> list[dict[str, Any]]:
        """How often each model read one character as another, the commonest first."""
        misread = self.misread(comparison)
        new, old = (
            confusions(misread.values_list("label", side)) for side in ("challenger", "incumbent")
        )
        return [
            {"right": pair[0], "read": pair[1], "challenger": new[pair], "incumbent": old[pair]}
            for pair, _ in (new | old).most_common()
        ]

    def misread(self, comparison: Comparison) -> QuerySet[Misreading]:
        return comparison.misreadings.filter(
            crop__document__in=Document.objects.visible_to(self.user)
        )
