"""Random runs of bonuses, pay periods, contests and retakes among the rest of a job's life."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from django.core.exceptions import PermissionDenied
from django.db.models import Sum
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.jobs import actions
from dropturk.jobs.actions import guidelines, review
from dropturk.jobs.models import Answer, Job, JobExample, Lease, WorkerRecord
from dropturk.jobs.reports.guidelines import examples_of
from dropturk.payroll.actions import close_period, mark_paid
from dropturk.payroll.models import Statement, StatementLine
from dropturk.payroll.owing import owed
from dropturk.questions import actions as questions
from dropturk.questions.models import Question
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import add_gold, answer, start
from tests.jobs.machine import RUNS, WordWork, one_of, picks, run

REFUSALS = (Refused, PermissionDenied)


class LookingAfter(WordWork):
    @initialize(qualification=st.sampled_from([0, 2]))
    def set_up(self, qualification):
        self.workers = [make_user(Role.ANNOTATOR) for _ in range(3)]
        # Rates that leave fractions of a cent.
        self.pool = make_pool(*self.workers, pay_per_answer="0.0125", pay_per_hour=7)
        self.readers = make_pool(*self.workers[1:], pay_per_answer="0.333")
        self.pool.refresh_from_db(), self.readers.refresh_from_db()
        self.dataset, self.closed = make_dataset(self.manager), {}
        add_gold(self.dataset, ["a"] * 4)
        for _ in range(3):
            make_page(self.dataset, ["a"] * 3)
        job, _ = start(self.dataset, pool=self.pool, overlap=1, qualification=qualification)
        # One has mistakes to contest, and a failed practice round if there is one.
        for worker, text in zip(self.workers, "baa", strict=True):
            self.leases += answer(worker, job, text, count=2, milliseconds=2000)
        for held in self.leases[:2]:
            review.correct(self.manager, held.task.crop, "a")

    def record(self, pick):
        return one_of(WorkerRecord.objects.order_by("pk"), pick)

    @rule(record=picks, amount=st.sampled_from(["1", "-1", "-0.01"]))
    def adjust_pay(self, record, amount):
        with suppress(Refused):
            actions.adjust_pay(
                self.manager, self.record(record), "correction", Decimal(amount), "x"
            )

    @rule(days_ago=st.sampled_from([0, 0, 1]))
    def close_a_period(self, days_ago):
        with suppress(Refused):
            close_period(self.manager, timezone.localdate() - timedelta(days=days_ago))

    @rule(is_paid=st.booleans())
    def mark_as_paid(self, is_paid):
        mark_paid(self.manager, Statement.objects.all(), is_paid)

    @rule(record=picks)
    def allow_a_retake(self, record):
        with suppress(Refused):
            actions.allow_new_practice(self.manager, self.record(record))

    @rule(mistake=picks)
    def contest(self, mistake):
        if mistake := one_of(Answer.objects.mistakes().order_by("pk"), mistake):
            with suppress(Refused):
                questions.contest(mistake.worker, mistake)

    @precondition(lambda self: self.leases)
    @rule(held=picks)
    def ask(self, held):
        if held := Lease.objects.filter(pk=one_of(self.leases, held).pk).first():
            questions.ask(held.worker, held.task.job, held.pk, "Which way up?")

    @rule(question=picks, yes=st.booleans())
    def deal_with_a_question(self, question, yes):
        if not (question := one_of(Question.objects.order_by("pk"), question)):
            return
        with suppress(*REFUSALS):
            if question.contested:
                questions.decide_contest(self.manager, question, is_upheld=yes)
                assert question.is_upheld or not yes
            else:
                questions.answer_question(self.manager, question, "This way", as_example=yes)

    @rule(example=picks)
    def remove_an_example(self, example):
        if example := one_of(JobExample.objects.order_by("pk"), example):
            with suppress(Refused):
                guidelines.remove_example(self.manager, example)

    @rule(crop=picks, text=st.sampled_from("ab"))
    def correct(self, crop, text):
        if crop := self.crop(crop):
            review.correct(self.manager, crop, text)

    @invariant()
    def what_was_earned_is_on_one_statement_or_still_owed(self):
        open_lines = [
            (person.worker.pk, line)
            for person in owed(Job.objects.all(), timezone.localdate())
            for line in person.lines
        ]
        for record in WorkerRecord.objects.all():
            lines = StatementLine.objects.filter(job=record.job, statement__worker=record.worker)
            closed = lines.aggregate(total=Sum("amount", default=0))["total"]
            is_theirs = (record.worker_id, record.job_id)
            due = sum(x.amount for worker, x in open_lines if (worker, x.job_id) == is_theirs)
            assert abs(closed + due - record.pay) <= Decimal("0.005")

    @invariant()
    def a_closed_statement_never_changes(self):
        for statement in Statement.objects.all():
            now = statement.total, list(statement.lines.values_list("amount", "answers"))
            assert self.closed.setdefault(statement.pk, now) == now
        assert Statement.objects.count() == len(self.closed)

    @invariant()
    def no_example_gives_gold_away(self):
        for job in Job.objects.all():
            assert not examples_of(job).filter(crop__label__is_gold=True).exists()


def test_pay_adds_up_after_any_run_of_actions(manager):
    run(LookingAfter, manager, RUNS // 2)
