from datetime import date
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers

from dropturk.accounts.models import Role, User
from dropturk.api.fields import Day, Id, Input, Row
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, creates, get, post
from dropturk.jobs.actions import adjust_pay
from dropturk.jobs.models import Job, PayEntry, WorkerRecord
from dropturk.payroll import actions
from dropturk.payroll.models import PayPeriod, Statement, StatementLine
from dropturk.payroll.owing import Owed, owed


class PayPeriodSerializer(ModelOutput):
    class Meta:
        model = PayPeriod
        fields = ["id", "last_day", "currency", "closed_by", "closed_at"]


class StatementLineSerializer(ModelOutput):
    class Meta:
        model = StatementLine
        fields = [
            "job",
            "job_name",
            "adjustment",
            "description",
            "answers",
            "milliseconds",
            "amount",
        ]


class StatementSerializer(ModelOutput):
    lines = StatementLineSerializer(many=True)

    class Meta:
        model = Statement
        fields = ["id", "period", "worker", "name", "email", "total", "paid_at", "lines"]


class OwedSerializer(serializers.Serializer):
    worker = serializers.IntegerField(source="worker.pk")
    total = serializers.DecimalField(decimal_places=2, max_digits=None)
    lines = StatementLineSerializer(many=True)


class AdjustmentSerializer(ModelOutput):
    class Meta:
        model = PayEntry
        fields = ["id", "job", "worker", "hour", "reason", "pay", "note"]


class NewPayPeriod(Input):
    last_day = Day(help_text="In the site's time zone, and included.")


class OwedQuery(Input):
    last_day = Day(required=False, help_text="Today, unless given.")


class PayPeriods(Resource):
    """Closed periods. One never changes, and later corrections go into the next."""

    roles = [Role.MANAGER]
    queryset = PayPeriod.objects.all()
    serializer_class = PayPeriodSerializer

    @get(OwedSerializer, OwedQuery, detail=False, many=True)
    def open(self, last_day: date | None = None) -> list[Owed]:
        """What closing a period would put on each person's statement."""
        return owed(Job.objects.visible_to(self.user), last_day or timezone.localdate())

    @creates(NewPayPeriod, PayPeriodSerializer)
    def create(self, last_day: date) -> PayPeriod:
        """Close one, with a statement for everyone who is owed something in your jobs."""
        return actions.close_period(self.user, last_day)

    @post()
    def mark_paid(self, period: PayPeriod) -> None:
        """Mark all its statements as paid."""
        actions.mark_paid(self.user, period.statements.all())


class StatementQuery(Paged):
    period = Id()
    worker = Id()
    is_unpaid = serializers.BooleanField(source="paid_at__isnull")


class Statements(Resource):
    """What one person is owed for one closed period."""

    roles = [Role.MANAGER]
    queryset = Statement.objects.prefetch_related("lines")
    serializer_class = StatementSerializer
    filters = StatementQuery

    @post()
    def mark_paid(self, statement: Statement) -> None:
        """Say that it has been paid."""
        actions.mark_paid(self.user, Statement.objects.filter(pk=statement.pk))

    @post()
    def mark_unpaid(self, statement: Statement) -> None:
        """Take that back."""
        actions.mark_paid(self.user, Statement.objects.filter(pk=statement.pk), is_paid=False)


def standings_of(user: User) -> QuerySet[WorkerRecord]:
    return WorkerRecord.objects.filter(job__in=Job.objects.visible_to(user))


class NewAdjustment(Input):
    standing = Row(standings_of, help_text="The worker's record in the job that bears the cost.")
    reason = serializers.ChoiceField([reason.value for reason in PayEntry.ADJUSTMENTS])
    pay = serializers.DecimalField(max_digits=12, decimal_places=2)
    note = serializers.CharField(max_length=200)


class AdjustmentQuery(Paged):
    job = Id()
    worker = Id()


class Adjustments(Resource):
    """Bonuses and corrections. Each goes on the person's next statement."""

    roles = [Role.MANAGER]
    queryset = PayEntry.objects.all()
    serializer_class = AdjustmentSerializer
    filters = AdjustmentQuery

    def get_queryset(self) -> QuerySet[PayEntry]:
        jobs = Job.objects.visible_to(self.user)
        return PayEntry.objects.filter(job__in=jobs, reason__in=PayEntry.ADJUSTMENTS)

    @creates(NewAdjustment, AdjustmentSerializer)
    def create(self, standing: WorkerRecord, reason: str, pay: Decimal, note: str) -> PayEntry:
        """Add one. To undo it, add a correction of the opposite amount."""
        return adjust_pay(self.user, standing, reason, pay, note)
