from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, Number, given_dataset, ids, text
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, creates, get, post
from dropturk.api.resources.models import CHECK, any_model
from dropturk.api.shapes import WORK, Derived, shape
from dropturk.audit.actions import record_seen
from dropturk.base.work import Status
from dropturk.datasets.models import Crop
from dropturk.registry.serving import live_model
from dropturk.training import actions, automation
from dropturk.training.comparing import confusions
from dropturk.training.gate import Result, Scores
from dropturk.training.models import Comparison, Misreading, Rule, Run

RUN = shape(
    Run,
    f"{WORK} owner goal datasets parent minutes seed uses_readings privacy rule repeat_of "
    "snapshot snapshot_sha256 curve report model",
)
RULE = shape(
    Rule,
    "id owner datasets every_labels minutes promotes trial_hours message created_at",
    new_labels=Derived(automation.new_labels, serializers.IntegerField()),
)
SCORES = shape(
    Scores,
    "words right accuracy interval precision recall cer crops_per_second page_f1 general_f1 "
    "seconds_per_page",
)
RESULT = shape(
    Result, "gain noise passed", challenger=SCORES(), incumbent=SCORES(), checks=CHECK(many=True)
)
COMPARISON = shape(
    Comparison, f"{WORK} owner datasets challenger incumbent", result=RESULT(allow_null=True)
)
MISREADING = shape(Misreading, "crop label challenger incumbent")


class OnDatasets(Input):
    datasets = ids(given_dataset())


class NewRun(OnDatasets):
    minutes = Number(required=False, help_text="10 by default.")
    goal = text(300)
    parent = any_model(required=False, help_text="The model to start from.")  # type: ignore[assignment]
    seed = serializers.IntegerField(required=False)
    uses_readings = serializers.BooleanField(
        required=False, help_text="Also learn from confident readings of unlabelled words."
    )


class WorkQuery(Paged):
    dataset = Id(source="datasets")
    status = serializers.ChoiceField(Status.values)


class Runs(Resource):
    """Training runs. One that is done has a `model`, and queues its comparison."""

    roles = [Role.ENGINEER]
    queryset = Run.objects.prefetch_related("datasets")
    shape, filters = RUN, WorkQuery

    @creates(NewRun, RUN)
    def create(self, **settings: Any) -> Run:
        """Train on the labels of these data sets."""
        return actions.start_run(self.user, **settings)

    @post()
    def cancel(self, run: Run) -> None:
        """Stop it."""
        actions.cancel_run(self.user, run)

    @post(gives=RUN, status=201)
    def repeat(self, run: Run) -> Run:
        """Train again on the same snapshot, with the same settings and seed."""
        return actions.repeat_run(self.user, run)


class NewRule(OnDatasets):
    every_labels = serializers.IntegerField()
    minutes = Number(required=False)
    promotes = serializers.BooleanField(
        required=False, help_text="A model that passes the gate goes to shadow, canary and live."
    )
    trial_hours = Number(required=False, help_text="At each stage, 24 by default.")


class Rules(Resource):
    """Each starts a run whenever its data sets have gained enough labels."""

    roles = [Role.ENGINEER]
    queryset = Rule.objects.prefetch_related("datasets")
    shape = RULE

    @creates(NewRule, RULE)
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
    shape, filters = COMPARISON, ComparisonQuery

    @creates(NewComparison, COMPARISON)
    def create(self, **chosen: Any) -> Comparison:
        """Compare two models in the background."""
        chosen.setdefault("incumbent", live_model())
        return actions.start_comparison(self.user, **chosen)

    @get(MISREADING, Paged, many=True)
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
        return comparison.misreadings.filter(crop__in=Crop.objects.visible_to(self.user))
