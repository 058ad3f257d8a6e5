"""Random runs of everything that people can do to jobs, with a full check after every step."""

from contextlib import suppress
from decimal import Decimal

import msgspec
from django.core.files.base import ContentFile
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    precondition,
    rule,
)

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Label, Origin
from dropturk.jobs import actions
from dropturk.jobs.actions import review
from dropturk.jobs.models import Answer, Gold, Job, Task
from dropturk.jobs.upkeep import keep_up
from dropturk.scans import donating, returning
from dropturk.scans.models import DonationProgramme, Scan
from ocr_bridge.page import Word, quad_of
from tests.factories import make_page, make_pool, make_user, picture
from tests.jobs.crew import start
from tests.jobs.machine import WordWork, one_of, overlaps, picks, readings, run
from tests.scans.pages import add_page

kinds = st.sampled_from(["transcribe", "transcribe", "verify", "classify", "page"])


class Jobs(WordWork):
    @initialize(kind=kinds, overlap=overlaps)
    def set_up(self, kind, overlap):
        self.workers = [make_user(Role.ANNOTATOR, signed=True) for _ in range(3)]
        self.pool = make_pool(*self.workers, pay_per_answer=Decimal(1), pay_per_hour=Decimal(7))
        self.readers = make_pool(*self.workers[1:], scripts=["Cyrl"])
        # Donations go to a data set of their own, so everything happens in that one.
        self.dataset = donating.start_programme(self.manager, self.pool).dataset
        make_page(self.dataset, ["a"] * 3)
        self.start_job(kind, overlap, False)

    def reply(self, job, held, reading):
        if job.template.kind == "page":
            crops = held.task.page.crops.order_by("pk")[self.revision % 2 : 3]
            quads = [*(crop.quad for crop in crops), quad_of(100, 8, 150, 44)]
            typed = [{"quad": quad, "text": reading.get("text", "c")} for quad in quads]
            return {"detail": {"words": typed}}
        return {} if job.template.kind == "classify" and "text" in reading else reading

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

    @rule(task=picks, reading=readings)
    def decide(self, task, reading):
        if task := one_of(Task.objects.exclude(crop=None).order_by("pk"), task):
            with suppress(Refused):
                review.decide(self.manager, task, **{"text": ""} | reading)

    @rule(job=picks, act=st.sampled_from([review.ask_all_again, review.accept_majorities]))
    def clear_disputes(self, job, act):
        with suppress(Refused):
            if job := self.job(job):
                act(self.manager, job)

    @rule(is_gold=st.booleans())
    def mark_gold(self, is_gold):
        review.set_gold(self.manager, Label.objects.all(), is_gold)
        for question in Gold.objects.filter(is_suspect=True):
            review.trust_gold(self.manager, question)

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
    def no_word_is_asked_twice_or_labelled_by_nobody(self):
        asked = list(Task.objects.unfinished().exclude(crop=None).values_list("crop", flat=True))
        assert len(asked) == len(set(asked))
        for label in Label.objects.filter(origin__in=[Origin.BLIND, Origin.SUGGESTED]):
            standing = Answer.objects.counted().filter(task__crop=label.pk, flag=label.flag)
            assert standing.exists() or label.crop.decisions.exists()


def test_everything_follows_from_the_facts_after_any_run_of_actions(manager):
    run(Jobs, manager)
