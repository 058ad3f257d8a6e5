from datetime import date

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.jobs.models import Job
from dropturk.jobs.outcomes import lock_outcomes
from dropturk.payroll import audited
from dropturk.payroll.models import PayPeriod, Statement, StatementLine
from dropturk.payroll.owing import owed


@transaction.atomic
def close_period(actor: User, last_day: date) -> PayPeriod:
    """Make a statement for everyone who is owed something in the jobs that the actor follows."""
    actor.require(Role.MANAGER)
    if last_day > timezone.localdate():
        raise Refused("A period cannot end in the future.")
    datasets = sorted(set(Job.objects.visible_to(actor).values_list("dataset", flat=True)))
    for dataset in datasets:  # Or two managers could put the same work on two statements.
        lock_outcomes(dataset)
    if not (everyone := owed(Job.objects.filter(dataset__in=datasets), last_day)):
        raise Refused("Everything that was earned up to that day is on a statement already.")
    period = PayPeriod.objects.create(
        last_day=last_day, currency=settings.CURRENCY, closed_by=actor
    )
    for person in everyone:
        who = {"worker": person.worker, "name": str(person.worker), "email": person.worker.email}
        statement = period.statements.create(**who, total=person.total)
        for line in person.lines:
            line.statement = statement
    StatementLine.objects.bulk_create(line for person in everyone for line in person.lines)
    record(actor, audited.CLOSED_PERIOD, period, last_day=str(last_day), people=len(everyone))
    return period


@transaction.atomic
def mark_paid(actor: User, statements: QuerySet[Statement], is_paid: bool = True) -> int:
    """Say that these have been paid, or take that back. Returns how many it changed."""
    actor.require(Role.MANAGER)
    theirs = Statement.objects.visible_to(actor).filter(pk__in=statements)
    chosen = list(theirs.filter(paid_at__isnull=is_paid).select_for_update())
    for statement in chosen:
        statement.paid_at = timezone.now() if is_paid else None
        record(actor, audited.MARKED_PAID if is_paid else audited.MARKED_UNPAID, statement)
    Statement.objects.bulk_update(chosen, ["paid_at"])
    return len(chosen)
