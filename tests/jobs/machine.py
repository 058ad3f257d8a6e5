"""What every stateful test of jobs shares: people who lease and answer, and the full check."""

import os
from contextlib import suppress
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Flag
from dropturk.jobs import actions
from dropturk.jobs.actions import review
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import release
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import AnswerSlot, Job, Lease, WorkerRecord
from dropturk.jobs.workers import gold
from dropturk.workflows.retention import withdraw_document
from tests.factories import give_label, sign_nda
from tests.jobs.crew import assert_consistent, take

# For a longer search: DROPTURK_TEST_RUNS=500 pytest tests/jobs -k machine
RUNS = int(os.environ.get("DROPTURK_TEST_RUNS", 12))

picks = st.integers(0, 50)
readings = st.sampled_from(
    [
        *[{"text": "a"}] * 4,
        {"text": "b"},
        {"text": "a", "detail": {"turn": 90}},
        *({"flag": Flag.MISORIENTED, "detail": {"turn": turn}} for turn in (90, 270)),
        {"flag": Flag.NON_ENGLISH, "detail": {"script": "Cyrl"}},
        *({"flag": flag} for flag in (Flag.BLANK, Flag.UNREADABLE, Flag.BAD_CROP)),
    ]
)
overlaps = st.sampled_from([None, 1, 1, 2])


def one_of(rows, pick):
    """The rows come and go, so a rule draws a number and takes whichever row that now means."""
    rows = list(rows)
    return rows[pick % len(rows)] if rows else None


class Work(RuleBasedStateMachine):
    """A subclass sets `dataset`, `workers` and `readers`, which is a second pool."""

    def __init__(self, manager):
        super().__init__()
        self.manager, self.leases, self.revision = manager, [], 0
        self.undo_everything = transaction.atomic()
        self.undo_everything.__enter__()
        gold.chance.seed(0)

    def teardown(self):
        transaction.set_rollback(True)
        self.undo_everything.__exit__(None, None, None)

    def job(self, pick):
        return one_of(Job.objects.order_by("pk"), pick)

    def crop(self, pick):
        return one_of(Crop.objects.current().order_by("pk"), pick)

    @rule(job=picks, worker=picks)
    def lease(self, job, worker):
        if job := self.job(job):
            self.leases += take(one_of(self.workers, worker), job, 2)

    @rule(job=picks, worker=picks, reading=readings)
    def lease_and_answer(self, job, worker, reading):
        if job := self.job(job):
            for held in take(one_of(self.workers, worker), job, 3):
                self.leases.append(held)
                self.send(held, reading)

    @precondition(lambda self: self.leases)
    @rule(held=picks, reading=readings)
    def answer_or_undo(self, held, reading):
        self.send(one_of(self.leases, held), reading)

    @precondition(lambda self: self.leases)
    @rule(held=picks, skip=st.booleans())
    def release_or_skip(self, held, skip):
        held = one_of(self.leases, held)
        if job := Job.objects.filter(pk=held.task.job_id).first():
            release(held.worker, job, [held.pk], skip=skip)

    @rule()
    def lapse(self):
        AnswerSlot.objects.update(free_at=timezone.now())

    @rule(record=picks)
    def pause_or_unpause(self, record):
        if record := one_of(WorkerRecord.objects.order_by("pk"), record):
            act = actions.resume_worker if record.is_paused else actions.pause_worker
            act(self.manager, record)

    @rule(job=picks, budget=st.sampled_from([None, None, Decimal(3)]))
    def cap(self, job, budget):
        if job := self.job(job):
            actions.steer_job(self.manager, job, priority=0, budget=budget)

    @rule(job=picks, act=st.sampled_from(["end", "delete", "hand over"]))
    def end(self, job, act):
        with suppress(Refused):
            if not (job := self.job(job)):
                return
            if act == "hand over":
                actions.change_workforce(self.manager, job, self.readers)
            else:
                getattr(actions, f"{act}_job")(self.manager, job)

    @rule(document=picks)
    def withdraw(self, document):
        documents = self.dataset.documents.order_by("pk")
        if len(documents) > 1:
            withdraw_document(self.manager, one_of(documents, document))

    @invariant()
    def everything_follows_from_the_facts(self):
        for job in Job.objects.all():
            assert_consistent(job)

    def send(self, held, reading):
        if not Lease.objects.filter(pk=held.pk).exists():
            return
        job, self.revision = Job.objects.get(pk=held.task.job_id), self.revision + 1
        said = self.reply(job, held, reading)
        reply = Reply(held.pk, revision=self.revision, milliseconds=2000, **said)
        submit(held.worker, job, [reply, reply], timezone.now())

    def reply(self, job, held, reading):
        """What a worker who means this reading sends in this kind of job."""
        return reading


class WordWork(Work):
    """Adds what reviewers and imports decide about single words."""

    @rule(crop=picks, reading=readings)
    def correct(self, crop, reading):
        if crop := self.crop(crop):
            review.correct(self.manager, crop, **{"text": ""} | reading)

    @rule(crop=picks)
    def take_back(self, crop):
        if (crop := self.crop(crop)) and (decision := review.decision_to_take_back(crop)):
            review.take_back(self.manager, decision)

    @rule(crop=picks, is_gold=st.booleans())
    def import_a_label(self, crop, is_gold):
        if crop := self.crop(crop):
            give_label(crop, "a", is_gold=is_gold)


def run(machine, manager, runs=RUNS):
    sign_nda(manager)
    seeded = settings(
        max_examples=runs,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: machine(manager), settings=seeded)
