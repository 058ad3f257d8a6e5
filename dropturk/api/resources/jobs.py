from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from dropturk.accounts.models import Pool, Role
from dropturk.api.fields import Id, Input, ModelInput, Row, given_dataset, ids
from dropturk.api.output import Count, ModelOutput, Seconds
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, creates, get, post
from dropturk.api.resources.labels import CropSerializer
from dropturk.api.resources.review import DisputeQuery, DisputeSerializer
from dropturk.api.resources.workers import TimelineSerializer
from dropturk.audit.actions import record_seen
from dropturk.datasets.models import Document
from dropturk.jobs import actions
from dropturk.jobs.actions import review
from dropturk.jobs.actions.templating import templates_on_offer
from dropturk.jobs.dispatch import holds_in
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.models import Alert, Hold, Job, JobTotals
from dropturk.jobs.reports.attention import Notice, notices
from dropturk.jobs.reports.disputes import Dispute, disputes, in_review
from dropturk.jobs.reports.progress import Forecast, estimated_accuracy, forecast
from dropturk.jobs.reports.stages import Stage, followed_jobs, stage
from dropturk.jobs.reports.timeline import Timeline, timeline
from dropturk.marketplaces import actions as crowd_actions
from dropturk.marketplaces.crowds import prepare_pools
from dropturk.quality.sensitive import Detail
from dropturk.workflows.ending import end_job


class ProgressSerializer(ModelOutput):
    estimated_accuracy = serializers.SerializerMethodField()

    class Meta:
        model = JobTotals
        fields = [
            "tasks",
            "open",
            "done",
            "in_review",
            "held",
            "model_labelled",
            "flags",
            "answers",
            "answers_per_word",
            "estimated_accuracy",
            "audits",
            "audits_failed",
            "spent",
        ]

    def get_estimated_accuracy(self, totals: JobTotals) -> float | None:
        return estimated_accuracy(totals.job)


class JobSerializer(ModelOutput):
    stage = serializers.SerializerMethodField()
    progress = ProgressSerializer()

    class Meta:
        model = Job
        fields = [
            "id",
            "name",
            "dataset",
            "template",
            "owner",
            "pool",
            "overlap",
            "target",
            "lets_model_pass",
            "doubtful_first",
            "qualification",
            "pauses_workers",
            "priority",
            "budget",
            "is_paused",
            "pause_reason",
            "created_at",
            "ended_at",
            "is_archived",
            "stage",
            "progress",
        ]

    @extend_schema_field(serializers.ChoiceField([each.value for each in Stage]))
    def get_stage(self, job: Job) -> str:
        return stage(job).value


class ForecastSerializer(serializers.Serializer):
    answers_an_hour = serializers.IntegerField(allow_null=True)
    time_left = Seconds(allow_null=True)
    work_left = Seconds(allow_null=True)
    final_cost = serializers.DecimalField(allow_null=True, decimal_places=6, max_digits=None)


class NoticeSerializer(serializers.Serializer):
    kind = serializers.CharField()


class AlertSerializer(ModelOutput):
    class Meta:
        model = Alert
        fields = ["id", "job", "worker", "task", "kind", "message", "created_at", "closed_at"]


class HoldSerializer(ModelOutput):
    crop = CropSerializer()

    class Meta:
        model = Hold
        fields = ["looks_like", "crop"]


class JobQuery(Paged):
    dataset = Id()
    pool = Id()
    is_paused = serializers.BooleanField()
    is_archived = serializers.BooleanField()


class Steering(ModelInput):
    pool = Row(lambda _: Pool.objects.all(), required=False, help_text="Takes over what is left.")

    class Meta:
        model = Job
        fields = ["priority", "budget", "pool", "is_archived"]


class NewJob(ModelInput):
    name = serializers.CharField(help_text="Annotators see it.")
    dataset = given_dataset()
    pool = Row(
        lambda _: Pool.objects.exclude(pk__in=prepare_pools()),
        allow_null=True,
        help_text="One of the data set's workforces. Null to label alone.",
    )
    template = Row(
        lambda _: templates_on_offer(), required=False, help_text="Word transcription by default."
    )
    limit = Id(required=False, help_text="The most words to ask about.")

    class Meta:
        model = Job
        fields = [
            "priority",
            "budget",
            "name",
            "dataset",
            "pool",
            "template",
            "overlap",
            "target",
            "limit",
            "qualification",
            "lets_model_pass",
            "doubtful_first",
            "pauses_workers",
        ]
        extra_kwargs = {
            "overlap": {"help_text": "Answers a word, in place of a target."},
            "target": {"help_text": "The accuracy to reach, 0.99 by default."},
            "qualification": {"help_text": "Gold questions first."},
        }


class HoldQuery(Paged):
    looks_like = serializers.ChoiceField(Detail.values)


