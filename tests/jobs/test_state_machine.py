"""Random runs of everything that people can do to jobs, with a full check after every step."""

import os
from contextlib import suppress
from decimal import Decimal

import msgspec
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Flag, Label, Origin
from dropturk.jobs import actions
from dropturk.jobs.actions import review
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import release
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, AnswerSlot, Gold, Job, Lease, Task, WorkerRecord
from dropturk.jobs.upkeep import keep_up
from dropturk.jobs.workers import gold
from dropturk.scans import donating, returning
from dropturk.scans.models import DonationProgramme, Scan
from dropturk.workflows.retention import withdraw_document
from ocr_bridge.page import Word, quad_of
from tests.factories import give_label, make_page, make_pool, make_user, picture, sign_nda
from tests.jobs.crew import assert_consistent, start, take
from tests.scans.pages import add_page

# For a longer search: DROPTURK_TEST_RUNS=500 pytest tests/jobs/test_state_machine.py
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
kinds = st.sampled_from(["transcribe", "transcribe", "verify", "classify", "page"])
overlaps = st.sampled_from([None, 1, 1, 2])


def one_of(rows, pick):
    """The rows come and go, so a rule draws a number and takes whichever row that now means."""
    rows = list(rows)
    return rows[pick % len(rows)] if rows else None


class Jobs(RuleBasedStateMachine):
    def __init__(self, manager):
        super().__init__()
        self.manager, self.leases, self.revision = manager, [], 0
        self.undo_everything = transaction.atomic()
        self.undo_everything.__enter__()
        gold.chance.seed(0)

    def teardown(self):
        transaction.set_rollback(True)
        self.undo_everything.__exit__(None, None, None)

    @initialize(kind=kinds, overlap=overlaps)
    def set_up(self, kind, overlap):
        self.workers = [make_user(Role.ANNOTATOR, signed=True) for _ in range(3)]
        self.pool = make_pool(*self.workers, pay_per_answer=Decimal(1), pay_per_hour=Decimal(7))
        self.readers = make_pool(*self.workers[1:], scripts=["Cyrl"])
        # Donations go to a data set of their own, so everything happens in that one.
        self.dataset = donating.start_programme(self.manager, self.pool).dataset
        make_page(self.dataset, ["a"] * 3)
        self.start_job(kind, overlap, False)

    def job(self, pick):
        return one_of(Job.objects.order_by("pk"), pick)

    def crop(self, pick):
        return one_of(Crop.objects.current().order_by("pk"), pick)

    @rule(kind=kinds, overlap=overlaps, for_readers=st.booleans())
    def start_job(self, kind, overlap, for_readers):
        pool = self.readers if for_readers else self.pool
        with suppress(Refused):
            start(self.dataset, kind=kind, suggests=True, pool=pool, overlap=overlap, target=0.9)

    @rule(job=picks)
    def add_a_page(self, job):
        make_page(self.dataset, ["a"])
        with suppress(Refused):
            if job := self.job(job):
                actions.add_new_words(self.manager, job)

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

    def send(self, held, reading):
        if not Lease.objects.filter(pk=held.pk).exists():
            return
        job, self.revision = Job.objects.get(pk=held.task.job_id), self.revision + 1
        if job.template.kind == "page":
            crops = held.task.page.crops.order_by("pk")[self.revision % 2 : 3]
            quads = [*(crop.quad for crop in crops), quad_of(100, 8, 150, 44)]
            typed = [{"quad": quad, "text": reading.get("text", "c")} for quad in quads]
            reading = {"detail": {"words": typed}}
        elif job.template.kind == "classify" and "text" in reading:
            reading = {}
        reply = Reply(held.pk, revision=self.revision, milliseconds=2000, **reading)
        submit(held.worker, job, [reply, reply], timezone.now())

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

    @rule(task=picks, reading=readings)
    def decide(self, task, reading):
        if task := one_of(Task.objects.exclude(crop=None).order_by("pk"), task):
            with suppress(Refused):
                review.decide(self.manager, task, **{"text": ""} | reading)

    @rule(crop=picks, reading=readings)
    def correct(self, crop, reading):
        if crop := self.crop(crop):
            review.correct(self.manager, crop, **{"text": ""} | reading)

    @rule(crop=picks)
    def take_back(self, crop):
        if (crop := self.crop(crop)) and (decision := review.decision_to_take_back(crop)):
            review.take_back(self.manager, decision)

    @rule(job=picks, act=st.sampled_from([review.ask_all_again, review.accept_majorities]))
    def clear_disputes(self, job, act):
        with suppress(Refused):
            if job := self.job(job):
                act(self.manager, job)

    @rule(crop=picks, is_gold=st.booleans())
    def import_a_label(self, crop, is_gold):
        if crop := self.crop(crop):
            give_label(crop, "a", is_gold=is_gold)

    @rule(is_gold=st.booleans())
    def mark_gold(self, is_gold):
        review.set_gold(self.manager, Label.objects.all(), is_gold)
        for question in Gold.objects.filter(is_suspect=True):
            review.trust_gold(self.manager, question)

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

    @precondition(lambda self: not Scan.objects.exists())
    @rule()
    def donate(self):
        page = add_page(make_user(Role.SCAN_USER), "doubtful")
        page.words = msgspec.to_builtins([Word("a", quad_of(6, 8, 150, 44), confidence=0.3)])
        page.image.save("", ContentFile(picture("a")))
        (scan := page.scan).pdf.save("", ContentFile(b"%PDF"))
        donating.copy(donating.donate(scan.owner, scan))

    @rule()
    def background_round(self):
        for job in Job.objects.all():
            keep_up(job)
        returning.return_labels()
        # As if minutes had passed, so that the check no longer excuses a scan that lags.
        DonationProgramme.objects.update(returned_until=timezone.now() + returning.LATE_LABELS)
        assert not list(returning.differences(self.dataset))
        DonationProgramme.objects.update(returned_until=timezone.now() - returning.LATE_LABELS)

    @invariant()
    def everything_follows_from_the_facts(self):
        for job in Job.objects.all():
            assert_consistent(job)

    @invariant()
    def no_word_is_asked_twice_or_labelled_by_nobody(self):
        asked = list(Task.objects.unfinished().exclude(crop=None).values_list("crop", flat=True))
        assert len(asked) == len(set(asked))
        for label in Label.objects.filter(origin__in=[Origin.BLIND, Origin.SUGGESTED]):
            standing = Answer.objects.counted().filter(task__crop=label.pk, flag=label.flag)
            assert standing.exists() or label.crop.decisions.exists()


def test_everything_follows_from_the_facts_after_any_run_of_actions(manager):
    sign_nda(manager)
    seeded = settings(
        max_examples=RUNS,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Jobs(manager), settings=seeded)
