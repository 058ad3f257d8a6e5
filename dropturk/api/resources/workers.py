from datetime import date

from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers

from dropturk.accounts.models import Role, User
from dropturk.api.fields import Day, Id
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, Routes, get, post
from dropturk.api.resources.labels import LabelSerializer
from dropturk.audit.actions import record_seen
from dropturk.jobs import actions
from dropturk.jobs.models import HourlyWork, Job, WorkerRecord
from dropturk.jobs.reports.mistakes import Confusion, Mistake, confusions, latest_mistakes
from dropturk.jobs.reports.records import WorkerSummary, hours_between, records_over
from dropturk.jobs.reports.timeline import Period, Timeline, timeline

COUNTERS = [
    "answers",
    "milliseconds",
    "pay",
    "flags",
    "gold_right",
    "gold_asked",
    "accuracy",
    "interval",
    "agreement",
]


class StandingSerializer(ModelOutput):
    class Meta:
        model = WorkerRecord
        fields = [
            "id",
            "job",
            "worker",
            *COUNTERS,
            "recent_accuracy",
            "is_qualified",
            "paused_at",
            "pause_reason",
        ]


class CountersSerializer(ModelOutput):
    class Meta:
        model = HourlyWork
        fields = COUNTERS


class WorkerSerializer(serializers.Serializer):
    hours = serializers.FloatField()
    pace = serializers.FloatField(allow_null=True)
    flag_rate = serializers.FloatField(allow_null=True)
    drift = serializers.FloatField(allow_null=True)
    is_slipping = serializers.BooleanField()
    is_paused = serializers.BooleanField()
    id = serializers.IntegerField(source="worker.pk")
    name = serializers.CharField(source="worker")
    email = serializers.CharField(source="worker.email")
    is_simulated = serializers.BooleanField(source="worker.is_simulated")
    counts = CountersSerializer()


class StepSerializer(serializers.Serializer):
    answers = serializers.IntegerField()
    closed = serializers.IntegerField()
    milliseconds = serializers.IntegerField()
    pay = serializers.DecimalField(decimal_places=6, max_digits=None)
    right = serializers.FloatField()
    judged = serializers.IntegerField()
    start = serializers.SerializerMethodField()

    def get_start(self, step: Period) -> str:
        return step.start.isoformat()


class TimelineSerializer(serializers.Serializer):
    unit = serializers.CharField()
    steps = StepSerializer(many=True)


class MistakeSerializer(serializers.Serializer):
    text = serializers.CharField(source="answer.text")
    flag = serializers.CharField(source="answer.flag")
    answered_at = serializers.DateTimeField(source="answer.answered_at")
    label = LabelSerializer()  # type: ignore[assignment]


class ConfusionSerializer(serializers.Serializer):
    right = serializers.CharField()
    typed = serializers.CharField()
    times = serializers.IntegerField()


class PeriodQuery(Paged):
    job = Id()
    first = Day(help_text="The first day, in the site's time zone.")
    last = Day(help_text="The last day, included.")


class Workers(Routes):
    roles = [Role.MANAGER]
    queryset = User.objects.all()

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.visible_to(self.user)

    def get_queryset(self) -> QuerySet[User]:
        standings = WorkerRecord.objects.filter(job__in=self.jobs)
        return User.objects.filter(pk__in=standings.values("worker"))

    @get(TimelineSerializer)
    def timeline(self, worker: User) -> Timeline:
        """Their work by the hour or by the day."""
        return timeline(self.shifts_of(worker))

    @get(MistakeSerializer, many=True)
    def mistakes(self, worker: User) -> list[Mistake]:
        """Their latest wrong answers, from the documents that you may see."""
        mistakes = latest_mistakes(self.user, worker, self.jobs)
        record_seen(self.user, (mistake.label.crop.document_id for mistake in mistakes))
        return mistakes

    @get(ConfusionSerializer, many=True)
    def confusions(self, worker: User) -> list[Confusion]:
        """The characters that they mix up, the commonest first."""
        return confusions(latest_mistakes(self.user, worker, self.jobs))

    @Operation(gives=WorkerSerializer)
    def retrieve(self, worker: User) -> WorkerSummary:
        """One worker's figures, over all your jobs."""
        standings = worker.worker_records.filter(job__in=self.jobs)
        if not (records := records_over(self.shifts_of(worker), standings)):
            raise Http404
        return records[0]

    def shifts_of(self, worker: User) -> QuerySet[HourlyWork]:
        return worker.hourly_work.filter(job__in=self.jobs)

    @Operation(PeriodQuery, WorkerSerializer, many=True)
    def list(
        self, job: int = 0, first: date | None = None, last: date | None = None, **paging: int
    ) -> list[WorkerSummary]:
        """Each worker's figures and pay, summed over your jobs or one, and over a period."""
        jobs = self.jobs.filter(pk=job) if job else self.jobs
        shifts = hours_between(jobs, first, last)
        everyone = User.objects.filter(pk__in=shifts.values("worker"))
        workers = self.cursor.fetch(self.request, everyone, **paging)
        standings = WorkerRecord.objects.filter(job__in=jobs, worker__in=workers)
        return records_over(shifts.filter(worker__in=workers), standings)


class StandingQuery(Paged):
    job = Id()
    worker = Id()
    is_working = serializers.BooleanField(source="paused_at__isnull")


class Standings(Resource):
    """A worker's record in one job."""

    roles = [Role.MANAGER]
    queryset = WorkerRecord.objects.all()
    serializer_class = StandingSerializer
    filters = StandingQuery

    def get_queryset(self) -> QuerySet[WorkerRecord]:
        return WorkerRecord.objects.filter(job__in=Job.objects.visible_to(self.user))

    @post()
    def pause(self, standing: WorkerRecord) -> None:
        """Pause the worker in that job. Their answers stop voting."""
        actions.pause_worker(self.user, standing)

    @post()
    def resume(self, standing: WorkerRecord) -> None:
        """Undo a pause."""
        actions.resume_worker(self.user, standing)

    @post()
    def allow_new_practice(self, standing: WorkerRecord) -> None:
        """Let a worker who failed the practice round take another."""
        actions.allow_new_practice(self.user, standing)
