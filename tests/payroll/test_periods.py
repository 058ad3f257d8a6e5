from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.jobs.actions import adjust_pay
from dropturk.jobs.answers import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, Job
from dropturk.jobs.outcomes import repair
from dropturk.payroll.actions import close_period, mark_paid
from dropturk.payroll.models import Statement, StatementLine
from dropturk.payroll.owing import owed
from dropturk.workflows.retention import withdraw_document
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import assert_consistent, record_of, start, take, words
from tests.web.managing import downloaded, url


def paid_job(dataset, worker, rate="0.10"):
    make_page(dataset, words(12))
    pool = make_pool(worker, pay_per_answer=Decimal(rate))
    return start(dataset, pool=pool, overlap=1, pauses_workers=False)[0]


@pytest.fixture
def job(dataset, annotator):
    return paid_job(dataset, annotator)


def work(worker, job, count=1, days_ago=0):
    replies = [Reply(x.pk, "a", milliseconds=1000) for x in take(worker, job, count)]
    submit(worker, job, replies, timezone.now() - timedelta(days=days_ago))


def close(manager, days_ago=0):
    return close_period(manager, timezone.localdate() - timedelta(days=days_ago))


def lines_of(period):
    lines = StatementLine.objects.filter(statement__period=period)
    return [(line.description, line.answers, str(line.amount)) for line in lines]


def test_a_period_takes_work_up_to_its_last_day_and_every_adjustment(manager, annotator, job):
    work(annotator, job, 3, days_ago=2)
    work(annotator, job, 2)
    adjust_pay(manager, record_of(annotator, job), "bonus", Decimal(5), "Thanks")

    assert lines_of(close(manager, 1)) == [("Work", 3, "0.30"), ("Bonus: Thanks", 0, "5.00")]
    assert lines_of(close(manager)) == [("Work", 2, "0.20")]
    with pytest.raises(Refused, match="on a statement already"):
        close(manager)
    with pytest.raises(Refused, match="future"):
        close(manager, -1)
    assert_consistent(job)


def test_a_closed_period_outlasts_a_repair_and_a_withdrawal(manager, annotator, job):
    work(annotator, job, 3, days_ago=2)
    first = close(manager, 1)
    Answer.objects.filter(pk=job.answers.first().pk).update(pay=Decimal("0.35"))
    repair(job.dataset)
    withdraw_document(manager, job.dataset.documents.get())
    Job.objects.update(name="Renamed")

    assert lines_of(first) == [("Work", 3, "0.30")]
    assert first.statements.get().lines.get().job_name == "Words"
    assert lines_of(close(manager)) == [("Work", 0, "0.25")]


def test_two_managers_of_one_job_never_pay_the_same_work(manager, annotator, job):
    colleague = make_user(Role.MANAGER)
    job.dataset.staff.add(colleague)
    work(annotator, job, 2, days_ago=3)
    work(annotator, job, 1)
    close(manager)
    for days_ago in (0, 2):
        with pytest.raises(Refused):
            close(colleague, days_ago)


def test_a_statement_is_for_managers_of_all_its_jobs(manager, annotator, job):
    colleague = make_user(Role.MANAGER)
    other = paid_job(make_dataset(manager, colleague), annotator)
    work(annotator, job)
    work(annotator, other)
    period = close(manager)
    assert mark_paid(colleague, period.statements.all()) == 0
    assert [mark_paid(manager, period.statements.all()) for _ in range(2)] == [1, 0]
    assert mark_paid(manager, period.statements.all(), is_paid=False) == 1
    with pytest.raises(PermissionDenied):
        adjust_pay(colleague, record_of(annotator, job), "bonus", Decimal(1), "Thanks")


@pytest.mark.parametrize(
    ("reason", "amount", "note"),
    [
        ("bonus", "-1", "x"),
        ("bonus", "0", "x"),
        ("bonus", "0.001", "x"),
        ("bonus", "1", " "),
        ("batch", "1", "x"),
        ("correction", "-0.11", "More than they earned"),
    ],
)
def test_a_senseless_adjustment_is_refused(manager, annotator, job, reason, amount, note):
    work(annotator, job)
    with pytest.raises(Refused):
        adjust_pay(manager, record_of(annotator, job), reason, Decimal(amount), note)


@settings(max_examples=8, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(["work", "close", "bonus"]), st.integers(0, 3))))
def test_statements_and_what_is_open_always_add_up_to_what_was_earned(db, steps):
    manager, worker = make_user(Role.MANAGER), make_user(Role.ANNOTATOR)
    job = paid_job(make_dataset(manager), worker, rate="0.0037")
    work(worker, job, 2, days_ago=3)
    for step, days_ago in steps[:10]:
        if step == "work":
            work(worker, job, 1, days_ago)
        elif step == "bonus":
            adjust_pay(manager, record_of(worker, job), "bonus", Decimal("0.07"), "Thanks")
        elif owed(Job.objects.visible_to(manager), timezone.localdate() - timedelta(days_ago)):
            close(manager, days_ago)
    still_open = owed(Job.objects.visible_to(manager), timezone.localdate())
    total = sum(each.total for each in [*worker.statements.all(), *still_open])
    assert total == round(record_of(worker, job).pay, 2)


def test_both_sides_download_the_same_statement(client, manager, annotator, job):
    work(annotator, job, 2)
    adjust_pay(manager, record_of(annotator, job), "correction", Decimal("-0.05"), "Paid twice")
    period = close(manager)
    statement = Statement.objects.get()
    client.force_login(manager)
    rows = downloaded(client.get(url("payroll:statement", statement) + "?csv"))
    [totals] = downloaded(client.get(url("payroll:period", period) + "?csv=totals"))
    client.force_login(annotator)

    assert downloaded(client.get(url("my_work:statement", statement) + "?csv")) == rows
    assert [row["amount"] for row in rows] == ["0.20", "-0.05"]
    assert (totals["email"], totals["total"]) == (annotator.email, "0.15")