class Release(Input):
    crops = ids(Id(), source="crop__in", required=False)
    looks_like = serializers.ChoiceField(Detail.values, required=False, help_text="All such words.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if not given:
            raise serializers.ValidationError("Name the crops, or what they look like.")
        return given


class GivingBack(Input):
    only_held = serializers.BooleanField(default=False)


class Jobs(Resource):
    """The jobs on your data sets, with their progress."""

    roles = [Role.MANAGER]
    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filters = JobQuery

    def get_queryset(self) -> QuerySet[Job]:
        return followed_jobs(self.user)

    @creates(NewJob, JobSerializer)
    def create(self, **settings: Any) -> Job:
        """Start a job on whatever in the data set has no label and is in no other job."""
        settings.setdefault("template", word_transcription())
        job = actions.create_job(self.user, **settings)
        return self.get_queryset().get(pk=job.pk)

    @Operation(Steering)
    @transaction.atomic
    def partial_update(
        self, job: Job, pool: Pool | None = None, is_archived: bool | None = None, **changes: Any
    ) -> None:
        """Change its priority, budget or workforce, or archive one that has no work left."""
        if changes:
            as_it_is: dict[str, Any] = {"priority": job.priority, "budget": job.budget}
            actions.steer_job(self.user, job, **as_it_is | changes)
        if pool:
            actions.change_workforce(self.user, job, pool)
        if is_archived is not None:
            actions.archive_job(self.user, job, is_archived)

    @post()
    def end(self, job: Job) -> None:
        """End it for good. Its labels and pay stay, and its unfinished words are freed."""
        end_job(self.user, job)

    @Operation()
    def destroy(self, job: Job) -> None:
        """Delete one that nobody has worked on."""
        actions.delete_job(self.user, job)

    @post()
    def pause(self, job: Job) -> None:
        """Stop handing out its work."""
        actions.pause_job(self.user, job)

    @post()
    def resume(self, job: Job) -> None:
        """Hand out its work again."""
        actions.resume_job(self.user, job)

    @get(Count)
    def new_words(self, job: Job) -> int:
        """How many words have come into the data set since it began."""
        return actions.count_new_words(job)

    @post(gives=Count)
    def add_new_words(self, job: Job) -> int:
        """Add those words to it."""
        return actions.add_new_words(self.user, job)

    @get(Count)
    def left_out(self, job: Job) -> int:
        """How many unlabelled words are in no job, and in scripts that its pool does not read."""
        return actions.count_left_to_other_pools(job)

    @get(ForecastSerializer)
    def forecast(self, job: Job) -> Forecast:
        """When it will end and what it will cost. Times are in seconds."""
        return forecast(job, timezone.now())

    @get(NoticeSerializer, many=True)
    def notices(self, job: Job) -> list[Notice]:
        """What needs a manager now, such as `idle`, `over_budget` or `under_target`."""
        return notices([job], timezone.now())

    @get(TimelineSerializer)
    def timeline(self, job: Job) -> Timeline:
        """Its work by the hour or by the day."""
        return timeline(job.hourly_work.all())

    @get(DisputeSerializer, DisputeQuery, many=True)
    def disputes(self, job: Job, **paging: int) -> list[Dispute]:
        """The words that wait for review, each with its pixels and the readings on offer."""
        waiting = self.page(in_review(self.user, job), **paging)
        found = disputes(job, job.tasks.filter(pk__in=[task.pk for task in waiting]).order_by("pk"))
        record_seen(self.user, (dispute.crop.document_id for dispute in found))
        return found

    @post(gives=Count)
    def ask_again(self, job: Job) -> int:
        """Send everything in review back to the workers."""
        return review.ask_all_again(self.user, job)

    @post(gives=Count)
    def accept_majorities(self, job: Job) -> int:
        """Label every dispute on which more than half of the answers agree."""
        return review.accept_majorities(self.user, job)

    @get(HoldSerializer, HoldQuery, many=True)
    def holds(self, job: Job, **query: Any) -> list[Hold]:
        """Words that look like personal details, and are kept from its outside crowd."""
        visible = holds_in(job).filter(crop__document__in=Document.objects.visible_to(self.user))
        holds = self.page(visible.select_related("crop__label"), **query)
        record_seen(self.user, (hold.crop.document_id for hold in holds))
        return holds

    @post(Release, gives=Count)
    def release(self, job: Job, **wanted: Any) -> int:
        """Let outside crowds see these held words, in every job from now on."""
        return crowd_actions.release(self.user, job, holds_in(job).filter(**wanted))

    @post(GivingBack, gives=Count)
    def give_back(self, job: Job, only_held: bool) -> int:
        """Free a crowd job's unfinished words for another job."""
        return crowd_actions.give_back(self.user, job, only_held=only_held)


class AlertQuery(Paged):
    job = Id()
    worker = Id()
    kind = serializers.ChoiceField(Alert.Kind.values)
    is_open = serializers.BooleanField(source="closed_at__isnull")


class Alerts(Resource):
    """What the managers of a job should look at."""

    roles = [Role.MANAGER]
    queryset = Alert.objects.all()
    serializer_class = AlertSerializer
    filters = AlertQuery

    def get_queryset(self) -> QuerySet[Alert]:
        return Alert.objects.filter(job__in=Job.objects.visible_to(self.user))

    @post()
    def dismiss(self, alert: Alert) -> None:
        """Close it. A paused worker stays paused."""
        actions.dismiss_alert(self.user, alert)
