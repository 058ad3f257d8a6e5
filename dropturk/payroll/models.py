from decimal import Decimal

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.jobs.models import Job, PayEntry


class PayPeriodQuerySet(models.QuerySet["PayPeriod"]):
    def visible_to(self, user: User) -> "PayPeriodQuerySet":
        return self.filter(pk__in=Statement.objects.visible_to(user).values("period"))


class PayPeriod(models.Model):
    """A closed one. What is still open has no row: it is all that is on no statement yet."""

    last_day = models.DateField()
    currency = models.CharField(max_length=16)
    closed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    closed_at = models.DateTimeField(default=timezone.now)

    objects = PayPeriodQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Period to {self.last_day.day} {self.last_day:%b %Y}"


class StatementQuerySet(models.QuerySet["Statement"]):
    def visible_to(self, user: User) -> "StatementQuerySet":
        """Those that this person manages: they follow every job that is on it."""
        if not user.has_role(Role.MANAGER):
            return self.none()
        lines = StatementLine.objects.filter(statement=OuterRef("pk"))
        return self.filter(~Exists(lines.exclude(job__in=Job.objects.visible_to(user))))


class Statement(models.Model):
    """What one person is owed for one period. Only whether it has been paid ever changes."""

    period = models.ForeignKey(PayPeriod, models.PROTECT, related_name="statements", db_index=False)
    worker = models.ForeignKey(User, models.PROTECT, related_name="statements")
    # Who they were when it was closed.
    name = models.CharField(max_length=254)
    email = models.EmailField()
    total = models.DecimalField(max_digits=14, decimal_places=2)
    paid_at = models.DateTimeField(null=True)

    objects = StatementQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["period", "worker"], name="one_statement")]

    def __str__(self) -> str:
        return f"Statement {self.pk}"


class StatementLine(models.Model):
    """A person's work in one job, or one bonus or correction."""

    statement = models.ForeignKey(Statement, models.PROTECT, related_name="lines")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    job_name = models.CharField(max_length=100)
    # The database lets an adjustment be on one statement only.
    adjustment = models.OneToOneField(PayEntry, models.PROTECT, null=True, related_name="line")
    description = models.CharField(max_length=220)
    answers = models.IntegerField(default=0)
    milliseconds = models.BigIntegerField(default=0)
    amount = models.DecimalField(max_digits=14, decimal_places=2, default=Decimal(0))

    class Meta:
        ordering = ["job", "pk"]

    def __str__(self) -> str:
        return f"Statement line {self.pk}"

    @property
    def hours(self) -> float:
        return self.milliseconds / 3_600_000
