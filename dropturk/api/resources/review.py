from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, post
from dropturk.api.resources.labels import LabelSerializer, Verdict
from dropturk.datasets.crops import data_url
from dropturk.jobs.actions import review
from dropturk.jobs.models import Gold, Task
from dropturk.jobs.reports.disputes import Dispute, first_ids, visible_tasks


class TaskSerializer(ModelOutput):
    class Meta:
        model = Task
        fields = [
            "id",
            "job",
            "crop",
            "page",
            "state",
            "closed_at",
            "closed_by",
            "flag",
            "confidence",
        ]


class CandidateSerializer(serializers.Serializer):
    text = serializers.CharField()
    flag = serializers.CharField()
    detail = serializers.DictField(allow_null=True)
    backers = serializers.ListField(child=serializers.CharField())


class DisputeSerializer(serializers.Serializer):
    task = serializers.IntegerField(source="task.pk")
    crop = serializers.IntegerField(source="crop.pk")
    image = serializers.SerializerMethodField()
    candidates = CandidateSerializer(many=True)

    def get_image(self, dispute: Dispute) -> str:
        return data_url(dispute.crop.image.data)


class GoldSerializer(ModelOutput):
    label = LabelSerializer(source="task.crop.label")  # type: ignore[assignment]

    class Meta:
        model = Gold
        fields = ["id", "job", "task", "asked", "failed", "is_suspect", "label"]


class DisputeQuery(Paged):
    limit = serializers.IntegerField(min_value=1, max_value=100, default=25)


class TaskQuery(Paged):
    job = Id()
    crop = Id()
    state = serializers.ChoiceField(Task.State.values)


class Tasks(Resource):
    """The questions of jobs, each about a crop or a page that you may see."""

    roles = [Role.MANAGER]
    queryset = Task.objects.all()
    serializer_class = TaskSerializer
    filters = TaskQuery

    def get_queryset(self) -> QuerySet[Task]:
        # With every state named, the index of a job's tasks can also seek a span of ids.
        return visible_tasks(self.user).filter(state__in=Task.State.values)

    def page(self, rows: QuerySet, limit: int, cursor: int = 0, **filters: Any) -> list[Any]:
        if not cursor and (job := filters.get("job")):
            cursor = min(first_ids(job), default=1) - 1
        return super().page(rows, limit, cursor, **filters)

    @post(Verdict)
    def decide(self, task: Task, **verdict: Any) -> None:
        """Settle a dispute, overruling its answers."""
        review.decide(self.user, task, **verdict)

    @post()
    def ask_again(self, task: Task) -> None:
        """Send it from review back to the workers, for one more answer."""
        review.ask_again(self.user, task)


class GoldQuery(Paged):
    job = Id()
    is_suspect = serializers.BooleanField()


class GoldQuestions(Resource):
    """Known labels that test a job's workers. One that good workers keep failing is suspect."""

    roles = [Role.MANAGER]
    queryset = Gold.objects.all()
    serializer_class = GoldSerializer
    filters = GoldQuery
    document_id = "task.crop.document_id"

    def get_queryset(self) -> QuerySet[Gold]:
        tasks = visible_tasks(self.user).filter(state=Task.State.GOLD, crop__label__is_gold=True)
        return Gold.objects.filter(task__in=tasks).select_related("task__crop__label")

    @post()
    def trust(self, gold: Gold) -> None:
        """Say that a suspect label is right after all."""
        review.trust_gold(self.user, gold)
